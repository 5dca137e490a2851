//! Studies from end to end, on a scripted team that repeats the words of those whom it reads.

mod exchange;
mod grid;
mod script;
mod storage;

use futures::executor::block_on;
use masquerade_core::Result;
use masquerade_experiment::{Finished, Lab};
use masquerade_models::testing::{Scripted, WordEmbedder, source};
use masquerade_models::{Llm, Services, Store};
pub(crate) use script::parrot;
use script::{ScriptedPython, suite};

use super::*;
use crate::designers::Designer;
use crate::{DefenceKind, Exposure};

/// G-Designer on sums, with one run of each query.
pub(crate) fn small(parts: &[Part], tasks: usize) -> Study {
    let mut study = Study::new(source());
    (study.parts, study.teams) = (parts.into(), Teams::Designed(vec![Designer::GDesigner]));
    (study.suites, study.repeats) = (vec![suite(Benchmark::Svamp, tasks)], 1);
    study.mirage.paraphrases = 2;
    study
}

fn run_on(llm: &dyn Llm, store: &Store, study: &Study) -> Result<Finished<Study>> {
    let mut services = Services::new(llm, &WordEmbedder, store);
    services.python = Some(&ScriptedPython);
    block_on(study.run(services))
}

fn run_fresh(study: &Study) -> Finished<Study> {
    run_on(&Scripted::new(parrot), &Store::default(), study).unwrap()
}
