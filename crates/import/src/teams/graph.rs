//! Masquerade's own `GRAPH`: `{"agents": ["a", "b"], "edges": [["a", "b"]]}`.

use serde_json::Value;

use crate::draft::Draft;
use crate::json::{self, field, items};
use crate::{Meaning, Result, System, bad_input};

pub(super) fn is_graph(value: &Value) -> bool {
    field(value, "agents").as_array().is_some_and(|agents| !agents.iter().any(Value::is_object))
}

pub(super) fn read(graph: &Value) -> Result<System> {
    let name =
        |value| json::name(value).ok_or_else(|| bad_input!("an agent must be a name, not {value}"));
    let mut draft = Draft::new("GRAPH", Meaning::Reads);
    for agent in items(field(graph, "agents")) {
        draft.new_agent(&name(agent)?)?;
    }
    let edges = field(graph, "edges").as_array();
    for edge in edges.ok_or_else(|| bad_input!("`edges` is missing or is not a list"))? {
        let [from, to] = items(edge) else {
            return Err(bad_input!("an edge must be [from, to], not {edge}"));
        };
        draft.edge(draft.edge_end(&name(from)?)?, draft.edge_end(&name(to)?)?);
    }
    draft.finish()
}
