//! What each defence would cost.

use serde::{Deserialize, Serialize};

use crate::topology::defence::Shield;
use crate::topology::{Cures, Defence, Experiment};

/// What a defence would add to each run of a team.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Price {
    pub defence: Defence,
    pub own_calls: usize,
    pub most_extra_calls: usize,
}

impl Price {
    /// At MIRAGE's default settings.
    pub fn list(agents: usize, edges: usize) -> Vec<Self> {
        let experiment = Experiment::new(crate::llm::Source::nobody());
        let shield = Shield { experiment: &experiment, cures: Cures::VEIL };
        let price = |defence: Defence| Self {
            defence,
            own_calls: agents,
            most_extra_calls: defence.most_calls(shield, agents, edges),
        };
        Defence::all().filter(|&defence| defence != Defence::None).map(price).collect()
    }

    pub fn describe(&self) -> String {
        match self.most_extra_calls {
            0 => "no extra call".into(),
            extra => format!("up to {extra} calls on top of {}", self.own_calls),
        }
    }
}

