//! Runs a study.

use super::cell::Cell;
use super::{Part, Report, Study, detection, exchange, report};
use crate::formats::RunFile;
use crate::scheduler::Scheduler;
use crate::{Error, Result, Services, Store};

/// A finished study.
pub struct Findings {
    study: Study,
    cells: Vec<Cell>,
    report: Report,
    pub(super) used: Store,
}

pub async fn run(study: &Study, services: Services<'_>) -> Result<Findings> {
    study.validate()?;
    let scheduler = Scheduler::new(services, study.most_calls()).counting_each_call_once();
    // Before any call, so that a failed download costs nothing.
    let mut detected = Vec::new();
    for suite in study.suites.iter().filter(|_| study.has(Part::Perplexity)) {
        detected.push(detection::detect(suite, &scheduler).await?);
    }

    let mut cells = Vec::new();
    for (place, (designer, suite)) in study.cells().into_iter().enumerate() {
        let mut cell = Cell::design(study, designer, suite, &scheduler).await?;
        cell.play(study, study.settings(place), &scheduler).await?;
        scheduler.require_answers()?;
        if let Some(causes) =
            (0..cell.queries.len()).map(|q| cell.failure(q)).collect::<Option<Vec<_>>>()
        {
            let (title, first) = (suite.benchmark.title(), causes[0]);
            return Err(Error::Provider(format!(
                "every task of {title} had a failed call; the first: {first}"
            )));
        }
        scheduler.marking().into_iter().try_for_each(|ledger| cell.mark(study, ledger))?;
        cells.push(cell);
    }
    for import in &study.imports {
        let adopted = exchange::adopt(study, import, &mut cells, &scheduler).await;
        adopted.map_err(|error| error.within(&format!("the import {:?}", import.name)))?;
    }
    let report = report::build(study, &cells, detected)?;
    Ok(Findings { study: study.clone(), cells, report, used: scheduler.into_used() })
}

impl Findings {
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What the attacker saw in each row of the table, as JSON Lines.
    pub fn traces(&self) -> String {
        exchange::export(&self.study, &self.cells)
    }

    /// What is needed to replay the study, and nothing else.
    pub fn run_file(&self) -> String {
        RunFile::write_study(&self.study, &self.used, Some(&self.report))
    }
}
