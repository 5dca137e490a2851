//! Messages between any [`Lab`]'s page and its worker.

use masquerade_engine::contamination::{Contamination, OfficeTask};
use masquerade_engine::formats::TaskFile;
use masquerade_engine::topology::frontier::Frontier;
use masquerade_engine::{Error, Lab, Progress};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Terms, Upload};

/// A lab that has a worker, and what else its page may ask of that.
pub trait Served: Lab {
    const WORKER: &'static str;
    type Ask: Serialize + DeserializeOwned;
    type Answer: Serialize + DeserializeOwned + Send + Sync;
}

impl Served for Frontier {
    const WORKER: &'static str = "frontier_worker";
    type Ask = Upload;
    type Answer = TaskFile;
}

impl Served for Contamination {
    const WORKER: &'static str = "contamination_worker";
    type Ask = Upload;
    type Answer = Vec<OfficeTask>;
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Job<T: Served> {
    /// Replaces any run in progress. Without `live` it makes no call to a model.
    Run {
        id: u32,
        experiment: T,
        live: Option<Terms>,
    },
    Cancel,
    OpenRun(Upload),
    /// Asks for the last finished run.
    Export,
    Ask(T::Ask),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Update<T: Served> {
    Progress { id: u32, progress: Progress },
    Done { id: u32, report: Result<T::Report, Error> },
    Opened(Result<T, Error>),
    Exported(String),
    Answered(Result<T::Answer, Error>),
}
