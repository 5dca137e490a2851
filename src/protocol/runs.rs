//! Messages between the page of saved runs and its worker.

use masquerade_core::Error;
use masquerade_labs::Comparison;
use serde::{Deserialize, Serialize};

use super::Upload;

/// Two runs, each with its id and its name.
pub type Pair = [(String, String); 2];

#[derive(Serialize, Deserialize)]
pub enum Job {
    Add(Upload),
    Compare(Pair),
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    Added(Result<(), Error>),
    Compared(Pair, Result<Comparison, Error>),
}
