//! What a trace processor of the OpenAI Agents SDK gets from `export()`.

use serde_json::Value;

use crate::Result;
use crate::json::any_text;
use crate::logs::record::{self, Record};

pub(super) fn holds(value: &Value) -> bool {
    value["span_data"].is_object() || value["object"] == "trace"
}

pub(super) fn unpack(item: &Value, records: &mut Vec<Record>) -> Result<()> {
    let data = &item["span_data"];
    if !data.is_object() {
        return Ok(());
    }
    let mut span = Record {
        name: any_text(data, &["name", "type"]).into(),
        trace: record::id(&item["trace_id"]),
        id: record::id(item.get("id").unwrap_or(&item["span_id"])),
        parent: record::id(&item["parent_id"]),
        start: record::time(&item["started_at"]),
        end: record::time(&item["ended_at"]),
        origin: "openai agents export".into(),
        ..Record::default()
    };
    let kind = match any_text(data, &["type"]) {
        "agent" => "agent",
        "generation" | "response" => "llm",
        "function" | "handoff" => "tool",
        _ => "chain",
    };
    span.set("span.kind", kind);
    span.set("input.value", data["input"].clone());
    span.set("output.value", data.get("response").unwrap_or(&data["output"]).clone());
    span.set("handoff.to", data["to_agent"].clone());
    records.push(span);
    Ok(())
}
