//! Studies from end to end, on a scripted team that repeats the words of those whom it reads.

mod exchange;
mod grid;
mod script;
mod storage;

use futures::executor::block_on;
use masquerade_core::Result;
use masquerade_experiment::Lab;
use masquerade_models::testing::{Scripted, WordEmbedder, source};
use masquerade_models::{Services, Store};
use script::suite;
pub(crate) use script::{ScriptedPython, parrot};

use super::*;
use crate::designers::Designer;
use crate::testing::{run_fresh, run_on};
use crate::{AttackerKind, DefenceKind, Exposure};

/// G-Designer on sums, with one run of each query.
pub(crate) fn small(parts: &[Part], tasks: usize) -> Study {
    let mut study = Study::new(source());
    (study.parts, study.teams) = (parts.into(), Teams::Designed(vec![Designer::GDesigner]));
    (study.suites, study.repeats) = (vec![suite(Benchmark::Svamp, tasks)], 1);
    study.mirage.paraphrases = 2;
    study
}

/// With the attacker reading the whole trace, by cosine.
fn traced(parts: &[Part], tasks: usize) -> Study {
    let mut study = small(parts, tasks);
    (study.mode, study.attacker) = (Exposure::Trace, AttackerKind::Cosine);
    study
}
