//! Says which spans are an agent's turn, and whose.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::conventions::Kind;
use super::span::{Node, Span};
use super::tree::Tree;
use crate::agent_parts::is_agent_part;

pub(super) enum Mark {
    None,
    /// One call of a team or a graph.
    Run,
    Turn(Speaker),
}

#[derive(Clone)]
pub(super) struct Speaker {
    pub name: String,
    pub evidence: Evidence,
}

/// How the logs show that a span is a turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    AgentSpan,
    /// Its input is the graph's whole state, not a prompt.
    GraphNode {
        step: usize,
    },
    /// A LangGraph graph of one agent's own parts.
    AgentGraph,
    /// Nothing but that it calls a model.
    Guess,
}

/// A mark for each span.
pub(super) fn mark(tree: &Tree) -> Vec<Mark> {
    let mut marks: Vec<_> = tree.spans.iter().map(by_kind).collect();
    mark_graphs(tree, &mut marks);
    mark_loose_calls(tree, &mut marks);
    marks
}

fn by_kind(span: &Span) -> Mark {
    match span.kind {
        Kind::Team => Mark::Run,
        // Inside a graph, OpenInference calls any span an agent whose name has that word.
        Kind::Agent if span.node.is_none() => turn(agent_name(span), Evidence::AgentSpan),
        _ => Mark::None,
    }
}

fn turn(name: &str, evidence: Evidence) -> Mark {
    let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("agent");
    Mark::Turn(Speaker { name: name.into(), evidence })
}

