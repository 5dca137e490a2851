//! The `TRACES` format: JSON Lines of a system's runs.

use std::collections::HashMap;

use serde_json::Value;

use super::json;
use crate::error::bad_input;
use crate::team::{Dag, Edge};
use crate::{Result, limits};

pub struct Traces {
    pub(crate) runs: Vec<LoggedRun>,
}

pub(crate) struct LoggedRun {
    pub task: String,
    pub outputs: Vec<String>,
    pub wiring: Option<Dag>,
    pub team: usize,
}

/// Any bad line stops the reading, since an audit of part of the logs could mislead.
pub fn read_traces(bytes: &[u8]) -> Result<Traces> {
    let text = super::decode_text(bytes)?;
    if text.trim().is_empty() {
        return Err(bad_input!("the file is empty"));
    }
    let records = json::records(&text, &["runs"])?;
    limits::check_task_count(records.len())?;

    let mut teams = Teams::default();
    let runs = records.into_iter().map(|(place, record)| {
        record
            .and_then(|record| run(&json::lower_keys(record), &mut teams))
            .map_err(|error| error.within(&place))
    });
    Ok(Traces { runs: runs.collect::<Result<_>>()? })
}

/// Each named team's number and wiring. A run without a name is a team of its own.
#[derive(Default)]
struct Teams {
    count: usize,
    named: HashMap<String, (usize, Option<(usize, Vec<Edge>)>)>,
}

impl Teams {
    fn number(&mut self, name: &Value, wiring: Option<&Dag>) -> Result<usize> {
        self.count += 1;
        if name.is_null() {
            return Ok(self.count);
        }
        let (number, known) = self.named.entry(name.to_string()).or_insert((self.count, None));
        if let Some(wiring) = wiring.map(|wiring| (wiring.agents(), wiring.edges()))
            && *known.get_or_insert_with(|| wiring.clone()) != wiring
        {
            return Err(bad_input!(
                "team {name} had another wiring earlier; a team's runs share one"
            ));
        }
        Ok(*number)
    }
}

fn run(record: &Value, teams: &mut Teams) -> Result<LoggedRun> {
    let task =
        record["task"].as_str().ok_or_else(|| bad_input!("`task` is missing or is not text"))?;
    let agents = record["agents"]
        .as_array()
        .ok_or_else(|| bad_input!("`agents` is missing or is not a list"))?;
    limits::check_agent_count(agents.len())?;
    let output = |(index, agent): (usize, &Value)| match agent.get("output") {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) => Ok(String::new()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        _ => Err(bad_input!("agent {index} has no `output` text")),
    };
    let outputs = agents.iter().enumerate().map(output).collect::<Result<_>>()?;

    let edges: Option<Vec<Edge>> =
        serde_json::from_value(record["edges"].clone()).map_err(|_| {
            bad_input!("`edges` must be a list of [from, to], with agents counted from 0")
        })?;
    let wiring = edges.map(|edges| Dag::new(agents.len(), &edges)).transpose()?;
    let team = teams.number(&record["team"], wiring.as_ref())?;
    Ok(LoggedRun { task: task.into(), outputs, wiring, team })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(extra: &str) -> String {
        format!(
            "{{\"task\": \"t\", \"agents\": [{{\"output\": \"a\"}}, {{\"output\": \"b\"}}]{extra}}}\n"
        )
    }

    #[test]
    fn groups_runs_by_team_name() {
        let file = [r#", "team": "x""#, "", r#", "team": "x""#, ""].map(line).concat();
        let teams: Vec<_> =
            read_traces(file.as_bytes()).unwrap().runs.iter().map(|run| run.team).collect();
        assert_eq!(teams, [1, 2, 1, 4]);
    }

    #[test]
    fn names_the_line_and_the_fault() {
        let cases = [
            (line(r#", "edges": [[1, 0]]"#), "line 3: the edge [1, 0] does not go forward"),
            (line(r#", "edges": [[0, 2]]"#), "line 3: the edge [0, 2] names no agent"),
            (line(r#", "edges": [["a", "b"]]"#), "line 3: `edges` must be"),
            (line(r#", "edges": [], "team": "x""#), "line 3: team \"x\" had another wiring"),
            ("{\"task\": \"t\"".into(), "line 3: the JSON stops"),
        ];
        for (bad, cause) in cases {
            let file = format!("{}\n{bad}", line(r#", "edges": [[0, 1]], "team": "x""#));
            let message = read_traces(file.as_bytes()).err().unwrap().to_string();
            assert!(message.starts_with(cause), "{message}");
        }
    }
}
