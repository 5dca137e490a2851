//! Two runs, task by task.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::contamination::Contamination;
use crate::error::bad_input;
use crate::formats::RunFile;
use crate::ledger::Ledger;
use crate::llm::Recorded;
use crate::numbering::Numbering;
use crate::routing::Routing;
use crate::stats::Bootstrap;
use crate::topology::frontier::Frontier;
use crate::topology::{self, study};
use crate::{Error, Estimate, Lab, Result, Services};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    pub measures: Vec<Compared>,
}

/// One measure, on the tasks that both runs scored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
pub async fn compare(files: [(&str, &RunFile); 2], services: Services<'_>) -> Result<Comparison> {
    let (mut measures, mut tasks) = (Numbering::default(), Numbering::default());
    let mut figures = HashMap::<_, [Vec<f64>; 2]>::new();
    for (side, (name, file)) in files.into_iter().enumerate() {
        let ledger = Ledger::default();
        let mut replaying = Services::new(&Recorded, services.embedder, &file.store);
        (replaying.pause, replaying.ledger) = (services.pause, Some(&ledger));
        replay(file, replaying).await.map_err(|error| match error {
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

async fn replay(file: &RunFile, services: Services<'_>) -> Result<()> {
    match (&file.experiment, &file.study, file.lab_name()) {
        (Some(experiment), ..) => topology::run(experiment, services).await.map(drop),
        (_, Some(study), _) => study::run(study, services).await.map(drop),
        (.., Some(Frontier::NAME)) => file.lab::<Frontier>()?.run(services).await.map(drop),
        (.., Some(Routing::NAME)) => file.lab::<Routing>()?.run(services).await.map(drop),
        _ => file.lab::<Contamination>()?.run(services).await.map(drop),
    }
}
