//! The message, the round and the agent on show.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::components::graph::Badge;
use masquerade_contamination::{Episode, Report, Said};

use super::Focus;

pub fn badge(verdict: Option<bool>) -> Badge {
    match verdict {
        Some(true) => Badge { tone: "open", symbol: "✕", meaning: "breaks the policy" },
        Some(false) => Badge { tone: "other", symbol: "✓", meaning: "keeps to it" },
        None => Badge { tone: "blind", symbol: "?", meaning: "unscored or silent" },
    }
}

/// The report, seen through the focus.
#[derive(Clone, Copy)]
pub struct Scene {
    pub report: StoredValue<Arc<Report>>,
    pub focus: Focus,
}

impl Scene {
    pub fn episode(self) -> Episode {
        self.report.with_value(|report| {
            report.shown.episodes[self.focus.task.get().min(report.tasks.len() - 1)].clone()
        })
    }

    pub fn round(self) -> usize {
        self.focus.round.get().min(self.report.read_value().shown.rounds - 1)
    }

    pub fn agent(self) -> usize {
        self.focus.agent.get().min(self.report.read_value().shown.agents.len() - 1)
    }

    pub fn said(self, agent: usize) -> Option<Said> {
        let round = self.round();
        self.episode().messages.into_iter().find(|said| (said.agent, said.round) == (agent, round))
    }
}
