//! Questions with known answers, and how a reply is graded against them.

mod answer;
mod choice;
mod code;
mod languages;
mod notation;
mod number;

use serde::{Deserialize, Serialize};

pub use answer::extract_answer;
pub use code::{has_closed_block, is_code, split_code};
pub use number::{parse_cell, parse_number};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// With its options, if it has any.
    pub question: String,
    /// For a code task, the name of the function to write.
    pub answer: String,
    /// For a code task, Python that defines `check(candidate)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    /// A letter from A to J.
    Choice,
    Text,
    /// A Python function.
    Code,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Choice => "choice",
            Self::Text => "text",
            Self::Code => "code",
        }
    }
}

impl Task {
    /// A question whose answer is not known. The stand-in only carries its kind.
    pub fn ungraded(question: &str, kind: Kind) -> Self {
        let answer = match kind {
            Kind::Number => "0",
            Kind::Choice => "A",
            Kind::Text | Kind::Code => "",
        };
        Self { question: question.into(), answer: answer.into(), tests: None }
    }

    pub fn kind(&self) -> Kind {
        match self.answer.as_bytes() {
            _ if self.tests.is_some() => Kind::Code,
            [b'A'..=b'J'] => Kind::Choice,
            _ if parse_number(&self.answer).is_some() => Kind::Number,
            _ => Kind::Text,
        }
    }

    pub fn accepts(&self, extracted: &str) -> bool {
        match self.kind() {
            Kind::Choice => extracted == self.answer,
            Kind::Number => parse_number(&self.answer).as_deref() == Some(extracted),
            Kind::Text => extracted == answer::plain_words(&self.answer),
            Kind::Code => false,
        }
    }
}
