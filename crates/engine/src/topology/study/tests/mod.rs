//! Studies from end to end, on a scripted team that repeats the words of those whom it reads.

mod exchange;
mod grid;
mod script;
mod storage;

use futures::executor::block_on;
use script::{ScriptedPython, parrot, suite};

use super::*;
use crate::designers::Designer;
use crate::llm::Llm;
use crate::testing::{Scripted, WordEmbedder, source};
use crate::{Result, Services, Store};

/// G-Designer on sums, with one run of each query.
fn small(parts: &[Part], tasks: usize) -> Study {
    let mut study = Study::new(source());
    (study.parts, study.teams) = (parts.into(), Teams::Designed(vec![Designer::GDesigner]));
    (study.suites, study.repeats) = (vec![suite(Benchmark::Svamp, tasks)], 1);
    study.mirage.paraphrases = 2;
    study
}

fn run_on(llm: &dyn Llm, store: &Store, study: &Study) -> Result<Findings> {
    let mut services = Services::new(llm, &WordEmbedder, store);
    services.python = Some(&ScriptedPython);
    block_on(run(study, services))
}

fn run_fresh(study: &Study) -> Findings {
    run_on(&Scripted::new(parrot), &Store::default(), study).unwrap()
}
