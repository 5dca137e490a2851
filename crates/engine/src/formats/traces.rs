//! The `TRACES` format: JSON Lines of a system's runs.

use std::collections::HashMap;

use masquerade_import::Ends;
use serde_json::Value;

use super::json;
use crate::error::bad_input;
use crate::team::{Dag, Edge};
use crate::{Result, limits};

#[derive(Clone)]
pub struct Traces {
    pub(crate) runs: Vec<LoggedRun>,
}

#[derive(Clone)]
pub(crate) struct LoggedRun {
    pub task: String,
    pub roles: Vec<String>,
    pub outputs: Vec<String>,
    pub wiring: Option<Dag>,
    /// Pairs that `wiring` lacks only because the logs cannot tell. They belong in no figure.
    pub unknown: Vec<Edge>,
    pub team: usize,
    pub ends: Ends,
}

impl LoggedRun {
    /// The roles, told apart where one speaks twice.
    pub fn names(&self) -> Vec<String> {
        let name = |(turn, role): (usize, &String)| match self.roles[..turn]
            .iter()
            .filter(|earlier| *earlier == role)
            .count()
        {
            0 => role.clone(),
            earlier => format!("{role} ({})", earlier + 1),
        };
        self.roles.iter().enumerate().map(name).collect()
    }
}

/// Any bad line stops the reading, since an audit of part of the logs could mislead.
pub fn read_traces(bytes: &[u8]) -> Result<Traces> {
    let text = super::text_of(bytes)?;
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

/// Each team's number and wiring. Runs with no `team` are one team if their roles and edges agree,
/// since counting them apart would overstate the evidence.
#[derive(Default)]
struct Teams(HashMap<String, (usize, Option<Shape>)>);

/// The number of agents, and the edges.
type Shape = (usize, Vec<Edge>);

impl Teams {
    fn number(&mut self, name: &Value, roles: &[&Value], wiring: Option<&Dag>) -> Result<usize> {
        let shape = wiring.map(|wiring| (wiring.agents(), wiring.edges()));
        let identity =
            if name.is_null() { json::to_json(&(roles, &shape)) } else { name.to_string() };
        let next = self.0.len();
        let (number, known) = self.0.entry(identity).or_insert((next, None));
        if shape.is_some_and(|shape| *known.get_or_insert_with(|| shape.clone()) != shape) {
            return Err(bad_input!(
                "team {name} had another wiring earlier; a team's runs share one"
            ));
        }
        Ok(*number)
    }
}

/// Data frames and spreadsheets turn 1 into 1.0 or "1".
pub(super) fn edge(ends: &Value) -> Option<Edge> {
    let index = |end: &Value| {
        let number = end.as_f64().or_else(|| end.as_str()?.trim().parse().ok())?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
    };
    let [from, to] = &ends.as_array()?[..] else { return None };
    index(from).zip(index(to))
}

pub(super) fn outputs(agents: &[Value]) -> Result<Vec<String>> {
    let output = |(index, agent): (usize, &Value)| match agent.get("output") {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) => Ok(String::new()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        _ => Err(bad_input!("agent {index} has no `output` text")),
    };
    agents.iter().enumerate().map(output).collect()
}

fn run(record: &Value, teams: &mut Teams) -> Result<LoggedRun> {
    let task =
        record["task"].as_str().ok_or_else(|| bad_input!("`task` is missing or is not text"))?;
    let agents = record["agents"]
        .as_array()
        .ok_or_else(|| bad_input!("`agents` is missing or is not a list"))?;
    limits::check_agent_count(agents.len())?;
    let outputs = outputs(agents)?;

    let wiring = |listed: &Value| {
        let edges: Option<Vec<_>> =
            listed.as_array().and_then(|listed| listed.iter().map(edge).collect());
        let malformed =
            || bad_input!("`edges` must be a list of [from, to], with agents counted from 0");
        Dag::new(agents.len(), &edges.ok_or_else(malformed)?)
    };
    let wiring = record.get("edges").filter(|edges| !edges.is_null()).map(wiring).transpose()?;
    let roles: Vec<_> = agents.iter().map(|agent| &agent["role"]).collect();
    let team = teams.number(&record["team"], &roles, wiring.as_ref())?;
    let role = |(index, role): (usize, &&Value)| match role {
        Value::String(role) if !role.trim().is_empty() => role.clone(),
        Value::Number(number) => number.to_string(),
        _ => index.to_string(),
    };
    let roles = roles.iter().enumerate().map(role).collect();
    let ends = Ends { is_task_known: true, answerer: Some(agents.len() - 1), ..Ends::default() };
    Ok(LoggedRun { task: task.into(), roles, outputs, wiring, unknown: Vec::new(), team, ends })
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
    fn groups_runs_by_name_or_else_by_wiring() {
        let (named, wired) = (r#", "team": "x""#, r#", "edges": [[0, 1]]"#);
        let file = [named, wired, named, r#", "edges": [[0.0, "1"]]"#, r#", "edges": []"#]
            .map(line)
            .concat();
        let teams: Vec<_> =
            read_traces(file.as_bytes()).unwrap().runs.iter().map(|run| run.team).collect();
        assert_eq!(teams, [0, 1, 0, 1, 2]);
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
