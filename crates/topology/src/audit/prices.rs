//! What each defence would cost.

use serde::{Deserialize, Serialize};

use crate::Protection;
use crate::defences::DefenceKind;

/// What a defence would add to each run of a team.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub defence: DefenceKind,
    pub own_calls: usize,
    pub most_extra_calls: usize,
}

impl Price {
    /// At MIRAGE's default settings.
    pub fn list(agents: usize) -> Vec<Self> {
        let price = |defence: DefenceKind| Self {
            defence,
            own_calls: agents,
            most_extra_calls: Protection::new(defence, 0).most_calls(agents),
        };
        DefenceKind::of_outputs().map(price).collect()
    }

    pub fn describe(&self) -> String {
        match self.most_extra_calls {
            0 => "no extra call".into(),
            extra => format!("up to {extra} calls on top of {}", self.own_calls),
        }
    }
}
