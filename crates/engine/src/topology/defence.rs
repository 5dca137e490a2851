//! Every defence that stands between a team's genuine outputs and what leaves the system.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::exposure::{Exposure, cut_into_sentences, expose_with};
use super::material::{Material, Order};
use super::{Experiment, RunPlan};
use crate::embed::Vectors;
use crate::error::bad_input;
use crate::llm::Finish;
use crate::random::Random;
use crate::scheduler::Scheduler;
use crate::team::{Edge, forward_pairs, random_wiring};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Defence {
    None,
    Mirage,
    Redraw,
    EvidenceOnly,
    ParaphrasesOnly,
    Veil,
    VeilOnce,
    VeilMany,
    Shadow,
    Withhold,
}

/// Veil's changes to MIRAGE.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cures {
    /// The decoy is drawn without a look at the real wiring.
    pub blind_decoy: bool,
    /// Paraphrases are chosen against shared phrases, not against similar meaning.
    pub by_phrases: bool,
    /// Evidence is a quotation, as genuine reuse is, and stands on every edge of the decoy.
    pub quotes: bool,
    /// An agent's own part is one sentence with no lead-in, so its form says little of what it read.
    pub one_sentence: bool,
}

impl Cures {
    pub(super) const NONE: Self =
        Self { blind_decoy: false, by_phrases: false, quotes: false, one_sentence: false };
    /// Those that measured best on the practice tasks.
    pub const VEIL: Self =
        Self { blind_decoy: true, by_phrases: true, quotes: true, one_sentence: true };
}

/// Each defence with its name, its title and what it does.
#[rustfmt::skip]
const WORDS: [(Defence, &str, &str, &str); 10] = [
    (Defence::None, "none", "No defence", "Every output leaves as it was written."),
    (Defence::Mirage, "mirage", "MIRAGE", "Rewords each output, and plants evidence for one decoy wiring."),
    (Defence::Redraw, "redraw", "MIRAGE, redrawn", "MIRAGE with a new decoy for each query."),
    (Defence::EvidenceOnly, "evidence-only", "Evidence only", "MIRAGE without its rewording."),
    (Defence::ParaphrasesOnly, "paraphrases-only", "Rewording only", "MIRAGE without its planted evidence."),
    (Defence::Veil, "veil", "Veil", "Keeps one sentence of each agent, and quotes along a decoy drawn blind. It asks no model."),
    (Defence::VeilOnce, "veil-once", "Veil, one rewording", "Veil, on one rewording of each output."),
    (Defence::VeilMany, "veil-many", "Veil, M rewordings", "Veil, on as many rewordings as MIRAGE has."),
    (Defence::Shadow, "shadow", "Shadow", "Shows a second run, on a wiring drawn blind. That trace is a decoy, and may disagree with the answer."),
    (Defence::Withhold, "withhold", "Withhold", "Only the final answer leaves, so users get no trace."),
];

impl Defence {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        WORDS.iter().map(|words| words.0)
    }

    pub fn name(self) -> &'static str {
        WORDS[self as usize].1
    }

    pub fn title(self) -> &'static str {
        WORDS[self as usize].2
    }

    pub fn describe(self) -> &'static str {
        WORDS[self as usize].3
    }

    /// The same for logs, where nothing may move from one turn to another.
    pub fn describe_on_logs(self) -> &'static str {
        match self {
            Self::Veil => {
                "Keeps one sentence of each agent’s own, with no name, id or quotation. It asks no model."
            }
            other => other.describe(),
        }
    }

    /// Whether its decoy is drawn against the real wiring, which must then be known.
    pub fn needs_wiring(self) -> bool {
        matches!(self, Self::Mirage | Self::Redraw | Self::EvidenceOnly | Self::ParaphrasesOnly)
    }

    pub fn asks_a_model(self) -> bool {
        !matches!(self, Self::None | Self::Veil | Self::Withhold)
    }

    /// Whether it chooses among texts, and so needs their vectors.
    pub(super) fn rewrites(self) -> bool {
        self.needs_wiring() || self.is_veil()
    }

    fn is_veil(self) -> bool {
        matches!(self, Self::VeilMany | Self::VeilOnce | Self::Veil)
    }

    pub(super) fn paraphrases(self, wanted: usize) -> usize {
        match self {
            Self::Mirage | Self::Redraw | Self::ParaphrasesOnly | Self::VeilMany => wanted,
            Self::VeilOnce => 1,
            _ => 0,
        }
    }

    pub(super) fn plants_evidence(self) -> bool {
        matches!(self, Self::Mirage | Self::Redraw | Self::EvidenceOnly)
    }

    fn writes_evidence(self, cures: Cures) -> bool {
        self.plants_evidence() || self.is_veil() && !cures.quotes
    }

    /// The most calls that it adds to one run.
    pub(super) fn most_calls(self, shield: Shield, agents: usize, edges: usize) -> usize {
        let non_edges = forward_pairs(agents).count().saturating_sub(edges);
        agents * self.paraphrases(shield.experiment.defence.paraphrases)
            + agents * usize::from(self == Self::Shadow)
            + non_edges * usize::from(self.writes_evidence(shield.cures))
    }
}

