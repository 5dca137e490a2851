//! JSON lists of nodes and edges: LangGraph's `to_json()`, and NetworkX's or D3's node-link data.

use serde_json::Value;

use super::{LABEL_KEYS, PROMPT_KEYS, inner_nodes};
use crate::draft::{Draft, is_marker};
use crate::json::{self, any_field, any_text, field, items};
use crate::{Meaning, Result, System, bad_input};

pub(super) fn is_graph(value: &Value) -> bool {
    field(value, "nodes").is_array()
}

pub(super) fn read(graph: &Value) -> Result<System> {
    let nodes = items(field(graph, "nodes"));
    let is_step =
        |node: &Value| node["type"] == "runnable" || node["id"].as_str().is_some_and(is_marker);
    let mut draft = if field(graph, "directed").is_null() && nodes.iter().any(is_step) {
        Draft::new("LangGraph JSON", Meaning::RunsNext)
    } else {
        Draft::new("node-link JSON", Meaning::Drawn)
    };

    for (number, node) in (1..).zip(nodes) {
        let id = id(node).ok_or_else(|| bad_input!("node {number} has no `id`"))?;
        let agent = draft.new_agent(&id)?;
        draft.describe(agent, any_text(node, LABEL_KEYS), any_text(node, PROMPT_KEYS));
    }

    // Older D3 and NetworkX files give an edge's ends as positions in the list of nodes.
    let by_position = !nodes.iter().any(|node| node.is_number() || node["id"].is_number());
    let is_undirected = *field(graph, "directed") == false;
    let edges = any_field(graph, &["edges", "links"]).as_array();
    let edges = edges.ok_or_else(|| bad_input!("there is no list of `edges` or `links`"))?;
    for (number, edge) in (1..).zip(edges) {
        let end = |keys: [&str; 2], position: usize| {
            let end = edge.get(position).unwrap_or_else(|| any_field(edge, &keys));
            let id = id(end).ok_or_else(|| bad_input!("edge {number} has no `{}`", keys[0]))?;
            let place = json::index(end).filter(|&place| place < nodes.len());
            let place = place.filter(|_| by_position && end.is_number());
            draft.edge_end(&id).or_else(|error| place.ok_or(error))
        };
        let (from, to) = (end(["source", "from"], 0)?, end(["target", "to"], 1)?);
        draft.edge(from, to);
        if is_undirected {
            draft.edge(to, from);
        }
    }
    match draft.system.meaning {
        Meaning::RunsNext => draft.finish_with(inner_nodes::fold),
        _ => draft.finish(),
    }
}

fn id(node: &Value) -> Option<String> {
    let id = if node.is_object() { any_field(node, &["id", "name"]) } else { node };
    // NetworkX writes a tuple as a list.
    json::name(id).or_else(|| id.is_array().then(|| id.to_string()))
}
