//! Messages between any [`Lab`]'s page and its worker.

use masquerade_contamination::{Contamination, OfficeTask, Policy};
use masquerade_core::Error;
use masquerade_experiment::{Lab, Provenance, Recording};
use masquerade_files::TaskFile;
use masquerade_models::Progress;
use masquerade_topology::frontier::Frontier;
use masquerade_topology::spread::Spread;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Terms, Upload, nearby};

/// A lab that has a worker, and what else its page may ask of that.
pub trait Served: Lab {
    const WORKER: &'static str;
    /// The name of its saved run file.
    const FILE: &'static str = Self::NAME;
    type Ask: Serialize + DeserializeOwned;
    type Answer: Serialize + DeserializeOwned + Send + Sync;

    /// What its worker should work out while idle. Each is worked out from the one before.
    fn nearby(&self, _recording: &Recording) -> Vec<Self> {
        Vec::new()
    }

    /// With the usual view, so that a result for one view can serve another.
    fn without_view(&self) -> Self {
        self.clone()
    }
}

impl Served for Frontier {
    const WORKER: &'static str = "frontier_worker";
    type Ask = Upload;
    type Answer = TaskFile;

    fn nearby(&self, recording: &Recording) -> Vec<Self> {
        nearby::frontier(self, recording)
    }

    fn without_view(&self) -> Self {
        nearby::with(self, |plain| plain.view = Default::default())
    }
}

impl Served for Spread {
    const WORKER: &'static str = "spread_worker";
    type Ask = Upload;
    type Answer = TaskFile;
}

impl Served for Contamination {
    const WORKER: &'static str = "contamination_worker";
    type Ask = OwnFile<Upload, Upload>;
    type Answer = OwnFile<Vec<OfficeTask>, Policy>;
}

/// One of the contamination lab's two files, before or after it is read.
#[derive(Serialize, Deserialize)]
pub enum OwnFile<T, P> {
    Tasks(T),
    Policy(P),
}

/// The number of a piece of work, which replaces any in progress. A job with none is done aside.
pub type Work = Option<u32>;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Job<T: Served> {
    /// Without `live` it makes no call to a model.
    Run {
        experiment: T,
        live: Option<Terms>,
        provenance: Option<Provenance>,
    },
    Cancel,
    OpenRun(Upload),
    /// Asks for the last finished run.
    Export,
    Ask(T::Ask),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Message<T: Served> {
    pub work: Work,
    /// Whether that work has ended.
    pub is_last: bool,
    pub update: Result<Update<T>, Error>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Update<T: Served> {
    Progress(Progress),
    Loss { epoch: usize, loss: f32 },
    Done { shown: (T, T::Report), remark: Option<String> },
    Opened(T, Provenance),
    Exported(String),
    Answered(T::Answer),
    Nothing,
}
