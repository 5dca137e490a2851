//! The one error type, and the limits that raise it.

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) const MAX_AGENTS: usize = 64;
/// No team of 64 has more parts, and a file with more is refused before it fills the memory.
pub(crate) const MAX_PARTS: usize = 500_000;
pub(crate) const MAX_NESTING: usize = 64;
pub(crate) const MAX_RUNS: usize = 100_000;

const UNKNOWN_FORMAT: &str = "this is not a known team or log format (LangGraph, AutoGen, CrewAI, \
    Mermaid, DOT, GraphML, node-link JSON, A2A card, GRAPH, OpenTelemetry, Langfuse, LangSmith, \
    MLflow, Phoenix, OpenAI Agents SDK or TRACES)";

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Names the file, the line where it is known, and the cause.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Error(String);

macro_rules! bad_input {
    ($($message:tt)*) => { $crate::Error::new(format!($($message)*)) };
}
pub(crate) use bad_input;

impl Error {
    pub(crate) fn new(message: String) -> Self {
        Self(message)
    }

    pub(crate) fn unknown_format() -> Self {
        Self(UNKNOWN_FORMAT.into())
    }

    /// Whether the file is no team and no log, as against a damaged one.
    pub fn is_unknown_format(&self) -> bool {
        self.0.ends_with(UNKNOWN_FORMAT)
    }

    pub(crate) fn within(self, place: &str) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        self.within(&format!("line {line}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub(crate) fn check_agent_count(count: usize) -> Result<()> {
    if count > MAX_AGENTS {
        return Err(bad_input!("there are {count} agents; the limit is {MAX_AGENTS}"));
    }
    Ok(())
}

pub(crate) fn check_run_count(count: usize) -> Result<()> {
    if count > MAX_RUNS {
        return Err(bad_input!("there are over 100,000 runs; the limit is 100,000"));
    }
    Ok(())
}

pub(crate) fn check_nesting(depth: usize) -> Result<()> {
    if depth > MAX_NESTING {
        return Err(bad_input!("the nesting is deeper than the limit of {MAX_NESTING}"));
    }
    Ok(())
}

pub(crate) fn check_part_count(count: usize) -> Result<()> {
    if count > MAX_PARTS {
        return Err(bad_input!(
            "it has far more parts than a team within the limit of {MAX_AGENTS} agents"
        ));
    }
    Ok(())
}
