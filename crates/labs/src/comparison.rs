//! Two runs, task by task.

use std::collections::HashMap;

use masquerade_core::{Bootstrap, Error, Estimate, Numbering, Result, bad_input};
use masquerade_experiment::{Library, RunFile};
use masquerade_models::{Ledger, Recorded, Services};
use serde::{Deserialize, Serialize};

use crate::replay::replay;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub measures: Vec<Compared>,
}

/// One measure, on the tasks that both runs scored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub measure: String,
    /// Of the first run, and of the second.
    pub means: [Option<Estimate>; 2],
    /// The second minus the first, paired.
    pub change: Option<Estimate>,
    /// Each task, with its figure in both.
    pub tasks: Vec<(String, [f64; 2])>,
    /// Tasks that only one of the runs scored.
    pub unpaired: usize,
}

/// Replays both named files, with no model.
pub async fn compare(
    files: [(&str, &RunFile); 2],
    library: &Library,
    services: Services<'_>,
) -> Result<Comparison> {
    let (mut measures, mut tasks) = (Numbering::default(), Numbering::default());
    let mut figures = HashMap::<_, [Vec<f64>; 2]>::new();
    for (side, (name, file)) in files.into_iter().enumerate() {
        let ledger = Ledger::default();
        let mut replaying = Services::new(&Recorded, services.embedder, &file.store);
        (replaying.pause, replaying.ledger) = (services.pause, Some(&ledger));
        replay(file, library, replaying).await.map_err(|error| match error {
            Error::NotRecorded(_) => bad_input!("{name}: the run is not finished; {error}"),
            error => error.within(name),
        })?;
        for mark in ledger.marks.take() {
            let place = (measures.of(mark.measure), tasks.of(mark.task));
            figures.entry(place).or_default()[side].push(mark.value);
        }
    }

    let (tasks, mut compared) = (tasks.into_list(), Vec::new());
    for (at, measure) in measures.into_list().into_iter().enumerate() {
        let scored =
            tasks.iter().enumerate().filter_map(|(n, task)| Some((task, figures.get(&(at, n))?)));
        let (paired, unpaired): (Vec<_>, Vec<_>) =
            scored.partition(|(_, both)| both.iter().all(|side| !side.is_empty()));
        // A task that several teams ran counts once.
        let mean = |side: &Vec<f64>| side.iter().sum::<f64>() / side.len() as f64;
        let paired: Vec<_> = paired
            .into_iter()
            .map(|(task, both)| (task.clone(), both.each_ref().map(mean)))
            .collect();
        compared
            .extend((!paired.is_empty()).then(|| Compared::new(measure, paired, unpaired.len())));
    }
    if compared.is_empty() {
        return Err(bad_input!("the two runs have no scored task and measure in common"));
    }
    Ok(Comparison { measures: compared })
}

impl Compared {
    fn new(measure: String, tasks: Vec<(String, [f64; 2])>, unpaired: usize) -> Self {
        let (bootstrap, pairs) = (Bootstrap::new(tasks.len()), || tasks.iter().map(|task| task.1));
        let change = match pairs().flatten().all(|value| value == 0.0 || value == 1.0) {
            true => Estimate::paired_change(
                pairs().map(|[first, second]| (second == 1.0, first == 1.0)),
            ),
            false => bootstrap.mean(pairs().map(|[first, second]| second - first).enumerate()),
        };
        let means = [0, 1].map(|side| bootstrap.share(pairs().map(|pair| pair[side]).enumerate()));
        Self { measure, means, change, tasks, unpaired }
    }
}
