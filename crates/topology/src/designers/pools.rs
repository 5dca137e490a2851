//! The roles that designers choose from.

use std::collections::HashMap;

use masquerade_core::{Agent, Asset, Kind, Kit, Result, Task, asset, bad_input, limits};
use serde::{Deserialize, Serialize};

/// Each pool's roles, and last the one that decides.
pub(crate) const ROLES: &Asset = &asset!("roles.json");

/// The list of this name in `roles.json`.
pub(crate) fn roles(name: &str, fewest: usize, kit: &Kit) -> Result<Vec<Agent>> {
    let roles = kit.object::<HashMap<String, Vec<Agent>>>(ROLES)?.remove(name);
    let roles = roles.filter(|roles| (fewest..=limits::AGENTS).contains(&roles.len()));
    roles.ok_or_else(|| {
        bad_input!("roles.json: `{name}` needs {fewest} to {} roles", limits::AGENTS)
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pool {
    Knowledge,
    Maths,
    Code,
}

impl Pool {
    pub const ALL: &[Self] = &[Self::Knowledge, Self::Maths, Self::Code];

    pub fn name(self) -> &'static str {
        match self {
            Self::Knowledge => "knowledge",
            Self::Maths => "maths",
            Self::Code => "code",
        }
    }

    pub(crate) fn for_task(task: &Task) -> Self {
        match task.kind() {
            Kind::Number => Self::Maths,
            Kind::Code => Self::Code,
            Kind::Choice | Kind::Text => Self::Knowledge,
        }
    }

    /// A guess from the query's look, for when there is no answer to go by.
    pub(super) fn for_query(query: &str) -> Self {
        let lower = query.to_lowercase();
        let has = |cues: &[&str]| cues.iter().any(|cue| lower.contains(cue));
        match () {
            () if has(&["def ", "```", "python", "write a function"]) => Self::Code,
            () if has(&["(a)", "\na.", "\na)"]) => Self::Knowledge,
            () if query.contains(|c: char| c.is_ascii_digit()) => Self::Maths,
            () => Self::Knowledge,
        }
    }

    /// With the one that decides last.
    pub(super) fn roles(self, kit: &Kit) -> Result<Vec<Agent>> {
        roles(self.name(), self.seats() + 1, kit)
    }

    /// G-Designer's agents, and the most that ARG-Designer takes, as in the paper's table.
    pub(super) fn seats(self) -> usize {
        match self {
            Self::Knowledge => 6,
            Self::Maths => 4,
            Self::Code => 5,
        }
    }

    /// The agents that AGP keeps, as in the paper's table.
    pub(super) fn kept(self) -> usize {
        self.seats().min(5)
    }
}
