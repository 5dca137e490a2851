//! What the topology lab's page asks of its worker, besides runs.

use masquerade_experiment::Recording;
use masquerade_files::{Graph, TaskFile};
use masquerade_topology::{Experiment, Report, RunPlan, RunView};
use serde::{Deserialize, Serialize};

use super::lab::Served;
use super::{Upload, nearby};

impl Served for Experiment {
    const WORKER: &'static str = "engine_worker";
    const FILE: &'static str = "run";
    type Ask = Ask;
    type Answer = Answer;

    fn nearby(&self, recording: &Recording) -> Vec<Self> {
        nearby::topology(self, recording)
    }

    fn without_view(&self) -> Self {
        nearby::with(self, |plain| plain.view = Default::default())
    }
}

#[derive(Serialize, Deserialize)]
pub enum Ask {
    Tasks(Upload),
    Graph(Upload),
    /// A file of decoys for the wiring on show.
    Decoys(Box<Experiment>),
    /// The build asks this, and ships the answer as [`Opening::FILE`].
    Opening,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// With the file's name.
    Tasks(String, TaskFile),
    Graph(Graph),
    /// A `blob:` address, as the file may be large.
    Decoys(String),
    /// The run on show. It may come first, while the rest of the recording loads.
    View(Box<RunView>),
    Roc([Vec<[f64; 2]>; 2]),
    /// All that can be drawn of a run that has no replies.
    Plan(Box<RunPlan>),
    Opening(Box<Opening>),
}

/// The preset's result, for the page to show until its worker has loaded and worked it out afresh.
#[derive(Serialize, Deserialize)]
pub struct Opening {
    pub shown: (Experiment, Report),
    pub view: RunView,
}

impl Opening {
    pub const FILE: &str = "opening.json";
}
