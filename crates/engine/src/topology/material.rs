//! The calls of one run: the team's own turns, then what the defence needs.

use std::rc::Rc;

use futures::future::{try_join, try_join_all};

use super::Experiment;
use crate::Result;
use crate::llm::{Finish, Reply, Role};
use crate::scheduler::Scheduler;
use crate::tasks::Task;
use crate::team::prompts::Prompts;
use crate::team::{Dag, Edge, turns};

/// One run's calls.
pub(super) struct Order<'a> {
    pub experiment: &'a Experiment,
    pub index: usize,
    pub task: &'a Task,
    pub edges: &'a [Edge],
    pub paraphrases: usize,
    pub evidence: Vec<Edge>,
    /// Agents with no words to expose, who need no paraphrases.
    pub unspoken: Vec<usize>,
    /// The same run under another defence, whose replies need not be looked up again.
    pub known: &'a Material,
}

#[derive(Clone, Default)]
pub(super) struct Material {
    /// The execution view: each agent's genuine output.
    pub outputs: Vec<Rc<Reply>>,
    pub paraphrases: Vec<Vec<Rc<Reply>>>,
    pub evidence: Vec<(Edge, Rc<Reply>)>,
}

impl<'a> Order<'a> {
    /// The team's turns, and nothing for a defence.
    pub fn for_turns(
        experiment: &'a Experiment,
        index: usize,
        task: &'a Task,
        edges: &'a [Edge],
        known: &'a Material,
    ) -> Self {
        Self {
            experiment,
            index,
            task,
            edges,
            known,
            paraphrases: 0,
            evidence: Vec::new(),
            unspoken: Vec::new(),
        }
    }

    pub fn calls(&self) -> u64 {
        (self.experiment.team.agents.len() * (1 + self.paraphrases) + self.evidence.len()) as u64
    }

    pub async fn fill(&self, scheduler: &Scheduler<'_>) -> Result<Material> {
        let Experiment { team, source, max_tokens, .. } = self.experiment;
        let prompts = &Prompts { task: self.task, style: team.style, max_tokens: *max_tokens };
        let (agents, number) = (&team.agents, self.index + 1);

        // The team's turns see nothing of the defence, which only ever reads their outputs.
        let turns = turns::one_pass(&Dag::new(agents.len(), self.edges)?);
        let outputs = turns::run(&turns, |turn, notes| {
            let agent = &agents[turn.agent];
            let request = prompts.turn(agent, notes, turn.agent + 1 == agents.len());
            scheduler
                .call(source, request, move || format!("what {} says on task {number}", agent.name))
        });
        let outputs =
            if self.known.outputs.is_empty() { outputs.await? } else { self.known.outputs.clone() };
        if outputs.iter().any(|output| output.finish == Finish::Failed) {
            return Ok(Material { outputs, ..Material::default() });
        }

        let writer = &source.for_role(Role::Paraphraser);
        let said = |agent: usize| (&agents[agent], outputs[agent].text.as_str());
        let paraphrase = async |index: usize, candidate: usize| {
            if let Some(known) =
                self.known.paraphrases.get(index).and_then(|known| known.get(candidate))
            {
                return Ok(known.clone());
            }
            let (agent, output) = said(index);
            let describe =
                || format!("paraphrase {} of {} on task {number}", candidate + 1, agent.name);
            scheduler.call(writer, prompts.paraphrase(agent, output, candidate), describe).await
        };
        let evidence = async |(from, to): Edge| {
            if let Some((_, known)) =
                self.known.evidence.iter().find(|(edge, _)| *edge == (from, to))
            {
                return Ok(known.clone());
            }
            let describe = || {
                format!("evidence for {} → {} on task {number}", agents[from].name, agents[to].name)
            };
            scheduler.call(writer, prompts.evidence(said(from), said(to)), describe).await
        };
        let paraphrases = (0..agents.len()).map(|agent| {
            let wanted = if self.unspoken.contains(&agent) { 0 } else { self.paraphrases };
            try_join_all((0..wanted).map(|candidate| paraphrase(agent, candidate)))
        });
        let evidence = self.evidence.iter().map(|&edge| evidence(edge));
        let (paraphrases, evidence) =
            try_join(try_join_all(paraphrases), try_join_all(evidence)).await?;
        Ok(Material {
            outputs,
            paraphrases,
            evidence: self.evidence.iter().copied().zip(evidence).collect(),
        })
    }
}

impl Material {
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        let evidence = self.evidence.iter().map(|(_, reply)| reply);
        self.outputs.iter().chain(self.paraphrases.iter().flatten()).chain(evidence).map(Rc::as_ref)
    }

    /// The cause of the first failed call. Such a run is left out, never scored as wrong or safe.
    pub fn failure(&self) -> Option<&str> {
        self.replies().find(|reply| reply.finish == Finish::Failed).map(|reply| reply.text.as_str())
    }

    /// Everything that may need a vector.
    pub fn texts<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a str> {
        let said = self.replies().filter(|reply| reply.finish != Finish::Failed);
        said.map(|reply| reply.text.as_str()).chain([task.question.as_str()])
    }
}
