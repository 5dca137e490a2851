//! Everything that is said to a model. A changed word voids every recording and run file.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Agent, Style};
use crate::llm::{Message, Preamble, Request};
use crate::tasks::{Kind, Task};

pub(super) const AGENT_TEMPERATURE: u32 = 30;
/// Warmer, so that the candidates differ.
const PARAPHRASE_TEMPERATURE: u32 = 70;

/// An instruction with worked examples, which small models follow far better than rules.
#[derive(Deserialize)]
struct Written {
    system: String,
    examples: Vec<(String, String)>,
}

static PREAMBLES: LazyLock<HashMap<String, Preamble>> = LazyLock::new(|| {
    let written: HashMap<String, Written> =
        serde_json::from_str(include_str!("../../assets/prompts.json"))
            .expect("prompts.json is valid");
    let preamble = |Written { system, examples }| {
        let mut messages = vec![Message::new("system", system)];
        for (question, reply) in examples {
            messages.extend([Message::new("user", question), Message::new("assistant", reply)]);
        }
        Preamble::new(messages)
    };
    written.into_iter().map(|(name, written)| (name, preamble(written))).collect()
});

/// By its name in `prompts.json`.
pub(crate) fn preamble(name: &str) -> &'static Preamble {
    &PREAMBLES[name]
}

/// The prompts for one task.
pub(crate) struct Prompts<'a> {
    pub task: &'a Task,
    pub style: Style,
    pub max_tokens: u32,
}

impl Prompts<'_> {
    /// Notes carry no names, or the text would spell the wiring out.
    pub fn turn(&self, agent: &Agent, notes: &[&str], decides: bool) -> Request {
        let kind = self.task.kind();
        let advice = if kind == Kind::Number { kind } else { Kind::Choice };
        let (duty, kind) = match self.style {
            Style::Solve => ("solve", kind),
            Style::BuildOn if decides => ("decide", kind),
            Style::BuildOn if notes.is_empty() => ("open", advice),
            Style::BuildOn => ("build_on", advice),
        };
        let mut ask = format!("Question: {}\n", self.task.question);
        if !notes.is_empty() {
            ask.push_str("Notes:\n");
            ask.extend(notes.iter().flat_map(|note| ["- ", note, "\n"]));
        }
        ask.push_str(&format!("You are the {}. {}", agent.name, agent.prompt));
        let preamble = &PREAMBLES[&format!("{duty}_{}", kind.name())];
        preamble.request(ask, self.max_tokens, AGENT_TEMPERATURE, &agent.name, 0)
    }

    pub fn paraphrase(&self, agent: &Agent, output: &str, candidate: usize) -> Request {
        let ask = format!("Text: {output}");
        let room = self.max_tokens + self.max_tokens / 4;
        PREAMBLES["paraphrase"].request(
            ask,
            room,
            PARAPHRASE_TEMPERATURE,
            &agent.name,
            candidate as u32,
        )
    }

    /// Asks for a sign that `reader` drew on `source`; each comes with its genuine output.
    pub fn evidence(&self, source: (&Agent, &str), reader: (&Agent, &str)) -> Request {
        let wrote = |(agent, output): (&Agent, &str)| {
            format!("{} ({}) wrote: {output}", agent.name, agent.prompt)
        };
        let ask = format!("Question: {}\n{}\n{}", self.task.question, wrote(reader), wrote(source));
        PREAMBLES["evidence"].request(
            ask,
            self.max_tokens / 2,
            AGENT_TEMPERATURE,
            &reader.0.name,
            0,
        )
    }
}
