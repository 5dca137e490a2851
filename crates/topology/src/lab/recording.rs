//! Makes the lab's part of a recording: enough replies that every control is a selection from it.

use futures::future::try_join_all;
use masquerade_core::{Result, Wiring, bad_input, every_wiring, limits};
use masquerade_experiment::Coverage;
use masquerade_models::{Recorded, Scheduler, Services, Source, Store};

use super::experiment::Experiment;
use super::tasks::Tasks;
use crate::attackers::AttackerKind;
use crate::decoys::Ratio;
use crate::pipeline::evaluate;
use crate::targets::Case;

/// Returns the replies and vectors of each built-in task.
pub async fn record(
    source: &Source,
    coverage: Coverage,
    services: Services<'_>,
) -> Result<Vec<Store>> {
    let Coverage { runs, small_team_tasks, paraphrases } = coverage;
    let bounds = [
        ("runs", runs, Tasks::BUILT_IN),
        ("small-team tasks", small_team_tasks, Tasks::BUILT_IN),
        ("paraphrases", paraphrases, limits::PARAPHRASES),
    ];
    if let Some((name, count, most)) = bounds.iter().find(|one| !(1..=one.2).contains(&one.1)) {
        return Err(bad_input!("{name} must be from 1 to {most}, not {count}"));
    }
    let mut experiment = Experiment::new(source.clone());
    (experiment.tasks, experiment.attackers) = (Tasks::BuiltIn(runs), vec![AttackerKind::Cosine]);
    // The most different decoy has every non-edge, and so needs all the evidence that any can.
    (experiment.defence.rho0, experiment.defence.paraphrases) = (Ratio::new(1, 1), paraphrases);
    let mut cases = experiment.cases(services.kit)?;
    (experiment.team, experiment.tasks) =
        (Experiment::small_team(), Tasks::BuiltIn(small_team_tasks));
    for edges in every_wiring(experiment.team.agents.len()) {
        experiment.team.wiring = Wiring::Edges(edges);
        cases.extend(experiment.cases(services.kit)?);
    }
    let fill = async |cases: Vec<Case>, services: Services<'_>| {
        let scheduler = Scheduler::new(services);
        evaluate((&experiment.target(), cases), &experiment.mix(), None, &scheduler).await?;
        scheduler.used.refuse_failures().map(|()| scheduler.used)
    };
    fill(cases.clone(), services).await?;
    // Everything is in the store now. A replay of each task shows which entries are its own.
    let of_task = |task| cases.iter().filter(|case| case.number == task).cloned().collect();
    let replay = |task| fill(of_task(task), Services { llm: &Recorded, ..services });
    try_join_all((0..runs.max(small_team_tasks)).map(replay)).await
}
