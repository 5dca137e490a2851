//! AGP: the scorer with a keep-mask on roles, trained on each task's best sub-teams.

use masquerade_core::{AdamW, Matrix, Random, Result, Tape, Var};

use super::scorer::{Scorer, toss};
use super::{Brief, Design, Reward, Trial, solved};

const RATE: f32 = 0.005;
const STEPS: usize = 20;
const BEST_A_TASK: usize = 2;
const KEEP_PENALTY: f32 = 0.05;

pub(super) fn sample(weights: &[Matrix], brief: &Brief, random: &mut Random) -> Design {
    let tape = Tape::default();
    let scores = Scorer::new(0).0.score(&tape.variables(weights), brief);
    let (keep, chances) = (scores.keep.value(), scores.edges.sigmoid().value());
    let mut roles: Vec<_> = (0..brief.roles.rows).collect();
    roles.sort_by(|&left, &right| keep.at(right, 0).total_cmp(&keep.at(left, 0)));
    roles.truncate(brief.pool.kept());
    roles.sort_unstable();
    toss(roles, |from, to| chances.at(from, to), random)
}

pub(super) async fn train(
    weights: &mut [Matrix],
    briefs: &[Brief],
    runs: usize,
    random: &mut Random,
    reward: &impl Reward,
) -> Result<()> {
    let sub_team = |run: usize| {
        let (task, brief) = (run % briefs.len(), &briefs[run % briefs.len()]);
        let mut roles = random.choose(&Vec::from_iter(0..brief.roles.rows), brief.pool.kept());
        roles.sort_unstable();
        (task, toss(roles, |_, _| 0.5, random))
    };
    let mut solved = solved((0..runs).map(sub_team).collect(), reward).await?;
    solved.sort_by_key(|(task, design)| (*task, design.edges.len()));
    let by_task = solved.chunk_by(|left, right| left.0 == right.0);
    let best: Vec<_> = by_task.flat_map(|trials| trials.iter().take(BEST_A_TASK)).collect();

    let mut optimiser = AdamW::new(RATE, weights);
    for _ in (0..STEPS).filter(|_| !best.is_empty()) {
        optimiser.step(weights, |weights| loss(weights, briefs, &best));
    }
    Ok(())
}

pub(super) fn loss<'t>(weights: &[Var<'t>], briefs: &[Brief], best: &[&Trial]) -> Var<'t> {
    let scorer = Scorer::new(0).0;
    let term = |(task, Design { roles, edges }): &&Trial| {
        let (scores, pool) = (scorer.score(weights, &briefs[*task]), briefs[*task].roles.rows);
        let is_edge = |pair| edges.iter().any(|&(from, to)| (roles[from], roles[to]) == pair);
        let wanted = Matrix::from_fn(pool, pool, |from, to| is_edge((from, to)).into());
        let error = scores.edges.sigmoid() - scores.edges.constant(wanted);
        let share = 2.0 / (roles.len() * (roles.len() - 1)) as f32;
        let is_pair = |from, to| from < to && roles.contains(&from) && roles.contains(&to);
        let mask_error = scores.keep.cross_entropy(|role, _| roles.contains(&role).into());
        (error * error).weighted_sum(|from, to| share * f32::from(is_pair(from, to)))
            + (mask_error + scores.keep.sigmoid() * KEEP_PENALTY).row_mean()
    };
    Var::mean(best.iter().map(term))
}