fn agent_name(span: &Span) -> &str {
    const PREFIXES: [&str; 3] = ["invoke_agent ", "agent_run [", "Agent run: "];
    const SUFFIXES: [&str; 8] = [
        ".on_messages_stream",
        ".on_messages",
        "._execute_core",
        ".agent",
        ".run",
        ".arun",
        " run",
        "]",
    ];
    if !span.agent.is_empty() {
        return &span.agent;
    }
    let name =
        PREFIXES.iter().find_map(|prefix| span.name.strip_prefix(prefix)).unwrap_or(&span.name);
    SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

fn mark_graphs(tree: &Tree, marks: &mut [Mark]) {
    let nodes = (0..marks.len()).filter(|&place| tree.is_node(place));
    let nodes = nodes.filter_map(|place| Some((place, tree.spans[place].node.as_ref()?)));
    let nodes: Vec<_> = nodes.filter(|(_, node)| !node.name.starts_with("__")).collect();

    // A graph is one agent if only an agent's usual parts call a model, or else if it has no other node.
    let calls = tree.spans.iter().positions(|span| span.kind == Kind::Call);
    let callers: HashSet<_> = calls.flat_map(|call| tree.lineage(call)).collect();
    let is_member = |(place, node): &&(usize, &Node)| {
        !is_agent_part(&node.name) && (callers.is_empty() || callers.contains(place))
    };
    let teams: HashSet<_> =
        nodes.iter().filter(is_member).map(|node| tree.parent(node.0)).collect();

    let mut agent_graphs = Vec::new();
    for &(place, node) in &nodes {
        match tree.parent(place) {
            Some(graph) if !teams.contains(&Some(graph)) && is_agent_part(&node.name) => {
                agent_graphs.push((graph, &tree.spans[place].agent));
            }
            graph => {
                marks[place] = turn(&path(node), Evidence::GraphNode { step: node.step });
                let is_team = |&graph: &usize| teams.contains(&Some(graph)) && !tree.is_node(graph);
                if let Some(graph) = graph.filter(is_team) {
                    marks[graph] = Mark::Run;
                }
            }
        }
    }

    // An agent that a node runs directly is that node, unless the node runs several.
    let can_hold = |&outer: &usize| tree.is_node(outer) || tree.spans[outer].kind == Kind::Tool;
    let holder = |graph: usize| tree.lineage(graph).find(can_hold);
    let mut held = HashMap::<_, BTreeSet<_>>::new();
    for &(graph, name) in &agent_graphs {
        held.entry(holder(graph)).or_default().insert(name);
    }
    for (graph, given) in agent_graphs {
        let outer = holder(graph);
        let is_own_node =
            |node: usize| matches!(marks[node], Mark::Turn(_)) && held[&outer].len() == 1;
        if outer.is_some_and(|node| node == graph || tree.is_node(node) && is_own_node(node)) {
            continue;
        }
        let tool = outer.map_or("", |outer| &tree.spans[outer].name);
        let names = [given, agent_name(&tree.spans[graph]), tool];
        let name =
            names.into_iter().find(|name| !name.is_empty() && !name.starts_with("LangGraph"));
        marks[graph] = turn(name.unwrap_or_default(), Evidence::AgentGraph);
    }
}

/// A node of a nested team is named `team:agent`.
fn path(node: &Node) -> String {
    let levels = node.namespace.split('|').dropping_back(1);
    let outer = levels.filter_map(|level| Some(level.split_once(':')?.0));
    outer.filter(|name| !is_agent_part(name)).chain([node.name.as_str()]).join(":")
}

/// A call outside every turn is one if it names its agent. Otherwise it belongs to the span around
/// it, as in a team of plain functions: in a trace with no turn at all, or beside other turns.
fn mark_loose_calls(tree: &Tree, marks: &mut [Mark]) {
    let turns: Vec<_> = (0..marks.len()).filter(|&at| matches!(marks[at], Mark::Turn(_))).collect();
    let around_turns: HashSet<_> = turns.iter().flat_map(|&turn| tree.lineage(turn)).collect();
    let is_loose = |&at: &usize| {
        tree.spans[at].kind == Kind::Call
            && !tree.lineage(at).any(|outer| matches!(marks[outer], Mark::Turn(_)))
    };
    let (unnamed, named): (Vec<_>, Vec<_>) =
        (0..marks.len()).filter(is_loose).partition(|&call| tree.spans[call].agent.is_empty());
    for place in callers(tree, &unnamed) {
        let is_beside_turns = || {
            let is_sibling = |&turn: &usize| tree.parent(turn) == tree.parent(place);
            tree.spans[place].kind == Kind::Other
                && !around_turns.contains(&place)
                && turns.iter().any(is_sibling)
        };
        if turns.is_empty() || is_beside_turns() {
            marks[place] = turn(&tree.spans[place].name, Evidence::Guess);
        }
    }
    for call in named {
        let agent = &tree.spans[call].agent;
        let own = tree.lineage(call).take_while(|&outer| tree.spans[outer].agent == *agent);
        marks[own.last().unwrap_or(call)] = turn(agent, Evidence::AgentSpan);
    }
}

/// For each call, the span whose name best stands for whoever made it.
fn callers(tree: &Tree, calls: &[usize]) -> Vec<usize> {
    let are_named_apart =
        |places: &[usize]| !places.iter().map(|&place| &tree.spans[place].name).all_equal();
    let calls_are_named_apart = are_named_apart(calls);
    let caller = |&call: &usize| {
        let is_plumbing =
            |span: &Span| span.kind == Kind::Call || span.name.starts_with("Runnable");
        let around = tree.lineage(call).find(|&outer| !is_plumbing(&tree.spans[outer]));
        let around = around.filter(|&outer| tree.parent(outer).is_some() || !calls_are_named_apart);
        let calls = tree.lineage(call).filter(|&outer| tree.spans[outer].kind == Kind::Call);
        around.or(calls.last()).unwrap_or(call)
    };
    let callers: Vec<_> = calls.iter().map(caller).collect();
    // One helper, such as `call_llm`, may make the calls of several agents.
    let parents: Option<Vec<_>> = callers.iter().map(|&caller| tree.parent(caller)).collect();
    let is_one_helper = !are_named_apart(&callers);
    parents.filter(|parents| is_one_helper && are_named_apart(parents)).unwrap_or(callers)
}
