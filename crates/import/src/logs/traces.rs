//! One record of Masquerade's own `TRACES`.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use serde_json::Value;

use crate::json::{self, field, items};
use crate::limits::check_agent_count;
use crate::{Edge, Ends, Result, Run, Turn, bad_input, ensure};

pub(super) fn is_run(value: &Value) -> bool {
    let has_output = |agent: &Value| !field(agent, "output").is_null();
    field(value, "task").is_string() && field(value, "nodes").is_null()
        || items(field(value, "agents")).iter().any(has_output)
}

/// The number of agents and the edges of each named team so far.
pub(super) type Teams = HashMap<String, (usize, Vec<Edge>)>;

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
        let is_alike = *teams.entry(team.clone()).or_insert_with(|| shape.clone()) == shape;
        ensure!(is_alike, "team {team:?} had another wiring earlier; a team's runs share one");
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
        let (from, to) = items(ends).iter().collect_tuple().ok_or_else(malformed)?;
        let (from, to) = json::index(from).zip(json::index(to)).ok_or_else(malformed)?;
        ensure!(from.max(to) < agents, "the edge [{from}, {to}] names no agent");
        ensure!(from < to, "the edge [{from}, {to}] does not go forward");
        Ok((from, to))
    };
    let edges: BTreeSet<_> =
        listed.as_array().ok_or_else(malformed)?.iter().map(edge).try_collect()?;
    Ok(Vec::from_iter(edges))
}