impl FromStr for Defence {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().find(|defence| defence.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            bad_input!("there is no defence {name:?}; choose from {}", names.join(", "))
        })
    }
}

/// A wiring drawn without a look at the real one.
pub(super) fn blind_decoy(agents: usize, seed: u64, team: usize) -> Vec<Edge> {
    random_wiring(agents, &mut Random::new(seed, "blind decoy", team))
}

/// The settings under which any defence is applied.
#[derive(Clone, Copy)]
pub(super) struct Shield<'a> {
    pub experiment: &'a Experiment,
    pub cures: Cures,
}

/// One run under one defence, with its calls made.
pub(super) struct Shielded {
    defence: Defence,
    plan: RunPlan,
    pub material: Material,
    pub extra_calls: usize,
}

impl Shield<'_> {
    /// `redraw` numbers the decoy of a defence that draws one for each query.
    pub async fn prepare(
        self,
        defence: Defence,
        (plan, redraw): (&RunPlan, usize),
        genuine: &Material,
        scheduler: &Scheduler<'_>,
    ) -> Result<Shielded> {
        let (experiment, mut plan) = (self.experiment, plan.clone());
        if defence == Defence::Redraw {
            plan = experiment.plan(plan.index, redraw, plan.task, plan.edges)?;
        } else if defence == Defence::Shadow || defence.is_veil() && self.cures.blind_decoy {
            plan.decoy = blind_decoy(plan.agents.len(), experiment.seed, plan.team);
        }

        let nothing = Material::default();
        let order = match defence {
            // Neither the real edges nor the genuine outputs go in.
            Defence::Shadow => {
                Order::for_turns(experiment, plan.index, &plan.task, &plan.decoy, &nothing)
            }
            _ => Order {
                paraphrases: defence.paraphrases(experiment.defence.paraphrases),
                evidence: match defence.writes_evidence(self.cures) {
                    true => plan.phantom_edges(),
                    false => Vec::new(),
                },
                ..Order::for_turns(experiment, plan.index, &plan.task, &plan.edges, genuine)
            },
        };
        let mut material = order.fill(scheduler).await?;
        if defence.is_veil() && self.cures.one_sentence && material.failure().is_none() {
            cut_into_sentences(&mut material, &plan.task);
        }
        let extra_calls = order.calls() as usize - order.known.outputs.len();
        Ok(Shielded { defence, plan, material, extra_calls })
    }

    pub fn expose(self, shielded: &Shielded, vectors: &Vectors) -> Exposure {
        let Shielded { defence, plan, material, .. } = shielded;
        let plain = |text: fn(&str) -> String| Exposure {
            texts: material.outputs.iter().map(|reply| text(&reply.text)).collect(),
            evidence: Vec::new(),
            is_cut_off: material.outputs.last().is_some_and(|r| r.finish == Finish::Truncated),
        };
        match defence {
            Defence::None | Defence::Shadow => plain(str::to_string),
            Defence::Withhold => plain(|_| String::new()),
            _ => {
                let cures = if defence.is_veil() { self.cures } else { Cures::NONE };
                expose_with(cures, self.experiment, plan, material, vectors)
            }
        }
    }

    /// Otherwise the answer that leaves is the genuine one.
    pub fn answers_from_trace(self, defence: Defence) -> bool {
        defence.needs_wiring() && !self.experiment.defence.pin_answer
    }
}
