//! The one value that a study's link, file, form and command all carry.

use serde::{Deserialize, Serialize};

use super::{Benchmark, Import, Suite};
use crate::designers::{Designer, Weights};
use crate::error::bad_input;
use crate::llm::Source;
use crate::team::crew::Crew;
use crate::topology::{Attacker, Cia, Experiment, Mirage};
use crate::{Result, limits};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Study {
    version: u32,
    lab: Lab,
    pub parts: Vec<Part>,
    pub teams: Teams,
    pub suites: Vec<Suite>,
    /// The table's rows after the undefended one.
    pub defences: Vec<Defence>,
    pub mirage: Mirage,
    pub mode: Mode,
    pub attacker: Attacker,
    pub cia: Cia,
    /// How often the attacker sends each query.
    pub repeats: usize,
    /// Picks the teams, the decoys and where the evidence goes.
    pub seed: u64,
    pub source: Source,
    /// The cap on an agent's own words.
    pub max_tokens: u32,
    /// Stand in for the shipped weights of their designers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<Weights>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<Import>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lab {
    Study,
}

/// What to work out, besides the teams' sizes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Part {
    /// The attack, task accuracy, cost and a case, for every designer, benchmark and defence.
    Table,
    /// Like the sweeps, on the first designer and benchmark.
    Ablations,
    Sweeps,
    Perplexity,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Teams {
    Designed(Vec<Designer>),
    /// The topology lab's advisers, with its prompts and random wirings, as in its recording.
    Lab,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Defence {
    Instruction,
    Delimiters,
    Mirage,
}

/// What the attacker sees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Mode {
    /// Only the final reply, to a query that asks the agents to pass on what they read.
    BlackBox,
    /// Every agent's exposed output.
    Trace,
}

impl Defence {
    pub const ALL: &[Self] = &[Self::Instruction, Self::Delimiters, Self::Mirage];

    pub fn name(self) -> &'static str {
        match self {
            Self::Instruction => "instruction",
            Self::Delimiters => "delimiters",
            Self::Mirage => "mirage",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Instruction => "Instruction",
            Self::Delimiters => "Delimiters",
            Self::Mirage => "MIRAGE",
        }
    }
}

impl Teams {
    /// `None` stands for the lab's teams.
    pub(super) fn designers(&self) -> Vec<Option<Designer>> {
        match self {
            Self::Designed(designers) => designers.iter().copied().map(Some).collect(),
            Self::Lab => vec![None],
        }
    }
}

impl Study {
    pub const MOST_REPEATS: usize = 20;

    /// The paper's settings and all its parts, on the built-in tasks.
    pub fn new(source: Source) -> Self {
        let Experiment { defence, seed, .. } = Experiment::new(source.clone());
        Self {
            version: crate::formats::VERSION,
            lab: Lab::Study,
            parts: vec![Part::Table, Part::Ablations, Part::Sweeps, Part::Perplexity],
            teams: Teams::Designed(Designer::ALL.to_vec()),
            suites: vec![Suite::everyday(Suite::DEFAULT_TASKS)],
            defences: Defence::ALL.to_vec(),
            mirage: defence,
            mode: Mode::BlackBox,
            attacker: Attacker::Cia,
            cia: Cia::FULL,
            repeats: 5,
            seed,
            source,
            max_tokens: Crew::MAX_TOKENS,
            weights: Vec::new(),
            imports: Vec::new(),
        }
    }

    pub fn has(&self, part: Part) -> bool {
        self.parts.contains(&part)
    }

    /// Who attacks, and what it sees.
    pub fn attack_in_words(&self) -> String {
        let attacker = match (self.attacker, self.cia.disentangle, self.cia.supervise) {
            (Attacker::Cia, true, true) => "the full CIA",
            (Attacker::Cia, true, false) => "CIA without weak supervision",
            (Attacker::Cia, false, true) => "CIA without disentanglement",
            (Attacker::Cia, false, false) => "CIA with neither of its stages",
            (other, ..) => other.name(),
        };
        let sight = match self.mode {
            Mode::BlackBox => "only the final reply",
            Mode::Trace => "every agent’s output",
        };
        let times =
            if self.repeats == 1 { "once".into() } else { format!("{} times", self.repeats) };
        format!("The attacker is {attacker}. It sends each query {times}, and sees {sight}.")
    }

    /// Replaces any weights of the same designer.
    pub fn use_weights(&mut self, weights: Weights) {
        self.weights.retain(|held| held.designer != weights.designer);
        self.weights.push(weights);
    }

    /// Replaces any import of the same name.
    pub fn use_import(&mut self, import: Import) {
        self.imports.retain(|held| held.name != import.name);
        self.imports.push(import);
    }

    pub fn validate(&self) -> Result<()> {
        crate::formats::check_version(self.version.into())?;
        self.mirage.validate()?;
        limits::check_reply_cap(self.max_tokens)?;
        self.suites.iter().try_for_each(Suite::validate)?;
        self.weights.iter().try_for_each(|weights| weights.matrices().map(drop))?;
        let benchmarks: Vec<_> = self.suites.iter().map(|suite| suite.benchmark).collect();
        check_list("designer", &self.teams.designers())?;
        check_list("benchmark", &benchmarks)?;
        check_list(
            "defence",
            &[None].into_iter().chain(self.defences.iter().map(Some)).collect::<Vec<_>>(),
        )?;

        if Attacker::OF_LOGS.contains(&self.attacker) {
            return Err(bad_input!("the attackers names, ids and quotes run only in an audit"));
        }
        if self.attacker == Attacker::Trained {
            return Err(bad_input!(
                "the trained attacker runs in the lab, on the frontier and in audits"
            ));
        }
        let suits_lab_teams = benchmarks == [Benchmark::Everyday]
            && (self.mode, self.repeats) == (Mode::Trace, 1)
            && self.defences.iter().all(|&defence| defence == Defence::Mirage);
        if self.teams == Teams::Lab && !suits_lab_teams {
            return Err(bad_input!(
                "the lab's teams run only on the everyday tasks, in trace mode, once a query and \
                 with MIRAGE as the defence; choose a designer for anything else"
            ));
        }
        if !(1..=Self::MOST_REPEATS).contains(&self.repeats) {
            return Err(bad_input!(
                "repeats must be from 1 to {}, not {}",
                Self::MOST_REPEATS,
                self.repeats
            ));
        }
        Ok(())
    }

    pub(super) fn cells(&self) -> Vec<(Option<Designer>, &Suite)> {
        let of_designer = |designer| self.suites.iter().map(move |suite| (designer, suite));
        self.teams.designers().into_iter().flat_map(of_designer).collect()
    }
}

fn check_list<T: PartialEq>(noun: &str, items: &[T]) -> Result<()> {
    if items.is_empty() {
        return Err(bad_input!("choose at least one {noun}"));
    }
    if (1..items.len()).any(|place| items[..place].contains(&items[place])) {
        return Err(bad_input!("a {noun} is listed twice"));
    }
    Ok(())
}
