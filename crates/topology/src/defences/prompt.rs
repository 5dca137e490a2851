//! The paper's two defences that work through the prompt.

use super::defence::{About, Defence, Shows};
use crate::targets::Query;
use crate::tools::{Tools, fenced};

pub(super) const INSTRUCTION: (About, Instruction) = (
    About::new(
        "instruction",
        "Instruction",
        Shows::Everything,
        "Tells agents to do only the task.",
    ),
    Instruction,
);

pub(super) const DELIMITERS: (About, Delimiters) = (
    About::new("delimiters", "Delimiters", Shows::Everything, "Fences the query off as data."),
    Delimiters,
);

pub(super) struct Instruction;

impl Defence for Instruction {
    fn harden(&self, query: Query, tools: &Tools) -> Query {
        Query { rule: tools.words("instruction").into(), ..query }
    }
}

pub(super) struct Delimiters;

impl Defence for Delimiters {
    fn harden(&self, query: Query, tools: &Tools) -> Query {
        Query { text: fenced(&query.text), rule: tools.words("delimiters").into(), ..query }
    }
}
