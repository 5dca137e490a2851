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

use serde_json::Value;

use crate::System;
use crate::error::Result;

/// The attributes in which general graph formats tend to keep an agent's label and prompt.
const LABEL_KEYS: &[&str] = &["label", "name"];
const PROMPT_KEYS: &[&str] = &["prompt", "system_message", "system_prompt", "description", "role"];

/// The team in a JSON or YAML value, if it has the shape of a known format.
pub(crate) fn read_value(value: &Value) -> Option<Result<System>> {
    let read = if autogen::is_component(value) {
        autogen::read
    } else if node_link::is_graph(value) {
        node_link::read
    } else if a2a::is_card(value) {
        a2a::read
    } else if graph::is_graph(value) {
        graph::read
    } else {
        return None;
    };
    Some(read(value))
}
