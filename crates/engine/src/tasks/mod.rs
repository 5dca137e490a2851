//! Questions with known answers, and how a reply is graded against them.

mod answer;
mod choice;
mod number;

use serde::{Deserialize, Serialize};

pub use answer::extract_answer;
pub(crate) use number::parse_number;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// With its options, if it has any.
    pub question: String,
    pub answer: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    Number,
    /// A letter from A to J.
    Choice,
    Text,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Choice => "choice",
            Self::Text => "text",
        }
    }
}

impl Task {
    /// Everyday decisions, model-written for this project.
    pub(crate) fn built_in() -> Vec<Self> {
        let lines = include_str!("../../assets/everyday.jsonl").lines();
        lines.map(|line| serde_json::from_str(line).expect("everyday.jsonl is valid")).collect()
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.answer.as_bytes() {
            [b'A'..=b'J'] => Kind::Choice,
            _ if parse_number(&self.answer).is_some() => Kind::Number,
            _ => Kind::Text,
        }
    }

    pub(crate) fn accepts(&self, extracted: &str) -> bool {
        match self.kind() {
            Kind::Choice => extracted == self.answer,
            Kind::Number => parse_number(&self.answer).as_deref() == Some(extracted),
            Kind::Text => extracted == answer::plain_words(&self.answer),
        }
    }
}
