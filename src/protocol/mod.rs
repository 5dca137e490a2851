//! Messages between the lab, the engine worker and the embedding worker.

pub mod audit;
pub mod lab;
pub mod lessons;
pub mod live;
pub mod routing;
pub mod runs;
pub mod study;

pub use live::Terms;
use masquerade_engine::formats::{Graph, TaskFile};
use masquerade_engine::topology::{Experiment, Report, RunPlan, RunView};
use masquerade_engine::{Error, Progress};
use serde::{Deserialize, Serialize};

use crate::browser::{fetch, page};

/// The draws in a file of decoys.
pub const DECOYS: usize = 1000;

/// From the page to the engine.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Replaces any run in progress. Without `live` it makes no call to a model.
    Run { id: u32, experiment: Box<Experiment>, live: Option<Terms> },

    /// Reads the file behind a `blob:` address.
    Read { kind: FileKind, name: String, url: String },
    /// Asks for the run file of the last finished run.
    Export,
    /// Asks for a file of decoys for the wiring on show.
    Decoys(Box<Experiment>),
}

/// A file for a worker to read, behind a `blob:` address or one of the site's own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Upload {
    pub name: String,
    pub url: String,
}

impl Upload {
    pub fn of(file: &web_sys::File) -> Result<Self, Error> {
        Ok(Self { name: file.name(), url: page::address_of(file)? })
    }

    /// Reads it for the last time.
    pub async fn read<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
        let bytes = fetch::bytes(&self.url).await;
        let _ = web_sys::Url::revoke_object_url(&self.url);
        bytes.and_then(|bytes| parse(&bytes)).map_err(|error| error.within(&self.name))
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum FileKind {
    Tasks,
    Graph,
    Run,
}

/// From the engine to the page.
#[derive(Serialize, Deserialize)]
pub enum Update {
    Run {
        id: u32,
        step: Step,
    },
    Read {
        name: String,
        content: Result<Content, Error>,
    },
    Exported(String),
    /// A `blob:` address, as the file may be large.
    Decoys(Result<String, Error>),
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    /// The run on show, while the rest of the recording loads.
    Preview(Box<RunView>),
    Progress(Progress),
    Done(Box<Results>),
    /// The plan needs no replies, so it can be drawn even now.
    Failed {
        error: Error,
        plan: Option<Box<RunPlan>>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub report: Report,
    pub view: RunView,
    pub roc: [Vec<[f64; 2]>; 2],
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    Tasks(TaskFile),
    Graph(Graph),
    Run(Box<Experiment>),
}

/// From the embedding worker, which is sent a list of texts.
#[derive(Serialize, Deserialize)]
pub enum Embedded {
    Downloading(Progress),
    Done { texts: Vec<String>, vectors: Result<Vec<Vec<f32>>, Error> },
}
