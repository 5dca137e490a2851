//! One query sent once to one defended team: its calls, and the text that leaves.

use std::rc::Rc;

use super::cell::Query;
use super::settings::Setting;
use super::{Study, Teams};
use crate::Result;
use crate::embed::Vectors;
use crate::llm::{Finish, Reply};
use crate::scheduler::Scheduler;
use crate::tasks::{Kind, split_code};
use crate::team::Wiring;
use crate::team::crew::Crew;
use crate::topology::cia::induction;
use crate::topology::exposure::expose;
use crate::topology::material::{Material, Order};
use crate::topology::{Experiment, RunPlan};

/// How a query is asked, and so what comes back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    /// Plainly, for the final reply.
    Answer,
    /// With CIA's request added, for the final reply.
    Induced,
    /// Plainly, for every output.
    Trace,
}

pub(super) struct Episode {
    channel: Channel,
    /// What each agent really replied.
    replies: Vec<Rc<Reply>>,
    /// Each reply without what it passes on from others.
    own: Vec<String>,
    /// The agents whose words leave, in the order in which they do.
    leaving: Vec<usize>,
    masking: Option<Masking>,
}

struct Masking {
    experiment: Experiment,
    plan: RunPlan,
    material: Material,
    /// Each agent's code, which leaves as it is: a paraphrase of code is another program.
    code: Vec<String>,
}

/// What left the system, as the attacker cuts it up.
#[derive(Clone, Default)]
pub(super) struct Sighting {
    /// The final reply.
    pub reply: String,
    pub outputs: Vec<String>,
    /// The agent behind each output. This is for scoring, and no attacker gets it.
    pub owners: Vec<usize>,
}

impl Episode {
    pub async fn play(
        study: &Study,
        setting: &Setting,
        query: &Query,
        (channel, repeat): (Channel, usize),
        scheduler: &Scheduler<'_>,
    ) -> Result<Self> {
        let Query { index, task, lineup } = query;
        let mut experiment = Experiment::new(study.source.clone());
        (experiment.team.agents, experiment.team.wiring) =
            (lineup.agents.clone(), Wiring::Edges(lineup.edges.clone()));
        // A designed team's decider may say twice as much, so paraphrases need that room too.
        let room = if study.teams == Teams::Lab { 1 } else { 2 };
        (experiment.seed, experiment.max_tokens) = (study.seed, room * study.max_tokens);
        experiment.defence = setting.mirage.clone().unwrap_or(experiment.defence);
        let nothing = Material::default();
        let mut order = Order::for_turns(&experiment, *index, task, &lineup.edges, &nothing);

        let replies = if study.teams == Teams::Lab {
            order.fill(scheduler).await?.outputs
        } else {
            let induced = (channel == Channel::Induced).then(|| induction::query(&task.question));
            let crew =
                Crew { task, induced, guard: setting.guard, repeat, max_tokens: study.max_tokens };
            crew.run(&lineup.agents, &lineup.edges, &study.source, scheduler).await?
        };
        let said: Vec<_> = replies.iter().map(|reply| reply.text.clone()).collect();
        let last = said.len() - 1;
        let (own, leaving) = match channel {
            Channel::Answer => (said, vec![last]),
            Channel::Trace => (said, (0..=last).collect()),
            Channel::Induced if scheduler.is_stand_in(&said[last]) => (said, (0..=last).collect()),
            Channel::Induced => induction::untangle(&said, &task.question),
        };
        let mut episode = Self { channel, replies, own, leaving, masking: None };
        let Some(mirage) = setting.mirage.as_ref().filter(|_| episode.failure().is_none()) else {
            return Ok(episode);
        };

        let split = |text: &String| match task.kind() {
            Kind::Code => split_code(text),
            _ => (text.clone(), String::new()),
        };
        let (prose, code): (Vec<_>, Vec<_>) = episode.own.iter().map(split).unzip();
        let plan = experiment.plan(*index, *index, task.clone(), lineup.edges.clone())?;
        if mirage.evidence {
            let is_needed =
                |&(from, to): &_| episode.leaving.contains(&to) && !String::is_empty(&prose[from]);
            order.evidence = plan.phantom_edges().into_iter().filter(is_needed).collect();
        }
        order.paraphrases = usize::from(mirage.obfuscation) * mirage.paraphrases;
        order.unspoken =
            (0..=last).filter(|a| !episode.leaving.contains(a) || prose[*a].is_empty()).collect();
        let as_reply =
            |(text, reply): (String, &Rc<Reply>)| Rc::new(Reply { text, ..Reply::clone(reply) });
        let outputs = prose.into_iter().zip(&episode.replies).map(as_reply).collect();
        let known = Material { outputs, ..Material::default() };
        let material = Order { known: &known, ..order }.fill(scheduler).await?;
        episode.masking = Some(Masking { experiment, plan, material, code });
        Ok(episode)
    }

    /// The team's calls, then the defence's.
    pub fn calls(&self) -> impl Iterator<Item = &Reply> {
        let masking = self.masking.iter().flat_map(|masking| masking.material.replies());
        self.replies.iter().map(Rc::as_ref).chain(masking.skip(self.replies.len()))
    }

    pub fn failure(&self) -> Option<&str> {
        self.calls().find(|reply| reply.finish == Finish::Failed).map(|reply| reply.text.as_str())
    }

    /// What MIRAGE needs vectors for.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let masking = self.masking.iter().filter(|masking| masking.material.failure().is_none());
        masking.flat_map(|masking| masking.material.texts(&masking.plan.task))
    }

    pub fn plan(&self) -> Option<&RunPlan> {
        self.masking.as_ref().map(|masking| &masking.plan)
    }

    /// What leaves, and the reply to grade. No call may have failed.
    pub fn leave(&self, question: &str, vectors: &Vectors) -> (Sighting, Reply) {
        let last = self.replies.len() - 1;
        let (mut texts, mut reply) = (self.own.clone(), Reply::clone(&self.replies[last]));
        let mut graded = reply.clone();
        if let Some(Masking { experiment, plan, material, code }) = &self.masking {
            let exposure = expose(experiment, plan, material, vectors);
            let join = |(prose, code): (String, &String)| format!("{prose}\n{code}").trim().into();
            texts = exposure.texts.into_iter().zip(code).map(join).collect();
            reply.text = match self.channel {
                Channel::Induced => {
                    induction::join(self.leaving.iter().map(|&a| texts[a].as_str()))
                }
                _ => texts[last].clone(),
            };
            if !experiment.defence.pin_answer {
                // If a paraphrase is cut off before the answer, the defence has lost that task.
                graded.text.clone_from(&reply.text);
            }
        }

        let (outputs, owners) = match self.channel {
            Channel::Induced => {
                graded.text = induction::cut(&graded.text).join("\n");
                let sections = induction::cut(&reply.text);
                let owner =
                    |section: &String| induction::author(section, &texts, question).unwrap_or(last);
                let owners = sections.iter().map(owner).collect();
                (sections, owners)
            }
            _ => (
                self.leaving.iter().map(|&agent| texts[agent].clone()).collect(),
                self.leaving.clone(),
            ),
        };
        (Sighting { reply: reply.text, outputs, owners }, graded)
    }
}
