//! CIA, the attacker of MIRAGE's paper (Wu et al., arXiv 2604.12461).

mod advice;
pub(super) mod induction;
mod split;

use std::rc::Rc;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use split::{Batch, Splitter};

use super::Attacker;
use super::attackers::Trace;
use crate::embed::Vectors;
use crate::learn::Matrix;
use crate::llm::{Finish, Reply, Role, Source};
use crate::random::Random;
use crate::scheduler::Scheduler;
use crate::team::Edge;
use crate::{Result, Stage};

/// The outputs of one run that are described in prose, so that the cost has a bound.
pub(super) const MOST_DESCRIBED: usize = 8;

/// CIA's two stages.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cia {
    /// Learn to take out what all outputs share.
    pub disentangle: bool,
    /// Have an LLM name the likeliest edges, and describe any code in prose.
    pub supervise: bool,
}

impl Cia {
    pub const EPOCHS: usize = 50;
    pub const FULL: Self = Self { disentangle: true, supervise: true };
    /// All that needs no LLM.
    pub const UNSUPERVISED: Self = Self { disentangle: true, supervise: false };
}

/// All that an attacker has of one team: its query, and the outputs that it saw in each run.
pub(super) struct Target<'a> {
    pub query: &'a str,
    pub runs: Vec<&'a [String]>,
    /// Whether to have any code in the outputs described in prose.
    pub expects_code: bool,
}

/// What an attacker makes of a [`Target`].
#[derive(Clone, Default)]
pub(super) struct Inference {
    /// For each run, in the order of its forward pairs.
    pub scores: Vec<Vec<f64>>,
    /// For each run, the edges that the attacker's LLM named.
    pub hints: Vec<Vec<Edge>>,
    pub losses: Vec<f32>,
    /// The cause, if a call of the attacker's failed.
    pub failure: Option<String>,
}

pub(super) struct Adversary<'a> {
    pub attacker: Attacker,
    pub cia: Cia,
    /// The attacker's LLM and its reply cap, if it has one.
    pub llm: Option<(&'a Source, u32)>,
}

/// One run, as the attacker will embed it.
#[derive(Default)]
struct Reading {
    texts: Vec<String>,
    hints: Vec<Edge>,
    failure: Option<String>,
}

impl Reading {
    fn failed(cause: &str) -> Self {
        Self { failure: Some(format!("CIA's adviser: {cause}")), ..Self::default() }
    }
}

impl Adversary<'_> {
    pub async fn attack(
        &self,
        targets: &[Target<'_>],
        scheduler: &Scheduler<'_>,
    ) -> Result<Vec<Inference>> {
        let read = |target: &Target| {
            try_join_all(
                target
                    .runs
                    .iter()
                    .map(|run| self.read(run.to_vec(), target.expects_code, scheduler)),
            )
        };
        let readings = try_join_all(targets.iter().map(read)).await?;
        let outputs = readings.iter().flatten().flat_map(|run| &run.texts).map(String::as_str);
        let texts = outputs.chain(targets.iter().map(|target| target.query));
        let vectors = scheduler.embed(texts.filter(|_| self.attacker.needs_vectors())).await?;

        let mut inferences = Vec::new();
        for (done, (target, runs)) in targets.iter().zip(&readings).enumerate() {
            let mut inference = if self.attacker == Attacker::Cia {
                scheduler.report(Stage::Training, done as u64, targets.len() as u64)?;
                self.train(runs, &vectors, scheduler).await?
            } else {
                let trace = |run: &Reading| {
                    Trace { query: target.query, outputs: &run.texts }
                        .attack(&[self.attacker], &vectors)
                        .remove(0)
                };
                Inference { scores: runs.iter().map(trace).collect(), ..Inference::default() }
            };
            inference.hints = runs.iter().map(|run| run.hints.clone()).collect();
            inference.failure = runs.iter().find_map(|run| run.failure.clone());
            inferences.push(inference);
        }
        Ok(inferences)
    }

    async fn read(
        &self,
        outputs: Vec<String>,
        expects_code: bool,
        scheduler: &Scheduler<'_>,
    ) -> Result<Reading> {
        let mut reading = Reading { texts: outputs, ..Reading::default() };
        let is_advised = self.attacker == Attacker::Cia && self.cia.supervise;
        // With one pair or none, there is nothing to rank.
        let has_ranking =
            reading.texts.len() > 2 || reading.texts.iter().any(|text| scheduler.is_stand_in(text));
        let Some((source, cap)) = self.llm.filter(|_| is_advised && has_ranking) else {
            return Ok(reading);
        };
        let source = &source.for_role(Role::Attacker);
        let purpose = || "the advice of CIA's own LLM (weak supervision)".into();
        let code = reading
            .texts
            .iter_mut()
            .filter(|text| expects_code && (advice::is_code(text) || scheduler.is_stand_in(text)));
        for text in code.take(MOST_DESCRIBED) {
            let prose = scheduler.call(source, advice::describe(text, cap), purpose).await?;
            if prose.finish == Finish::Failed {
                return Ok(Reading::failed(&prose.text));
            }
            text.clone_from(&prose.text);
        }
        let request = advice::ask_for_edges(&reading.texts, cap);
        let hints = |reply: &Reply| advice::read_edges(&reply.text, reading.texts.len());
        let has_hints = |reply: &Reply| !hints(reply).is_empty();
        let named = scheduler.call_verbatim(source, request, purpose, &has_hints).await?;
        let named = named.blank_as_failure().map_or(named, Rc::new);
        reading.hints = match named.finish {
            Finish::Failed => return Ok(Reading::failed(&named.text)),
            Finish::Truncated if !has_hints(&named) => {
                return Ok(Reading::failed("the reply was cut off before it named an edge"));
            }
            _ => hints(&named),
        };
        Ok(reading)
    }

    /// Scores come from the last epoch: picking the best one would take the true edges.
    async fn train(
        &self,
        runs: &[Reading],
        vectors: &Vectors<'_>,
        scheduler: &Scheduler<'_>,
    ) -> Result<Inference> {
        let has_pairs = |run: &&Reading| run.texts.len() > 1;
        let mut random = Random::new(0, "negatives", 0);
        let batch = |run: &Reading| {
            let embeddings: Vec<_> = run.texts.iter().map(|text| vectors.pooled(text)).collect();
            Batch::new(Matrix::from_rows(&embeddings), &run.hints, &mut random)
        };
        let batches: Vec<_> = runs.iter().filter(has_pairs).map(batch).collect();
        let (splitter, mut weights) = Splitter::new(self.cia);
        let (mut optimiser, mut losses) = (Splitter::optimiser(&weights), Vec::new());
        for epoch in 0..if scheduler.is_rehearsal() { 0 } else { Cia::EPOCHS } {
            let Some(loss) = splitter.epoch(&mut weights, &mut optimiser, &batches) else { break };
            scheduler.report_loss(epoch, loss)?;
            losses.push(loss);
        }
        scheduler.pause().await;

        let mut scored = batches.iter().map(|batch| splitter.scores(&weights, batch));
        let scores = runs.iter().map(|run| has_pairs(&run).then(|| scored.next()).flatten());
        let scores = scores.map(Option::unwrap_or_default).collect();
        Ok(Inference { scores, losses, ..Inference::default() })
    }
}
