//! A2A agent cards, versions 0.x and 1.0. A card is one agent; its skills are not agents.

use serde_json::Value;

use crate::draft::Draft;
use crate::json::{any_field, any_text, field};
use crate::{Meaning, Result, System};

pub(super) fn is_card(value: &Value) -> bool {
    let signs = ["skills", "capabilities", "supportedInterfaces", "protocolVersion", "url"];
    field(value, "name").is_string() && !any_field(value, &signs).is_null()
}

pub(super) fn read(card: &Value) -> Result<System> {
    let mut draft = Draft::new("A2A agent card", Meaning::Drawn);
    let agent = draft.agent(any_text(card, &["name"]))?;
    draft.describe(agent, "", any_text(card, &["description"]));
    super::orders_in(card).into_iter().for_each(|order| draft.warn(order));
    draft.warn("An A2A card describes one agent and holds no edges.");
    draft.finish()
}
