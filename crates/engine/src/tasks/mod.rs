//! Questions with known answers, and how a reply is graded against them.

mod answer;
mod choice;
mod code;
mod languages;
mod notation;
mod number;

use serde::{Deserialize, Serialize};

pub use answer::extract_answer;
pub(crate) use code::split_code;
pub use code::{PYTHON_SECONDS, Python};
pub(crate) use number::{parse_cell, parse_number};

use crate::Result;
use crate::llm::{Finish, Reply};
use crate::scheduler::Scheduler;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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
#[non_exhaustive]
pub enum Kind {
    Number,
    /// A letter from A to J.
    Choice,
    Text,
    /// A Python function.
    Code,
}

impl Kind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Choice => "choice",
            Self::Text => "text",
            Self::Code => "code",
        }
    }
}

impl Task {
    /// Everyday decisions, model-written for this project.
    pub(crate) fn built_in() -> Vec<Self> {
        Self::listed(include_str!("../../assets/everyday.jsonl"))
    }

    /// Choices, sums and functions for designers to train on, also model-written.
    pub(crate) fn practice() -> Vec<Self> {
        Self::listed(include_str!("../../assets/practice.jsonl"))
    }

    /// A question whose answer is not known. The stand-in only carries its kind.
    pub(crate) fn ungraded(question: &str, kind: Kind) -> Self {
        let answer = match kind {
            Kind::Number => "0",
            Kind::Choice => "A",
            Kind::Text | Kind::Code => "",
        };
        Self { question: question.into(), answer: answer.into(), tests: None }
    }

    fn listed(file: &str) -> Vec<Self> {
        file.lines().map(|line| serde_json::from_str(line).expect("an asset is valid")).collect()
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.answer.as_bytes() {
            _ if self.tests.is_some() => Kind::Code,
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
            Kind::Code => false,
        }
    }
}

/// Absent if the reply failed, was cut off before its answer was whole, or is code that the host
/// may not run. A reply with no answer is wrong.
pub(crate) async fn grade(
    task: &Task,
    reply: &Reply,
    scheduler: &Scheduler<'_>,
) -> Result<Option<bool>> {
    let has_whole_code = task.kind() == Kind::Code && code::has_closed_block(&reply.text);
    if reply.finish == Finish::Failed || reply.finish == Finish::Truncated && !has_whole_code {
        return Ok(None);
    }
    match (extract_answer(&reply.text, task.kind()), &task.tests) {
        (Some(function), Some(tests)) => code::passes(task, &function, tests, scheduler).await,
        (answer, _) => Ok(Some(answer.is_some_and(|answer| task.accepts(&answer)))),
    }
}
