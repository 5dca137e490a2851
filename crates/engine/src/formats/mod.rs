//! Files and links, in and out.

mod answers;
mod columns;
mod decode;
mod export;
mod graph;
mod json;
mod link;
mod numbered;
mod outcomes;
#[cfg(test)]
#[cfg(not(target_family = "wasm"))]
mod properties;
mod recording;
mod rows;
mod run_file;
mod system;
mod system_files;
mod table;
mod task_file;
mod task_record;
mod traces;

pub(crate) use answers::{Answer, read_answers};
pub use columns::{Part, Preview, Sheet};
pub use decode::{decode_text, decode_unfinished, text_of};
pub(crate) use decode::{decoded, unzipped};
pub use export::{write_csv, write_dot, write_json_table, write_latex, write_mermaid};
pub use graph::{Graph, parse_graph, read_graph};
pub(crate) use json::to_json;
pub use link::{
    is_study_link, lab_of_link, read_document_link, read_lab_link, read_link, read_study_link,
    write_document_link, write_lab_link, write_link, write_study_link,
};
pub use masquerade_import as import;
pub(crate) use outcomes::{CATEGORY, OutcomeRow};
pub use outcomes::{Outcomes, read_outcomes};
pub use recording::Recording;
pub(crate) use rows::{BREAKS_RULES, TASK, read_rows, truth};
pub use run_file::RunFile;
pub(crate) use run_file::{reply_line, vector_line};
pub use system_files::{Named, SystemReader, read_system};
pub use task_file::{TaskFile, parse_tasks, read_tasks};
pub(crate) use traces::LoggedRun;
pub use traces::{Traces, read_traces};

use serde::de::DeserializeOwned;

use crate::Result;
use crate::error::bad_input;

/// The version of links, experiments, run files and recordings.
pub(crate) const VERSION: u32 = 1;

/// A JSON document with a `version`. `otherwise` says what it is not, should it have none.
pub fn read_versioned<T: DeserializeOwned>(bytes: &[u8], otherwise: &str) -> Result<T> {
    parse_versioned(&decoded(bytes)?, otherwise)
}

fn parse_versioned<T: DeserializeOwned>(text: &str, otherwise: &str) -> Result<T> {
    let read = || {
        let version = json::parse::<serde_json::Value>(text)?["version"].as_u64();
        version.ok_or_else(|| bad_input!("it has no `version`, which is a whole number"))
    };
    check_version(read().map_err(|error| error.within(otherwise))?)?;
    json::parse(text)
}

/// The `lab` field of an experiment's JSON.
fn lab_of(text: &str) -> Result<String> {
    Ok(json::parse::<serde_json::Value>(text)?["lab"].as_str().unwrap_or("topology").into())
}

pub(crate) fn check_version(version: u64) -> Result<()> {
    if version == u64::from(VERSION) {
        return Ok(());
    }
    Err(bad_input!(
        "it has format version {version}, and this Masquerade reads version {VERSION}; try a newer release"
    ))
}
