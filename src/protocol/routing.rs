//! What the routing page asks of its worker besides a run.

use masquerade_engine::formats::{Outcomes, TaskFile};
use masquerade_engine::routing::{Probe, Router, Routing};
use serde::{Deserialize, Serialize};

use super::lab::Served;
use super::{Access, Upload};

/// The fit is timed on so many queries.
pub const TIMED_QUERIES: usize = 10_000;

impl Served for Routing {
    const WORKER: &'static str = "routing_worker";
    type Ask = Ask;
    type Answer = Answer;
}

/// All but the files are about the last finished run.
#[derive(Serialize, Deserialize)]
pub enum Ask {
    Probe { query: String, live: Option<Access> },
    Teach { query: String, agent: usize, outcome: bool },
    Operator,
    Time,
    Outcomes(Upload),
    Tasks(Upload),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Answer {
    Probe(Probe),
    Operator(String),
    Timed(Timings),
    Outcomes(Outcomes),
    Tasks(TaskFile),
}

/// In milliseconds, each sorted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Timings {
    /// A new query, with its embedding.
    pub queries: Vec<(Router, Vec<f64>)>,
    pub fits: Vec<f64>,
}
