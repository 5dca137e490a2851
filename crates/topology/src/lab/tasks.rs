//! The questions that teams are set.

use masquerade_core::{Asset, Kit, Result, Task, asset, bad_input, limits};
use serde::{Deserialize, Serialize};

/// Everyday decisions, model-written for this project.
pub(crate) const EVERYDAY: &Asset = &asset!("everyday.jsonl");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tasks {
    /// The first so many of the built-in tasks.
    BuiltIn(usize),
    Own(Vec<Task>),
}

impl Tasks {
    pub const BUILT_IN: usize = 48;

    pub fn count(&self) -> usize {
        match self {
            Self::BuiltIn(count) => *count,
            Self::Own(tasks) => tasks.len(),
        }
    }

    pub fn truncate(&mut self, most: usize) {
        match self {
            Self::BuiltIn(count) => *count = most.min(*count),
            Self::Own(tasks) => tasks.truncate(most),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match *self {
            Self::BuiltIn(count) if count > Self::BUILT_IN => {
                Err(bad_input!("there are {} built-in tasks, not {count}", Self::BUILT_IN))
            }
            _ => limits::check_task_count(self.count()),
        }
    }

    pub(crate) fn list(&self, kit: &Kit) -> Result<Vec<Task>> {
        match self {
            Self::BuiltIn(count) => kit.lines(EVERYDAY, *count),
            Self::Own(tasks) => Ok(tasks.clone()),
        }
    }
}
