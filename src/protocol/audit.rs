//! Messages between the audit's page and its worker. Each goes with the number of its job.

use masquerade_engine::formats::import::System;
use masquerade_engine::topology::Audit;
use masquerade_engine::{Error, Progress};
use serde::{Deserialize, Serialize};

use super::Upload;

/// Each replaces any job in progress.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Reads these together, in place of any earlier files.
    Read(Vec<Picked>),
    /// With the team whose edges the user has confirmed, if any.
    Audit(Option<System>),
    Cancel,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Picked {
    pub file: Upload,
    /// It came with others or in a folder, so it is skipped if it is no team and no log.
    pub is_among_others: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    Progress(Progress),
    Read(Loaded),
    /// Without its `runs`, and with its HTML report.
    Audited(Box<Audit>, String),
    Failed(Error),
}

/// What the files hold. The worker keeps the runs themselves.
#[derive(Clone, Serialize, Deserialize)]
pub struct Loaded {
    pub system: System,
    pub runs: usize,
    /// Runs whose logs do not show their true edges.
    pub unwired: usize,
}
