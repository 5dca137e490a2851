//! A system's logged runs, ready to be attacked.

pub(crate) mod inflection;
pub mod speakers;
mod team_edges;
pub(crate) mod visible;

use masquerade_core::{Dag, Edge, Error, Numbering, Result, bad_input};
use masquerade_import::{Ends, Run, System, read_system};
use serde_json::Value;

#[derive(Clone)]
pub struct Traces {
    pub(crate) runs: Vec<LoggedRun>,
}

#[derive(Clone, Default)]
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
    pub fn edges(&self) -> Vec<Edge> {
        self.wiring.as_ref().map(Dag::edges).unwrap_or_default()
    }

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

/// The runs in one file of logs.
pub fn read_traces(bytes: &[u8]) -> Result<Traces> {
    Traces::take_from(&mut read_system(&[("logs", bytes)])?)
}

impl Traces {
    /// Moves a system's runs out of it.
    pub fn take_from(system: &mut System) -> Result<Self> {
        if system.runs.is_empty() {
            let why = system
                .nothing_to_attack
                .as_deref()
                .unwrap_or("this is a team with no logs, so there is nothing to attack");
            return Err(Error::Input(why.trim_end_matches('.').into()));
        }
        let mut names = Numbering::default();
        let logged = |run: Run| {
            let wiring = run.reads.map(|edges| Dag::new(run.turns.len(), &edges)).transpose()?;
            let (roles, outputs) =
                run.turns.into_iter().map(|turn| (turn.agent, turn.output)).unzip();
            // With no true edges at all, no pair stands out as unknown.
            let unknown = if wiring.is_some() { run.unknown } else { Vec::new() };
            Ok(LoggedRun {
                task: run.task,
                roles,
                outputs,
                wiring,
                unknown,
                team: names.of(run.team),
                ends: run.ends,
            })
        };
        let runs =
            std::mem::take(&mut system.runs).into_iter().map(logged).collect::<Result<_>>()?;
        Ok(Self { runs }.regrouped())
    }

    /// Splits each team so that its runs share their roles and their wiring. Runs with no team's
    /// name are one team if those agree, since counting them apart would overstate the evidence.
    pub(crate) fn regrouped(mut self) -> Self {
        let mut teams = Numbering::default();
        for run in &mut self.runs {
            run.team = teams.of((run.team, run.roles.clone(), run.wiring.as_ref().map(Dag::edges)));
        }
        self
    }
}

/// Data frames and spreadsheets turn 1 into 1.0 or "1".
pub(crate) fn edge(ends: &Value) -> Option<Edge> {
    let index = |end: &Value| {
        let number = end.as_f64().or_else(|| end.as_str()?.trim().parse().ok())?;
        (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
    };
    let [from, to] = &ends.as_array()?[..] else { return None };
    index(from).zip(index(to))
}

pub(crate) fn outputs(agents: &[Value]) -> Result<Vec<String>> {
    let output = |(index, agent): (usize, &Value)| match agent.get("output") {
        Some(Value::String(text)) => Ok(text.clone()),
        Some(Value::Null) => Ok(String::new()),
        Some(Value::Number(number)) => Ok(number.to_string()),
        _ => Err(bad_input!("agent {index} has no `output` text")),
    };
    agents.iter().enumerate().map(output).collect()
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
            assert!(message.starts_with(&format!("logs: {cause}")), "{message}");
        }
    }
}
