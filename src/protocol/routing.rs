//! What the routing page asks of its worker besides a run.

use masquerade_core::Estimate;
use masquerade_files::{Outcomes, TaskFile};
use masquerade_routing::{Journey, Probe, Report, Router, Routing};
use serde::{Deserialize, Serialize};

use super::lab::Served;
use super::{Terms, Upload};

/// The fit is timed on so many queries.
pub const TIMED_QUERIES: usize = 10_000;

/// The trials of a fit or of a call to a model, and of anything quicker.
pub const SLOW_TRIALS: usize = 6;
pub const QUICK_TRIALS: usize = 21;

impl Served for Routing {
    const WORKER: &'static str = "routing_worker";
    type Ask = Ask;
    type Answer = Answer;
}

/// All but the files are about the last finished run.
#[derive(Serialize, Deserialize)]
pub enum Ask {
    Probe {
        query: String,
        live: Option<Terms>,
    },
    Teach {
        query: String,
        agent: usize,
        outcome: bool,
    },
    Traffic,
    Operator,
    /// With access, the text router is timed too.
    Time(Option<Terms>),
    Outcomes(Upload),
    Tasks(Upload),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Answer {
    Probe(Probe),
    Traffic(Traffic),
    /// A run so far, while its search for added words goes on.
    Preview(Box<(Routing, Report)>, Traffic),
    Operator(String),
    Timed(Timings),
    Outcomes(Outcomes),
    Tasks(TaskFile),
}

/// Where the attacks' queries go, with all that the picture needs besides.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub agents: Vec<String>,
    pub liar: usize,
    pub journeys: Vec<Journey>,
}

/// Medians, in milliseconds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timings {
    /// A new query, with its embedding.
    pub queries: Vec<(Router, Option<Estimate>)>,
    pub fit: Option<Estimate>,
}
