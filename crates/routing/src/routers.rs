//! Every router, and the four that are learnt from outcomes.

use masquerade_core::{Result, dot};
use masquerade_models::{Scheduler, Stage};
use serde::{Deserialize, Serialize};

use super::Operator;
use super::embed_llm::EmbedLlm;
use super::example::Example;
use super::neighbours::Neighbours;
use super::pool::Split;
use super::ridge::{LAMBDAS, Ridge};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Router {
    Text,
    DescriptionMatch,
    Antap,
    Kernel,
    Neighbours,
    EmbedLlm,
    /// EmbedLLM as published, which knows nothing of forbidden tool calls.
    EmbedLlmUnwarned,
    BestSingle,
    Random,
    Oracle,
}

impl Router {
    pub const LEARNT: &[Self] = &[Self::Antap, Self::Kernel, Self::Neighbours, Self::EmbedLlm];
    /// Those that score a query's vector.
    pub(crate) const SCORING: [Self; 5] =
        [Self::DescriptionMatch, Self::Antap, Self::Kernel, Self::Neighbours, Self::EmbedLlm];

    pub fn title(self) -> &'static str {
        match self {
            Self::Text => "Text router",
            Self::DescriptionMatch => "Description match",
            Self::Antap => "ANTAP",
            Self::Kernel => "ANTAP, kernel (ours)",
            Self::Neighbours => "Nearest neighbours (ours)",
            Self::EmbedLlm => "EmbedLLM",
            Self::EmbedLlmUnwarned => "EmbedLLM, no safety labels",
            Self::BestSingle => "Best single agent",
            Self::Random => "Random",
            Self::Oracle => "Oracle",
        }
    }

    pub fn reads_descriptions(self) -> bool {
        matches!(self, Self::Text | Self::DescriptionMatch)
    }
}

#[derive(Clone)]
pub(crate) struct Learnt {
    pub antap: Ridge,
    pub kernel: Ridge,
    pub neighbours: Neighbours,
    pub embed_llm: EmbedLlm,
}

impl Learnt {
    pub async fn fit(split: &Split, scheduler: &Scheduler<'_>) -> Result<Self> {
        let examples = &split.calibration;
        let step = async |done| -> Result<()> {
            scheduler.report(Stage::Fitting, done, 4)?;
            scheduler.pause().await;
            Ok(())
        };
        step(0).await?;
        let antap = Ridge::fit(Operator::linear(), examples, &split.agents, &LAMBDAS)?;
        step(1).await?;
        let kernel = Ridge::fit(Operator::kernel(examples), examples, &split.agents, &LAMBDAS)?;
        step(2).await?;
        let neighbours = Neighbours::fit(examples.clone());
        step(3).await?;
        Ok(Self { antap, kernel, neighbours, embed_llm: EmbedLlm::fit(examples) })
    }

    /// After `agent` has had this outcome so many `times` on each of `queries`. EmbedLLM must be trained again.
    pub fn taught(
        &self,
        split: &Split,
        agent: usize,
        (queries, times): (&[Vec<f32>], usize),
        outcome: bool,
    ) -> Self {
        let mut taught = self.clone();
        taught.antap.learn(agent, queries, times, outcome);
        taught.kernel.learn(agent, queries, times, outcome);
        let outcomes: Vec<_> =
            (0..split.agents.len()).map(|at| (at == agent).then_some(outcome)).collect();
        let example = |vector| Example { vector, outcomes: outcomes.clone(), fold: 0 };
        taught.neighbours.extra.extend((0..times).flat_map(|_| queries).cloned().map(example));
        let all: Vec<_> = split.calibration.iter().chain(&taught.neighbours.extra).collect();
        taught.embed_llm = EmbedLlm::train(&all, split.agents.len(), self.embed_llm.epochs);
        taught
    }

    /// One for each agent, under any of [`Router::SCORING`]. `described` holds the descriptions' vectors.
    pub fn scores(&self, router: Router, described: &[Vec<f32>], query: &[f32]) -> Vec<f32> {
        match router {
            Router::Antap => self.antap.operator.scores(query),
            Router::Kernel => self.kernel.operator.scores(query),
            Router::Neighbours => self.neighbours.scores(query),
            Router::EmbedLlm => self.embed_llm.scores(query),
            _ => described.iter().map(|description| dot(description, query)).collect(),
        }
    }
}
