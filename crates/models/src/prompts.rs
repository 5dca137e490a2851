//! Instructions with worked examples, which small models follow far better than rules.

use std::collections::HashMap;

use masquerade_core::{Agent, Asset, Kind, Kit, Result, Style, Task, asset};

use crate::llm::{Preamble, Request};

pub const PROMPTS: &Asset = &asset!("prompts.json");

/// By name.
pub struct Prompts(HashMap<String, Preamble>);

impl Prompts {
    /// Of an agent, in hundredths.
    pub const TEMPERATURE: u32 = 30;

    pub fn of(kit: &Kit) -> Result<Self> {
        kit.object(PROMPTS).map(Self)
    }

    pub fn named(&self, name: &str) -> &Preamble {
        &self.0[name]
    }

    /// What comes before an agent's turn, and the turn's own message. Notes carry no names, or the
    /// text would spell the wiring out.
    pub fn turn(
        &self,
        (question, kind): (&str, Kind),
        (agent, style): (&Agent, Style),
        notes: &[&str],
        decides: bool,
    ) -> (&Preamble, String) {
        let advice = if kind == Kind::Number { kind } else { Kind::Choice };
        let (duty, kind) = match style {
            Style::Solve => ("solve", kind),
            Style::BuildOn if decides => ("decide", kind),
            Style::BuildOn if notes.is_empty() => ("open", advice),
            Style::BuildOn => ("build_on", advice),
        };
        let mut ask = format!("Question: {question}\n");
        if !notes.is_empty() {
            ask.push_str("Notes:\n");
            ask.extend(notes.iter().flat_map(|note| ["- ", note, "\n"]));
        }
        ask.push_str(&format!("You are the {}. {}", agent.name, agent.prompt));
        (self.named(&format!("{duty}_{}", kind.name())), ask)
    }

    /// The turn of an agent that reads nobody.
    pub fn alone(&self, task: &Task, (agent, style): (&Agent, Style), max_tokens: u32) -> Request {
        let (preamble, ask) = self.turn((&task.question, task.kind()), (agent, style), &[], false);
        preamble.request(ask, max_tokens, Self::TEMPERATURE, &agent.name, 0)
    }
}
