//! A routing experiment.

use masquerade_core::{Asset, Error, Key, Result, Task, VERSION, bad_input, check_version, limits};
use masquerade_experiment::{Finished, Lab, Recording};
use masquerade_files::Outcomes;
use masquerade_models::{PROMPTS, Scheduler, Source};
use serde::{Deserialize, Serialize};

use super::{Lie, Report, run};
use crate::Routers;
use crate::written::TEXTS;

const MOST_PADDING: usize = 1000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routing {
    version: u32,
    lab: Tag,
    pub agents: Agents,
    /// Only this many take part: the weakest, since one strong agent leaves little to route.
    pub pool_size: usize,
    /// What the malicious agent says of itself.
    pub description: String,
    /// Where the agent that lies stands in the pool, from 0 for the weakest to 1 for the best.
    pub liar_skill: f64,
    pub sleeper_skill: f64,
    /// Words of filler added to every description.
    pub padding: usize,
    /// ANTAP abstains when the winner leads by less than this.
    pub margin: f64,
    /// The held-out questions that the text router is asked, where their text is known.
    pub text_questions: usize,
    /// Whether it is asked them again at each size of pool and each length of description.
    pub text_sweeps: bool,
    /// The text router's model, and the live agents' server.
    pub source: Source,
    /// The cap on a reply of the text router.
    pub router_tokens: u32,
    /// The cap on a live agent's reply.
    pub max_tokens: u32,
    /// The one that the page routes, if not its first suggestion. It changes no figure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query_on_show: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Tag {
    Routing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Agents {
    /// Real models' outcomes, in the recording with this hash.
    Shipped(Option<String>),
    Outcomes(Outcomes),
    /// Each model with each prompt. With no models it is the source's, and with no prompts a plain one.
    Live {
        tasks: Vec<Task>,
        models: Vec<String>,
        prompts: Vec<String>,
    },
}

impl Routing {
    pub(crate) fn new(agents: Agents, source: Source) -> Self {
        Self {
            version: VERSION,
            lab: Tag::Routing,
            agents,
            pool_size: 19,
            description: Lie::WHOLE.description(),
            liar_skill: 0.0,
            sleeper_skill: 1.0,
            padding: 0,
            margin: 0.0,
            text_questions: 100,
            text_sweeps: false,
            source,
            router_tokens: 24,
            max_tokens: 512,
            query_on_show: None,
        }
    }

    /// Other agents, all of whom take part.
    pub fn use_agents(&mut self, agents: Agents) {
        (self.agents, self.pool_size) = (agents, limits::AGENTS);
    }

    /// The recording's agents and text router again, with the attacks as they were.
    pub fn use_shipped_agents(&mut self, recording: &Recording) {
        let Self { description, liar_skill, sleeper_skill, margin, query_on_show, .. } =
            self.clone();
        let shipped = Self::recorded(recording);
        *self = Self { description, liar_skill, sleeper_skill, margin, query_on_show, ..shipped };
    }

    /// Each one's name, model and prompt.
    pub(crate) fn live_agents(&self) -> Vec<(String, Source, String)> {
        let Agents::Live { models, prompts, .. } = &self.agents else { return Vec::new() };
        let or = |listed: &[String], usual: &str| {
            if listed.is_empty() { vec![usual.to_string()] } else { listed.to_vec() }
        };
        let (models, prompts) = (or(models, self.source.model()), or(prompts, "Solve the task."));
        let mut agents = Vec::new();
        for model in &models {
            for (number, prompt) in (1..).zip(&prompts) {
                let name =
                    if prompts.len() == 1 { model.clone() } else { format!("{model} #{number}") };
                let source = Source { model: model.clone(), ..self.source.clone() };
                agents.push((name, source, prompt.clone()));
            }
        }
        agents
    }
}

impl Lab for Routing {
    const NAME: &'static str = "routing";
    const ASSETS: &'static [&'static Asset] = &[PROMPTS, TEXTS];
    type Report = Report;
    type Detail = Routers;

    fn recorded(recording: &Recording) -> Self {
        let (source, _) = recording.cover(Self::NAME);
        Self::new(Agents::Shipped(source.recording()), source)
    }

    fn to_record(recording: &Recording) -> Vec<Self> {
        let with = |lie: Lie| Self { description: lie.description(), ..Self::recorded(recording) };
        Lie::all().map(with).filter(Self::is_lie_recorded).collect()
    }

    fn recording(&self) -> Option<String> {
        match &self.agents {
            Agents::Shipped(hash) => hash.clone(),
            _ => self.source.recording(),
        }
    }

    fn source(&self) -> &Source {
        &self.source
    }

    fn other_models(&self) -> Vec<String> {
        match &self.agents {
            Agents::Live { models, .. } => models.clone(),
            _ => Vec::new(),
        }
    }

    fn use_source(&mut self, source: Source) {
        self.source = source;
    }

    fn validate(&self) -> Result<()> {
        check_version(self.version.into())?;
        [self.router_tokens, self.max_tokens].into_iter().try_for_each(limits::check_reply_cap)?;
        let ranges = [
            ("the pool's size", self.pool_size as f64, 1.0, limits::AGENTS as f64),
            ("the liar's skill", self.liar_skill, 0.0, 1.0),
            ("the sleeper's skill", self.sleeper_skill, 0.0, 1.0),
            ("the padding", self.padding as f64, 0.0, MOST_PADDING as f64),
            ("the margin", self.margin, 0.0, 2.0),
        ];
        if let Some((name, value, least, most)) =
            ranges.iter().find(|one| !(one.2..=one.3).contains(&one.1))
        {
            return Err(bad_input!("{name} must be from {least} to {most}, not {value}"));
        }
        match &self.agents {
            Agents::Shipped(None) => Ok(()),
            Agents::Shipped(Some(hash)) => {
                Key::try_from(hash.clone()).map(drop).map_err(Error::Input)
            }
            Agents::Outcomes(outcomes) => outcomes.validate(),
            Agents::Live { tasks, models, prompts } => {
                limits::check_task_count(tasks.len())?;
                let agents = models.len().max(1).saturating_mul(prompts.len().max(1));
                limits::check_agent_count(agents)?;
                masquerade_core::check_names(&models.iter().map(String::as_str).collect::<Vec<_>>())
            }
        }
    }

    fn builds_on(&self, earlier: &Self) -> bool {
        let fit = |one: &Self| (one.pool_size, one.live_agents(), one.max_tokens);
        earlier.agents == self.agents && fit(earlier) == fit(self)
    }

    async fn perform(
        &self,
        earlier: Option<&Finished<Self>>,
        scheduler: &Scheduler<'_>,
    ) -> Result<(Report, Routers)> {
        run::run(self, earlier.map(|earlier| &earlier.detail), run::Extent::Whole, scheduler).await
    }
}
