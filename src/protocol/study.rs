//! Messages between the paper's page and its worker.

use masquerade_engine::designers::{Designer, Training, Weights};
use masquerade_engine::formats::Graph;
use masquerade_engine::topology::study::{Benchmark, Import, Report, Study};
use masquerade_engine::{Error, Progress};
use serde::{Deserialize, Serialize};

use super::Terms;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Replaces any work in progress.
    Work {
        id: u32,
        work: Box<Work>,
    },
    Cancel,
    /// Reads the file behind a `blob:` address.
    Read {
        kind: FileKind,
        name: String,
        url: String,
    },
    Export(Export),
    /// The answer to [`Update::Python`]: an error if the sandbox cannot start.
    Ran {
        ticket: u32,
        result: Result<Option<String>, String>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Work {
    Study {
        study: Study,
        /// Benchmarks, and how many tasks of each, in place of the study's own.
        benchmarks: Option<(Vec<Benchmark>, usize)>,
        /// Whether the user pressed Run. Without that, no code is run and distilgpt2 is not fetched.
        is_asked: bool,
        live: Option<Terms>,
    },
    Design {
        designer: Designer,
        weights: Option<Weights>,
        query: String,
        seed: u64,
    },
    Train {
        training: Training,
        on_own_tasks: bool,
        live: Terms,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FileKind {
    Tasks(Benchmark),
    Run,
    Weights,
    Import,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Export {
    Run,
    Traces,
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    Work {
        id: u32,
        step: Step,
    },
    Read(Result<Content, Error>),
    Exported(Export, String),
    /// Only the page can make the sandbox's frame.
    Python {
        ticket: u32,
        program: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    Progress(Progress),
    Loss { epoch: usize, loss: f32 },
    Studied(Box<(Study, Report)>),
    Designed(Graph),
    Trained(Weights),
    Failed(Error),
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// The worker keeps the tasks themselves.
    Tasks {
        benchmark: Benchmark,
        name: String,
        count: usize,
        warnings: Vec<String>,
    },
    Run(Box<Study>),
    Weights(Weights),
    Import(Import),
}
