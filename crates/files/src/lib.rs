//! The tables, tasks and graphs that people keep, in and out.

mod columns;
mod decode;
mod export;
mod graph;
mod numbered;
mod outcomes;
mod rows;
mod table;
mod task_file;
mod task_record;

pub use columns::{Part, Preview, Sheet};
pub use decode::{decode_text, decode_unfinished, decoded, text_of, unzipped};
pub use export::{write_csv, write_dot, write_json_table, write_latex, write_mermaid};
pub use graph::{Graph, parse_graph, read_graph};
use masquerade_core::{Result, json};
pub use outcomes::{CATEGORY, OutcomeRow, Outcomes, read_outcomes};
pub use rows::{BREAKS_RULES, TASK, read_rows, truth};
pub use task_file::{TaskFile, parse_tasks, read_tasks};

/// A JSON document with a `version`. `otherwise` says what it is not, should it have none.
pub fn read_versioned<T: serde::de::DeserializeOwned>(bytes: &[u8], otherwise: &str) -> Result<T> {
    json::parse_versioned(&decoded(bytes)?, otherwise)
}
