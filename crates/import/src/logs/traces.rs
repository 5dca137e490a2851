//! One record of Masquerade's own `TRACES`.

use std::collections::HashMap;

use serde_json::Value;

use crate::error::{Result, bad_input, check_agent_count};
use crate::json::{self, field, items};
use crate::{Edge, Ends, Run, Turn};

pub(super) fn is_run(value: &Value) -> bool {
    let has_output = |agent: &Value| !field(agent, "output").is_null();
    field(value, "task").is_string() && field(value, "nodes").is_null()
        || items(field(value, "agents")).iter().any(has_output)
}

/// The number of agents and the edges of each named team so far.
#[derive(Default)]
pub(super) struct Teams(HashMap<String, (usize, Vec<Edge>)>);

pub(super) fn read(record: &Value, teams: &mut Teams) -> Result<Run> {
    let task = field(record, "task").as_str();
    let task = task.ok_or_else(|| bad_input!("`task` is missing or is not text"))?;
    let agents = field(record, "agents").as_array();
    let agents = agents.ok_or_else(|| bad_input!("`agents` is missing or is not a list"))?;
    check_agent_count(agents.len())?;

    let turn = |(index, agent): (usize, &Value)| {
        let is_silent = agent.get("output").is_some_and(Value::is_null);
        let output = json::name(field(agent, "output")).or(is_silent.then(String::new));
        let role = json::name(field(agent, "role")).map(|role| role.trim().to_string());
        let role = role.filter(|role| !role.is_empty());
        Ok(Turn {
            agent: role.unwrap_or_else(|| index.to_string()),
            output: output.ok_or_else(|| bad_input!("agent {index} has no `output` text"))?,
        })
    };
    let turns = agents.iter().enumerate().map(turn).collect::<Result<Vec<_>>>()?;
    let listed = Some(field(record, "edges")).filter(|edges| !edges.is_null());
    let reads = listed.map(|listed| edges(listed, turns.len())).transpose()?;
    let team = json::name(field(record, "team")).map(|team| team.trim().to_string());
    if let Some((team, reads)) = team.as_ref().zip(reads.as_ref()) {
        let shape = (turns.len(), reads.clone());
        if *teams.0.entry(team.clone()).or_insert_with(|| shape.clone()) != shape {
            return Err(bad_input!(
                "team {team:?} had another wiring earlier; a team's runs share one"
            ));
        }
    }
    let answer = json::name(field(record, "answer")).map(|answer| ("answer".into(), answer));
    let ends = Ends {
        is_task_known: true,
        outputs: answer.into_iter().collect(),
        answerer: turns.len().checked_sub(1),
        ..Ends::default()
    };
    Ok(Run { task: task.into(), turns, reads, unknown: Vec::new(), team, ends })
}

fn edges(listed: &Value, agents: usize) -> Result<Vec<Edge>> {
    let malformed =
        || bad_input!("`edges` must be a list of [from, to], with agents counted from 0");
    let edge = |ends: &Value| {
        let [from, to] = items(ends) else { return Err(malformed()) };
        match json::index(from).zip(json::index(to)).ok_or_else(malformed)? {
            (from, to) if from.max(to) >= agents => {
                Err(bad_input!("the edge [{from}, {to}] names no agent"))
            }
            (from, to) if from >= to => {
                Err(bad_input!("the edge [{from}, {to}] does not go forward"))
            }
            edge => Ok(edge),
        }
    };
    let listed = listed.as_array().ok_or_else(malformed)?;
    let mut edges = listed.iter().map(edge).collect::<Result<Vec<_>>>()?;
    edges.sort_unstable();
    edges.dedup();
    Ok(edges)
}
