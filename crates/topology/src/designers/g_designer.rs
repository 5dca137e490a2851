//! G-Designer: fixed roles, and edges learnt by REINFORCE with a sparsity term.

use masquerade_core::{AdamW, Matrix, Random, Result, Tape, Var};

use super::scorer::{Scorer, toss};
use super::{Brief, Design, Reward, Trial};

const RATE: f32 = 0.005;
const SPARSITY: f32 = 0.1;
/// Each is the other's baseline.
const GRAPHS_A_TASK: usize = 2;
const RUNS_A_STEP: usize = 8;

pub(super) fn sample(weights: &[Matrix], brief: &Brief, random: &mut Random) -> Design {
    let tape = Tape::default();
    let chances = Scorer::new(0).0.score(&tape.variables(weights), brief).edges.sigmoid().value();
    toss((0..brief.pool.seats()).collect(), |from, to| chances.at(from, to), random)
}

pub(super) async fn train(
    weights: &mut [Matrix],
    briefs: &[Brief],
    runs: usize,
    random: &mut Random,
    reward: &impl Reward,
) -> Result<()> {
    let mut optimiser = AdamW::new(RATE, weights);
    let tasks: Vec<_> = (0..runs).map(|run| run / GRAPHS_A_TASK % briefs.len()).collect();
    for batch in tasks.chunks(RUNS_A_STEP) {
        let draw = |&task: &usize| (task, sample(weights, &briefs[task], random));
        let trials: Vec<_> = batch.iter().map(draw).collect();
        let advantages = advantages(&reward(&trials).await?);
        optimiser.step(weights, |weights| loss(weights, briefs, &trials, &advantages));
    }
    Ok(())
}

/// Each reward against the mean for its task. A run that was not graded teaches nothing.
fn advantages(rewards: &[Option<f32>]) -> Vec<f32> {
    let of_task = |rewards: &[Option<f32>]| -> Vec<f32> {
        let graded = rewards.iter().flatten();
        let mean = graded.clone().sum::<f32>() / graded.count() as f32;
        rewards.iter().map(|reward| reward.map_or(0.0, |reward| reward - mean)).collect()
    };
    rewards.chunks(GRAPHS_A_TASK).flat_map(of_task).collect()
}

pub(super) fn loss<'t>(
    weights: &[Var<'t>],
    briefs: &[Brief],
    trials: &[Trial],
    advantages: &[f32],
) -> Var<'t> {
    let scorer = Scorer::new(0).0;
    let term = |((task, design), &advantage): (&Trial, &f32)| {
        let (logits, seats) = (scorer.score(weights, &briefs[*task]).edges, design.roles.len());
        let is_pair = |from, to| f32::from(from < to && to < seats);
        let surprise = logits.cross_entropy(|from, to| design.edges.contains(&(from, to)).into());
        let density = logits.sigmoid().weighted_sum(is_pair) * (2.0 / (seats * (seats - 1)) as f32);
        surprise.weighted_sum(is_pair) * advantage + density * SPARSITY
    };
    Var::mean(trials.iter().zip(advantages).map(term))
}
