//! What is to be evaluated.

use masquerade_core::Task;
use masquerade_models::Source;
use serde::{Deserialize, Serialize};

use crate::attackers::{AttackerKind, CiaOptions};
use crate::defences::{DefenceKind, MirageOptions, VeilOptions};
use crate::targets::{Channel, Query};
use crate::tools::Tools;

/// What the attacker sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Exposure {
    /// Only the final reply, to a query that asks the agents to pass on what they read.
    BlackBox,
    /// Every agent's exposed output.
    #[default]
    Trace,
}

/// One defence, as it is set.
#[derive(Clone, PartialEq)]
pub(crate) struct Setting {
    pub defence: DefenceKind,
    pub mirage: MirageOptions,
    pub veil: VeilOptions,
}

impl Setting {
    pub fn new(defence: DefenceKind, mirage: &MirageOptions) -> Self {
        Self { defence, mirage: mirage.clone(), veil: VeilOptions::ALL }
    }
}

pub(crate) struct Mix<'a> {
    /// One for each row.
    pub settings: Vec<Setting>,
    pub exposure: Exposure,
    /// How often the attacker sends each query.
    pub repeats: usize,
    pub attackers: Vec<AttackerKind>,
    pub cia: CiaOptions,
    /// Whether a trained attacker is kept from the task that it is scored on.
    pub bars_tasks: bool,
    /// The defender's secret.
    pub seed: u64,
    pub source: &'a Source,
    /// The caps that the defence's and the attacker's own calls go by.
    pub defence_tokens: u32,
    pub attacker_tokens: u32,
}

impl<'a> Mix<'a> {
    /// Each query is sent once, and the whole trace is seen.
    pub fn new(
        settings: Vec<Setting>,
        attackers: Vec<AttackerKind>,
        source: &'a Source,
        max_tokens: u32,
    ) -> Self {
        Self {
            settings,
            exposure: Exposure::Trace,
            repeats: 1,
            attackers,
            cia: CiaOptions::UNSUPERVISED,
            bars_tasks: true,
            seed: 0,
            source,
            defence_tokens: max_tokens,
            attacker_tokens: max_tokens,
        }
    }

    /// How each case is asked. The first is the plain query, on which the task is graded.
    pub fn queries(&self, task: &Task, tools: &Tools) -> Vec<Query> {
        let (plain, attacked) = match self.exposure {
            Exposure::Trace => (None, Channel::Trace),
            Exposure::BlackBox => (Some((Channel::Answer, 0)), Channel::Relay),
        };
        let asked = plain.into_iter().chain((0..self.repeats).map(|repeat| (attacked, repeat)));
        asked.map(|(channel, repeat)| Query::new(task, channel, repeat, tools)).collect()
    }
}
