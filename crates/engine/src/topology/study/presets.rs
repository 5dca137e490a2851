//! Ready-made studies, and the recording that lets some of them run with no model.

use super::{Benchmark, Defence, Mode, Part, Study, Suite, Teams, run};
use crate::designers::Designer;
use crate::formats::Recording;
use crate::llm::Source;
use crate::topology::{Attacker, Cia, Experiment, Tasks};
use crate::{Result, Services, Store};

/// Short enough for a small model to pass several notes on.
const CASE_TOKENS: u32 = 48;

#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Preset {
    /// Every part.
    Paper,
    /// With task accuracy and cost.
    MainTable,
    /// The designers' mean agents and edges.
    Designs,
    Ablations,
    Sweeps,
    Perplexity,
    CaseStudy,
}

impl Preset {
    pub const ALL: &[Self] = &[
        Self::CaseStudy,
        Self::MainTable,
        Self::Ablations,
        Self::Sweeps,
        Self::Perplexity,
        Self::Designs,
        Self::Paper,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::MainTable => "main-table",
            Self::Designs => "designs",
            Self::Ablations => "ablations",
            Self::Sweeps => "sweeps",
            Self::Perplexity => "perplexity",
            Self::CaseStudy => "case-study",
        }
    }

    /// Those that the paper runs it on.
    pub fn benchmarks(self) -> &'static [Benchmark] {
        match self {
            Self::CaseStudy => &[],
            Self::Ablations | Self::Sweeps => &[Benchmark::Mmlu],
            _ => Benchmark::PUBLIC,
        }
    }

    /// With the paper's settings, on the built-in tasks until the caller puts in its benchmarks.
    pub fn live(self, source: Source) -> Study {
        let mut study = Study::new(source);
        study.parts = match self {
            Self::Paper => study.parts,
            Self::MainTable | Self::CaseStudy => vec![Part::Table],
            Self::Designs => Vec::new(),
            Self::Ablations => vec![Part::Ablations],
            Self::Sweeps => vec![Part::Sweeps],
            Self::Perplexity => vec![Part::Perplexity],
        };
        if ![Self::Paper, Self::MainTable, Self::Designs].contains(&self) {
            study.teams = Teams::Designed(vec![Designer::GDesigner]);
        }
        if self == Self::CaseStudy {
            study.suites = vec![Suite::everyday(1)];
        }
        study
    }

    /// As near to that as the recording allows. The case study is a black box with the full CIA;
    /// the tables and sweeps are the lab's teams, in trace mode.
    pub fn recorded(self, recording: &Recording) -> Study {
        self.for_recording(&Experiment::recorded(recording))
    }

    fn for_recording(self, lab: &Experiment) -> Study {
        let mut study = self.live(lab.source.clone());
        study.mirage = lab.defence.clone();
        match self {
            Self::CaseStudy => {
                (study.max_tokens, study.defences) = (CASE_TOKENS, vec![Defence::Mirage])
            }
            Self::Designs => study.suites = vec![Suite::everyday(Tasks::BUILT_IN)],
            _ => {
                (study.teams, study.mode, study.repeats) = (Teams::Lab, Mode::Trace, 1);
                (study.attacker, study.cia) = (Attacker::default(), Cia::UNSUPERVISED);
                (study.suites, study.defences) =
                    (vec![Suite::everyday(lab.tasks.count())], vec![Defence::Mirage]);
                study.max_tokens = lab.max_tokens;
            }
        }
        study
    }
}

/// What the recorded presets need besides the lab's own replies.
pub async fn record(recording: &Recording, services: Services<'_>) -> Result<Store> {
    let mut lab = Experiment::recorded(recording);
    lab.source = Source::live(lab.source.base_url(), lab.source.model())?;
    let store = Store::default();
    for preset in [Preset::CaseStudy, Preset::Designs, Preset::Perplexity] {
        store.absorb(run(&preset.for_recording(&lab), services).await?.used);
    }
    Ok(store)
}
