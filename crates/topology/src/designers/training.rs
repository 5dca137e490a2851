//! Trains a designer on the outcomes of real team runs.

use std::cell::Cell;

use futures::future::try_join_all;
use masquerade_core::{Asset, Kind, Kit, Random, Result, Task, asset, bad_input, limits};
use masquerade_models::{Scheduler, Services, Source, grade};
use serde::{Deserialize, Serialize};

use super::{Designer, Lineup, Pool, Trial, Weights, briefs};
use crate::targets::{Case, Channel, Designed, Query, Target};
use crate::tools::Tools;

const PRACTICE: &Asset = &asset!("practice.jsonl");
const MOST_RUNS: usize = 100_000;
const FEWEST_RUNS: usize = 8;
/// Teams can only be ranked against others on the same task.
const RUNS_A_TASK: usize = 4;
const FEWEST_TASKS: usize = 12;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub designer: Designer,
    pub tasks: Vec<Task>,
    /// Team runs to learn from.
    pub runs: usize,
    pub seed: u64,
    pub source: Source,
    pub max_tokens: u32,
}

impl Training {
    pub const RUNS: usize = 40;
    pub const MAX_TOKENS: u32 = Designed::MAX_TOKENS;

    /// On the practice tasks, which were model-written for this project and are in no benchmark.
    pub fn new(designer: Designer, source: Source) -> Self {
        let tasks =
            Kit::TODAY.lines(PRACTICE, PRACTICE.text.lines().count()).expect("an asset is valid");
        Self { designer, tasks, runs: Self::RUNS, seed: 1, source, max_tokens: Self::MAX_TOKENS }
    }

    /// An upper bound on the calls to a model.
    pub fn most_calls(&self) -> u64 {
        let sizes = self.tasks.iter().map(|task| self.designer.most_agents(Pool::for_task(task)));
        (self.runs as u64).saturating_mul(sizes.max().unwrap_or_default() as u64)
    }

    fn validate(&self, services: Services) -> Result<()> {
        limits::check_task_count(self.tasks.len())?;
        limits::check_reply_cap(self.max_tokens)?;
        if !(FEWEST_RUNS..=MOST_RUNS).contains(&self.runs) {
            return Err(bad_input!(
                "runs must be from {FEWEST_RUNS} to 100,000, not {}",
                self.runs
            ));
        }
        if services.python.is_none() && self.tasks.iter().any(|task| task.kind() == Kind::Code) {
            return Err(bad_input!("training on code tasks needs leave to run the model's code"));
        }
        Ok(())
    }
}

pub async fn train(training: &Training, services: Services<'_>) -> Result<Weights> {
    training.validate(services)?;
    let Training { designer, runs, seed, ref source, max_tokens, .. } = *training;
    // Shuffled, as a short training would otherwise see only the start of a sorted file.
    let count = (runs / RUNS_A_TASK).max(FEWEST_TASKS).min(training.tasks.len());
    let tasks = Random::new(seed, "training tasks", 0).choose(&training.tasks, count);
    let scheduler = &Scheduler::new(services);
    let queries: Vec<_> = tasks.iter().map(|t| (Pool::for_task(t), t.question.as_str())).collect();
    let briefs = briefs(&queries, scheduler).await?;

    let tools = &Tools::new(scheduler, source)?;
    let tally = Cell::new([0, 0]);
    let attempt = async |(task, design): &Trial| {
        let Lineup { agents, edges } = design.lineup(&briefs[*task].agents);
        let case = Case::new(*task, tasks[*task].clone(), agents, edges, 0);
        let query = Query::new(&case.task, Channel::Answer, 0, tools);
        let response = Designed { max_tokens }.respond(&case, &query, tools).await?;
        let is_correct = grade(&case.task, response.last(), scheduler).await?;
        if let Some(is_correct) = is_correct {
            tally.update(|[graded, solved]| [graded + 1, solved + usize::from(is_correct)]);
        }
        Ok(is_correct.map(f32::from))
    };
    let reward = async |trials: &[Trial]| try_join_all(trials.iter().map(&attempt)).await;
    let matrices = designer.learn(&briefs, runs, seed, &reward).await?;
    scheduler.require_answers()?;
    match tally.get() {
        [graded, 0] if !scheduler.is_rehearsal() => Err(bad_input!(
            "no training run solved its task, so there is nothing to learn from; {} of {runs} \
             failed or were cut off",
            runs - graded
        )),
        tally => Ok(Weights::new(designer, &matrices, source.model(), tally)),
    }
}
