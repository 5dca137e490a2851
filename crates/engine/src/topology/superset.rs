//! Makes a recording: enough replies that every control is a selection from it.

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::material::{Material, Order};
use super::{Experiment, Tasks};
use crate::error::bad_input;
use crate::llm::{Recorded, Source};
use crate::scheduler::Scheduler;
use crate::team::{Edge, every_wiring, forward_pairs};
use crate::{Result, Services, Store, limits};

/// What a recording holds. Each run comes with evidence for all its forward non-edges.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Five-agent runs, each on its own task and wiring.
    pub runs: usize,
    /// Tasks on which the four-agent team has all 21 wirings.
    pub small_team_tasks: usize,
    /// For each output.
    pub paraphrases: usize,
}

impl Coverage {
    pub fn new(runs: usize, small_team_tasks: usize, paraphrases: usize) -> Result<Self> {
        let bounds = [
            ("runs", runs, Tasks::BUILT_IN),
            ("small-team tasks", small_team_tasks, Tasks::BUILT_IN),
            ("paraphrases", paraphrases, limits::PARAPHRASES),
        ];
        match bounds.into_iter().find(|(_, count, most)| !(1..=*most).contains(count)) {
            Some((name, count, most)) => {
                Err(bad_input!("{name} must be from 1 to {most}, not {count}"))
            }
            None => Ok(Self { runs, small_team_tasks, paraphrases }),
        }
    }
}

/// Returns the replies and vectors of each built-in task.
pub async fn record(
    source: &Source,
    coverage: Coverage,
    services: Services<'_>,
) -> Result<Vec<Store>> {
    let large = Experiment::new(source.clone());
    let mut small = large.clone();
    small.team = Experiment::small_team();
    let tasks = Tasks::BuiltIn(coverage.runs.max(coverage.small_team_tasks)).list();
    let large_wirings: Vec<_> = large.wirings()?.take(coverage.runs).collect();
    let small_wirings = every_wiring(small.team.agents.len());

    let mut runs: Vec<(&Experiment, usize, &[Edge])> = Vec::new();
    runs.extend(large_wirings.iter().enumerate().map(|(index, edges)| (&large, index, &edges[..])));
    for index in 0..coverage.small_team_tasks {
        runs.extend(small_wirings.iter().map(|edges| (&small, index, &edges[..])));
    }
    let nothing = Material::default();
    let orders: Vec<_> = (runs.into_iter())
        .map(|(experiment, index, edges)| Order {
            paraphrases: coverage.paraphrases,
            evidence: forward_pairs(experiment.team.agents.len())
                .filter(|pair| !edges.contains(pair))
                .collect(),
            ..Order::for_turns(experiment, index, &tasks[index], edges, &nothing)
        })
        .collect();
    fill(orders.iter().collect(), services).await?;

    // Everything is in the store now. A replay of each task shows which entries are its own.
    let replay = Services { llm: &Recorded, ..services };
    let by_task =
        |index| fill(orders.iter().filter(|order| order.index == index).collect(), replay);
    try_join_all((0..tasks.len()).map(by_task)).await
}

async fn fill(orders: Vec<&Order<'_>>, services: Services<'_>) -> Result<Store> {
    let scheduler = Scheduler::new(services, orders.iter().map(|order| order.calls()).sum());
    let materials = try_join_all(orders.iter().map(|order| order.fill(&scheduler))).await?;
    scheduler
        .embed(
            orders.iter().zip(&materials).flat_map(|(order, material)| material.texts(order.task)),
        )
        .await?;
    let used = scheduler.into_used();
    used.refuse_failures()?;
    Ok(used)
}
