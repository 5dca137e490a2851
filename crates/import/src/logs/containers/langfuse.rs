//! Langfuse's traces and observations, from its API, its download button or its batch export.

use serde_json::Value;

use crate::Result;
use crate::json::{self, any_text, field, items};
use crate::logs::record::{self, Record};

pub(super) fn holds(value: &Value) -> bool {
    let listed = |holder: &Value| holder["observations"].is_array();
    listed(value) || listed(&value["trace"]) || is_observation(value)
}

fn is_observation(value: &Value) -> bool {
    value["type"].is_string()
        && !value["id"].is_null()
        && ["traceId", "startTime"].iter().all(|name| !field(value, name).is_null())
        && field(value, "spanId").is_null()
}

pub(super) fn unpack(value: &Value, records: &mut Vec<Record>) -> Result<()> {
    if is_observation(value) {
        records.push(observation(value));
        return Ok(());
    }
    let trace = value.get("trace").unwrap_or(value);
    // The trace has an input and an output of its own, so it stands as the outermost span.
    let id = record::id(&trace["id"]);
    let root = Record { trace: id.clone(), id: format!("trace {id}"), ..observation(trace) };
    let listed = value.get("observations").unwrap_or(&trace["observations"]);
    for mut span in items(listed).iter().filter(|item| item.is_object()).map(observation) {
        if span.parent.is_empty() {
            span.parent.clone_from(&root.id);
        }
        if !id.is_empty() {
            span.trace.clone_from(&id);
        }
        records.push(span);
    }
    records.push(root);
    Ok(())
}

fn observation(item: &Value) -> Record {
    let mut span = Record {
        name: any_text(item, &["name"]).into(),
        trace: record::id(field(item, "traceId")),
        id: record::id(&item["id"]),
        parent: record::id(field(item, "parentObservationId")),
        start: record::time(field(item, "startTime")),
        end: record::time(field(item, "endTime")),
        origin: "langfuse".into(),
        ..Record::default()
    };
    // Spans that came in through OpenTelemetry keep their own attributes here.
    let metadata = json::embedded(&item["metadata"]).value;
    if let Value::Object(original) = json::embedded(&metadata["attributes"]).value {
        span.attributes.extend(original);
    }
    span.set("metadata", metadata);
    span.set("langfuse.observation.type", item["type"].clone());
    span.set("input.value", item["input"].clone());
    span.set("output.value", item["output"].clone());
    span
}
