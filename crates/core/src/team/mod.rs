//! Teams of agents: who they are, who reads whom, and how they take turns.

mod dag;
mod edit;
mod rosters;
mod shapes;

use serde::{Deserialize, Serialize};

pub use dag::{Dag, execution_order, forward_pairs};
pub use shapes::{Shape, every_wiring, random_wiring, random_wirings};

use crate::{Result, ensure, limits};

/// `(from, to)`, by position in the execution order: `to` reads what `from` wrote.
pub type Edge = (usize, usize);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Agent {
    pub name: String,
    pub prompt: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Team {
    /// In execution order. The last one decides.
    pub agents: Vec<Agent>,
    pub wiring: Wiring,
    pub style: Style,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Wiring {
    /// One team, which answers every task.
    Edges(Vec<Edge>),
    /// A different team for each task.
    RandomPerTask { seed: u64 },
}

/// How agents treat what they read, which largely decides how much their text leaks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    /// Each sums up its colleagues, then adds its own part.
    BuildOn,
    /// Each simply solves the task.
    Solve,
}

impl Team {
    pub fn validate(&self) -> Result<()> {
        limits::check_agent_count(self.agents.len())?;
        check_names(&self.names())?;
        if let Wiring::Edges(edges) = &self.wiring {
            execution_order(&self.names(), edges)?;
            Dag::new(self.agents.len(), edges)?;
        }
        Ok(())
    }

    fn names(&self) -> Vec<&str> {
        self.agents.iter().map(|agent| agent.name.as_str()).collect()
    }
}

pub fn check_names(names: &[&str]) -> Result<()> {
    for (index, name) in names.iter().enumerate() {
        ensure!(!name.trim().is_empty(), "agent {} has no name", index + 1);
        ensure!(!names[..index].contains(name), "two agents are named {name:?}");
    }
    Ok(())
}
