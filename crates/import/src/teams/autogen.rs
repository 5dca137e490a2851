//! AutoGen's `dump_component()`. Model clients, and so their keys, are never looked at.

use itertools::Itertools;
use serde_json::Value;

use crate::draft::Draft;
use crate::json::{any_text, items};
use crate::{Agent, Meaning, Result, System, bad_input, ensure};

pub(super) fn is_component(value: &Value) -> bool {
    value["provider"].is_string() && value["config"].is_object()
}

pub(super) fn read(component: &Value) -> Result<System> {
    let meaning = match class(component) {
        "GraphFlow" | "Swarm" => Meaning::RunsNext,
        _ => Meaning::Broadcast,
    };
    let mut draft = Draft::new(&format!("AutoGen {}", class(component)), meaning);
    add(&mut draft, component, "")?;
    draft.finish()
}

/// An agent or a nested team, as its siblings see it.
struct Member<'a> {
    name: &'a str,
    config: &'a Value,
    agents: Vec<usize>,
}

fn class(component: &Value) -> &str {
    any_text(component, &["provider"]).rsplit('.').next().unwrap_or_default()
}

/// Adds an agent, or all of a team's, and gives their indices. A nested team's agents are named
/// `team:agent`.
fn add(draft: &mut Draft, component: &Value, prefix: &str) -> Result<Vec<usize>> {
    let config = &component["config"];
    let Some(participants) = config["participants"].as_array() else {
        let kind = component["component_type"].as_str().unwrap_or("agent");
        ensure!(kind == "agent", "the AutoGen {kind} {} lists no agents", class(component));
        let agent = draft.new_agent(&format!("{prefix}{}", any_text(config, &["name"])))?;
        draft.describe(agent, "", any_text(config, &["system_message", "description"]));
        if class(component) == "UserProxyAgent" {
            let id = draft.system.agents[agent].id.clone();
            draft.warn(format!("The agent {id} stands for a person and has no model."));
        }
        for tool in tools(config) {
            let called = add_tool(draft, &tool["config"], prefix)?;
            draft.join(&[agent], &called);
            draft.join(&called, &[agent]);
        }
        return Ok(vec![agent]);
    };

    let mut members = Vec::new();
    for participant in participants {
        let config = &participant["config"];
        let name = Some(any_text(config, &["name"])).filter(|name| !name.is_empty());
        let name = name.unwrap_or(class(participant));
        // A SocietyOfMindAgent wraps a team.
        let inner = Some(&config["team"]).filter(|team| is_component(team)).unwrap_or(participant);
        let agents = add_nested(draft, inner, prefix, name)?;
        members.push(Member { name, config, agents });
    }
    match class(component) {
        "GraphFlow" => follow_graph(draft, &members, &config["graph"])?,
        "Swarm" => follow_handoffs(draft, &members),
        class => broadcast(draft, &members, class),
    }
    Ok(members.into_iter().flat_map(|member| member.agents).collect())
}

fn add_nested(draft: &mut Draft, inner: &Value, prefix: &str, name: &str) -> Result<Vec<usize>> {
    let is_team = inner["config"]["participants"].is_array();
    add(draft, inner, &if is_team { format!("{prefix}{name}:") } else { prefix.into() })
}

/// Older versions list an agent's tools directly, and later ones in one workbench or several.
fn tools(config: &Value) -> impl Iterator<Item = &Value> {
    let benches = items(&config["workbench"]).iter().chain([&config["workbench"]]);
    benches.map(|bench| &bench["config"]).chain([config]).flat_map(|held| items(&held["tools"]))
}

/// The agents behind an `AgentTool` or a `TeamTool`. Several agents may hold the same one.
fn add_tool(draft: &mut Draft, tool: &Value, prefix: &str) -> Result<Vec<usize>> {
    let (inner, name) = match (&tool["agent"], &tool["team"]) {
        (agent, _) if is_component(agent) => (agent, any_text(&agent["config"], &["name"])),
        (_, team) if is_component(team) => (team, any_text(tool, &["name"])),
        _ => return Ok(Vec::new()),
    };
    let (id, group) = (format!("{prefix}{name}"), format!("{prefix}{name}:"));
    let is_behind = |agent: &Agent| agent.id == id || agent.id.starts_with(&group);
    match draft.system.agents.iter().positions(is_behind).collect_vec() {
        known if !known.is_empty() => Ok(known),
        _ => add_nested(draft, inner, prefix, name),
    }
}

fn broadcast(draft: &mut Draft, members: &[Member], class: &str) {
    match class {
        "RoundRobinGroupChat" | "SelectorGroupChat" => {}
        "MagenticOneGroupChat" => {
            draft.warn("Magentic-One's orchestrator is not a participant, so it is not shown.");
        }
        _ => draft.warn(format!("The team class {class} is unknown; it is taken to broadcast.")),
    }
    for speaker in members {
        for listener in members.iter().filter(|listener| listener.name != speaker.name) {
            draft.join(&speaker.agents, &listener.agents);
        }
    }
}

fn follow_graph(draft: &mut Draft, members: &[Member], graph: &Value) -> Result<()> {
    let nodes = graph["nodes"].as_object();
    let nodes = nodes.ok_or_else(|| bad_input!("the GraphFlow has no `graph.nodes`"))?;
    let agents = |name: &str| {
        let member = members.iter().find(|member| member.name == name);
        let unknown = || bad_input!("the graph names {name:?}, which is not a participant");
        member.map(|member| &member.agents).ok_or_else(unknown)
    };
    for (name, node) in nodes {
        for edge in items(&node["edges"]) {
            draft.join(agents(name)?, agents(any_text(edge, &["target"]))?);
        }
    }
    let start = agents(any_text(graph, &["default_start_node"])).ok().and_then(|all| all.first());
    let start = start.map(|&agent| draft.system.agents[agent].id.clone());
    draft.system.entries.extend(start);
    draft
        .warn("A GraphFlow's edges set the order of turns, but every message reaches every agent.");
    Ok(())
}

fn follow_handoffs(draft: &mut Draft, members: &[Member]) {
    for member in members {
        for handoff in items(&member.config["handoffs"]) {
            let target = handoff.as_str().unwrap_or_else(|| any_text(handoff, &["target"]));
            match members.iter().find(|other| other.name == target) {
                Some(other) => draft.join(&member.agents, &other.agents),
                None => draft.warn(format!(
                    "The handoff from {} to {target} is left out, as that is not a participant.",
                    member.name
                )),
            }
        }
    }
    draft.warn("A Swarm's edges are handoffs, but every message reaches every agent.");
}
