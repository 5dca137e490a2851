//! The one value that the link, the file, the form and the command all carry.

use serde::{Deserialize, Serialize};

use super::{Attacker, Ratio};
use crate::error::bad_input;
use crate::formats::Recording;
use crate::llm::Source;
use crate::tasks::Task;
use crate::team::{Agent, Style, Team, Wiring, forward_pairs};
use crate::{Result, limits};

const DEFAULT_PARAPHRASES: usize = 5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    version: u32,
    lab: Lab,
    pub team: Team,
    pub tasks: Tasks,
    pub defence: Mirage,
    /// Listed so that attackers added later do not change this experiment's leak.
    pub attackers: Vec<Attacker>,
    /// The defender's secret: it picks the decoys and where the evidence goes.
    pub seed: u64,
    pub source: Source,
    /// The cap on an agent's reply.
    pub max_tokens: u32,
    #[serde(default)]
    pub view: View,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Lab {
    Topology,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tasks {
    /// The first so many of the built-in tasks.
    BuiltIn(usize),
    Own(Vec<Task>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mirage {
    /// How different the decoy must be from the real wiring.
    pub rho0: Ratio,
    /// `M`: the candidates for each output.
    pub paraphrases: usize,
    /// The weight on hiding a source, against staying faithful.
    pub lambda: f64,
    /// Phantom edge materialisation.
    pub evidence: bool,
    /// Genuine edge obfuscation.
    pub obfuscation: bool,
    /// Grades the genuine reply in place of the exposed one.
    pub pin_answer: bool,
}

/// What the page shows. It does not affect the report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct View {
    pub run: usize,
    pub attacker: Attacker,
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

    pub(super) fn validate(&self) -> Result<()> {
        match *self {
            Self::BuiltIn(count) if count > Self::BUILT_IN => {
                Err(bad_input!("there are {} built-in tasks, not {count}", Self::BUILT_IN))
            }
            _ => limits::check_task_count(self.count()),
        }
    }

    pub(super) fn list(&self) -> Vec<Task> {
        match self {
            Self::BuiltIn(count) => Task::built_in().into_iter().take(*count).collect(),
            Self::Own(tasks) => tasks.clone(),
        }
    }
}

impl Mirage {
    pub(super) fn validate(&self) -> Result<()> {
        let (Self { paraphrases, lambda, .. }, most) = (self, limits::PARAPHRASES);
        if !(1..=most).contains(paraphrases) {
            return Err(bad_input!("paraphrases must be from 1 to {most}, not {paraphrases}"));
        }
        if !(0.0..=1.0).contains(lambda) {
            return Err(bad_input!("lambda must be from 0 to 1, not {lambda}"));
        }
        Ok(())
    }
}

impl Experiment {
    /// Five advisers, on a different random wiring for each built-in task.
    pub fn new(source: Source) -> Self {
        Self {
            version: crate::formats::VERSION,
            lab: Lab::Topology,
            team: Team {
                agents: Agent::advisers(),
                wiring: Wiring::RandomPerTask { seed: 1 },
                style: Style::BuildOn,
            },
            tasks: Tasks::BuiltIn(Tasks::BUILT_IN),
            defence: Mirage {
                rho0: Ratio::new(2, 5),
                paraphrases: DEFAULT_PARAPHRASES,
                lambda: 0.5,
                evidence: true,
                obfuscation: true,
                pin_answer: false,
            },
            attackers: Attacker::adaptive(),
            seed: 1,
            source,
            max_tokens: 128,
            view: View::default(),
        }
    }

    /// [`Experiment::new`], as far as the recording covers it.
    pub fn recorded(recording: &Recording) -> Self {
        let mut experiment = Self::new(recording.source());
        experiment.tasks = Tasks::BuiltIn(recording.coverage().runs);
        experiment.defence.paraphrases = DEFAULT_PARAPHRASES.min(recording.coverage().paraphrases);
        experiment
    }

    /// The four-agent team, for which recordings hold every wiring.
    pub fn small_team() -> Team {
        let mut agents = Agent::advisers();
        agents.remove(3);
        Team { agents, wiring: Wiring::Edges(vec![(0, 2), (1, 3), (2, 3)]), style: Style::BuildOn }
    }

    /// Sets the tasks. Built-in agents give way to ones that suit them; edited agents stay.
    pub fn use_tasks(&mut self, tasks: Tasks) {
        if Agent::is_built_in_roster(&self.team.agents) {
            self.team.agents = match &tasks {
                Tasks::Own(own) if !own.is_empty() => Agent::roster_for(own[0].kind()),
                _ => Agent::advisers(),
            };
        }
        self.tasks = tasks;
        self.view.run = 0;
    }

    pub fn validate(&self) -> Result<()> {
        crate::formats::check_version(self.version.into())?;
        self.team.validate()?;
        self.tasks.validate()?;
        self.defence.validate()?;
        limits::check_reply_cap(self.max_tokens)?;
        let fault = match &self.tasks {
            Tasks::Own(tasks) if tasks.iter().any(|task| task.tests.is_some()) => {
                "code tasks run only in a study of the paper's evaluation"
            }
            _ if self
                .attackers
                .iter()
                .chain([&self.view.attacker])
                .any(|&a| a == Attacker::Cia) =>
            {
                "the attacker cia runs only in a study of the paper's evaluation, or an audit"
            }
            _ if (self.attackers.iter().chain([&self.view.attacker]))
                .any(|a| Attacker::OF_LOGS.contains(a)) =>
            {
                "the attackers names, ids and quotes run only in an audit"
            }
            _ if self.view.attacker == Attacker::Trained => {
                "the trained attacker has no scores for a single run, so it cannot be on show"
            }
            _ if !self.attackers.iter().any(|&a| a.reads_text() && a != Attacker::Trained) => {
                "at least one attacker must read text and need no training"
            }
            _ if self.attackers.len() > Attacker::adaptive().len() => "an attacker is listed twice",
            _ => return Ok(()),
        };
        Err(bad_input!("{fault}"))
    }

    /// An upper bound on the calls to a model, whatever wirings and decoys are drawn.
    pub fn most_calls(&self) -> usize {
        let agents = self.team.agents.len();
        let paraphrases = usize::from(self.defence.obfuscation) * self.defence.paraphrases;
        let fewest_edges = match &self.team.wiring {
            Wiring::Edges(edges) => edges.len(),
            Wiring::RandomPerTask { .. } => agents - 1,
        };
        let non_edges = forward_pairs(agents).count().saturating_sub(fewest_edges);
        self.tasks.count()
            * (agents * (1 + paraphrases) + usize::from(self.defence.evidence) * non_edges)
    }

    /// The run on show, which stays in range when the tasks shrink.
    pub fn shown_run(&self) -> usize {
        self.view.run.min(self.tasks.count().saturating_sub(1))
    }
}
