//! Files and links, in and out.

mod decode;
mod graph;
mod json;
mod link;
mod recording;
mod run_file;
mod table;
mod task_file;
mod task_record;
mod traces;

pub use decode::decode_text;
pub use graph::{Graph, read_graph};
pub(crate) use json::to_json;
pub use link::{read_link, write_link};
pub use recording::Recording;
pub use run_file::RunFile;
pub(crate) use run_file::{reply_line, vector_line};
pub use task_file::{TaskFile, read_tasks};
pub use traces::{Traces, read_traces};

use crate::Result;
use crate::error::bad_input;

/// The version of links, experiments, run files and recordings.
pub(crate) const VERSION: u32 = 1;

pub(crate) fn check_version(version: u64) -> Result<()> {
    if version == u64::from(VERSION) {
        return Ok(());
    }
    Err(bad_input!(
        "it has format version {version}, and this Masquerade reads version {VERSION}; try a newer release"
    ))
}
