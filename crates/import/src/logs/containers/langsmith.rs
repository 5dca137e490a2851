//! LangSmith's runs: one a line, nested in `child_runs`, or as a post and a later patch.

use serde_json::Value;

use crate::json::{any_field, any_text, items};
use crate::logs::record::{self, Record};
use crate::{Result, ensure};

pub(super) fn holds(value: &Value) -> bool {
    value["run_type"].is_string() || value["dotted_order"].is_string()
}

pub(super) fn unpack(run: &Value, records: &mut Vec<Record>) -> Result<()> {
    add(run, "", "", records)
}

/// The trace and the id above are those of the run that this one is nested in.
fn add(run: &Value, above_trace: &str, above_id: &str, records: &mut Vec<Record>) -> Result<()> {
    let id = record::id(any_field(run, &["id", "run_id"]));
    ensure!(!id.is_empty(), "a LangSmith run has no id");
    let or =
        |given: String, otherwise: &str| if given.is_empty() { otherwise.into() } else { given };
    let trace = or(record::id(&run["trace_id"]), above_trace);
    let mut span = Record {
        name: any_text(run, &["name"]).into(),
        trace: trace.clone(),
        id: id.clone(),
        parent: or(record::id(&run["parent_run_id"]), above_id),
        start: record::time(&run["start_time"]),
        end: record::time(&run["end_time"]),
        origin: "langsmith".into(),
        ..Record::default()
    };
    let metadata = [&run["extra"]["metadata"], &run["metadata"], &run["custom_metadata"]];
    span.set("metadata", metadata.into_iter().find(|fields| fields.is_object()).cloned());
    span.set("span.kind", run["run_type"].clone());
    span.set("input.value", run["inputs"].clone());
    span.set("output.value", run["outputs"].clone());
    records.push(span);
    items(&run["child_runs"]).iter().try_for_each(|child| add(child, &trace, &id, records))
}
