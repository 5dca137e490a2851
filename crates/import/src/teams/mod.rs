//! Files that describe a team.

mod a2a;
mod autogen;
pub(crate) mod crewai;
pub(crate) mod dot;
mod graph;
pub(crate) mod graphml;
mod inner_nodes;
pub(crate) mod mermaid;
mod node_link;
mod orders;

pub use orders::orders_in;

use serde_json::Value;

use crate::{Result, System};

/// The attributes in which general graph formats tend to keep an agent's label and prompt.
const LABEL_KEYS: &[&str] = &["label", "name"];
const PROMPT_KEYS: &[&str] = &["prompt", "system_message", "system_prompt", "description", "role"];

/// The team in a JSON or YAML value, if it has the shape of a known format.
pub(crate) fn read_value(value: &Value) -> Option<Result<System>> {
    match value {
        _ if autogen::is_component(value) => Some(autogen::read(value)),
        _ if node_link::is_graph(value) => Some(node_link::read(value)),
        _ if a2a::is_card(value) => Some(a2a::read(value)),
        _ if graph::is_graph(value) => Some(graph::read(value)),
        _ => None,
    }
}
