//! OpenTelemetry's spans and log records as JSON: OTLP, Jaeger, Tempo, Phoenix, MLflow, the console
//! exporter and flat lists.

use serde_json::{Map, Value};

use crate::json::{self, any_field, any_text, field, items};
use crate::logs::record::{self, Attributes, Event, Record};
use crate::{Result, bad_input};

pub(super) const NAME: &str = "OpenTelemetry JSON";

/// The keys under which the envelopes nest, down to their records.
const LISTS: &[&str] = &[
    "spans",
    "resourceSpans",
    "scopeSpans",
    "batches",
    "instrumentationLibrarySpans",
    "resourceLogs",
    "scopeLogs",
    "logRecords",
];

/// Phoenix nests attributes at the dots of their keys. These are the parents of those that we read.
const NAMESPACES: &[&str] = &[
    "agent",
    "gen_ai",
    "gen_ai.agent",
    "gen_ai.conversation",
    "gen_ai.input",
    "gen_ai.operation",
    "gen_ai.output",
    "graph",
    "graph.node",
    "input",
    "llm",
    "openinference",
    "openinference.span",
    "output",
    "session",
];

pub(super) fn holds(value: &Value) -> bool {
    inner(value).is_some() || !id(value, "spanId").is_empty() || is_log(value) || is_frame(value)
}

pub(super) fn unpack(value: &Value, records: &mut Vec<Record>) -> Result<()> {
    if is_frame(value) {
        return rows(value).try_for_each(|row| collect(&row, "", records));
    }
    collect(value, "", records)
}

fn collect(value: &Value, scope: &str, records: &mut Vec<Record>) -> Result<()> {
    let named = any_text(any_field(value, &["scope", "instrumentationScope"]), &["name"]);
    let scope = if named.is_empty() { scope } else { named };
    match inner(value) {
        Some(list) => list.iter().try_for_each(|item| collect(item, scope, records))?,
        None if is_log(value) => records.push(log(value)),
        None if !id(value, "spanId").is_empty() => records.push(span(value, scope)),
        // Protobuf's JSON leaves out an empty list.
        None if !any_field(value, &["resource", "scope"]).is_null() && value["name"].is_null() => {}
        None if value.as_object().is_some_and(Map::is_empty) => {}
        None => return Err(bad_input!("span {} has no span id", records.len() + 1)),
    }
    Ok(())
}

fn inner(value: &Value) -> Option<&[Value]> {
    let holders =
        [value, &value["trace"], &value["result"], &value["data"], &value["trace"]["data"]];
    holders.into_iter().find_map(|holder| any_field(holder, LISTS).as_array()).map(Vec::as_slice)
}

fn is_log(value: &Value) -> bool {
    let marks = ["severityNumber", "observedTimeUnixNano", "timeUnixNano", "eventName"];
    let names_a_span = || value.get("body").is_some() && !field(value, "spanId").is_null();
    value["name"].is_null() && (names_a_span() || !any_field(value, &marks).is_null())
}

/// Phoenix's data frame, as pandas writes it by default: column by column.
fn is_frame(value: &Value) -> bool {
    value["context.trace_id"].is_object()
}

fn rows(frame: &Value) -> impl Iterator<Item = Value> {
    let labels = frame["context.trace_id"].as_object().into_iter().flat_map(Map::keys);
    labels.map(|label| {
        let columns = frame.as_object().into_iter().flatten();
        let cells =
            columns.filter_map(|(name, column)| Some((name.clone(), column.get(label)?.clone())));
        let mut row: Map<_, _> = cells.collect();
        row.entry("context.span_id").or_insert_with(|| label.as_str().into());
        row.into()
    })
}

fn id(span: &Value, key: &str) -> String {
    let column = if key == "spanId" { "context.span_id" } else { "context.trace_id" };
    let places = [field(span, key), field(&span["context"], key), &span[column]];
    places.into_iter().map(record::id).find(|id| !id.is_empty()).unwrap_or_default()
}

fn span(span: &Value, scope: &str) -> Record {
    let parent = record::id(any_field(span, &["parentSpanId", "parent_id"]));
    let holder = span.get("parent").unwrap_or(&span["references"][0]);
    let start = record::time(any_field(span, &["startTimeUnixNano", "startTime", "start_time_ns"]));
    let end = record::time(any_field(span, &["endTimeUnixNano", "endTime", "end_time_ns"]));
    let dropped = |count: &&str| json::index(field(span, count)).is_some_and(|count| count > 0);
    let mut record = Record {
        name: any_text(span, &["name", "operationName"]).into(),
        trace: id(span, "traceId"),
        id: id(span, "spanId"),
        parent: if parent.is_empty() { id(holder, "spanId") } else { parent },
        linked_traces: items(&span["links"]).iter().map(|link| id(link, "traceId")).collect(),
        start,
        end: end.max(start.saturating_add(record::time(&span["duration"]))),
        attributes: attributes(any_field(span, &["attributes", "tags"])),
        is_incomplete: ["droppedAttributesCount", "droppedEventsCount"].iter().any(dropped),
        origin: scope.to_lowercase(),
        ..Record::default()
    };
    for (column, value) in span.as_object().into_iter().flatten() {
        if let Some(key) = column.strip_prefix("attributes.") {
            flatten(key.into(), value.clone(), &mut record.attributes);
        }
    }
    record.set("span.kind", span["span_kind"].clone());
    for event in items(any_field(span, &["events", "span_events", "logs"])) {
        let fields = attributes(any_field(event, &["attributes", "fields"]));
        add_event(&mut record, any_text(event, &["name", "event_name"]), fields, &event["body"]);
    }
    record
}

fn log(log: &Value) -> Record {
    let (trace, id) = (id(log, "traceId"), id(log, "spanId"));
    let mut record = Record { trace, id, is_addition: true, ..Record::default() };
    let fields = attributes(&log["attributes"]);
    add_event(&mut record, any_text(log, &["eventName"]), fields, &untyped(&log["body"]));
    record
}

/// An event holds one message, in its body or its attributes, or else attributes for its span.
fn add_event(record: &mut Record, name: &str, fields: Attributes, body: &Value) {
    let named = ["event.name", "event"].iter().find_map(|key| fields.get(*key)?.as_str());
    let name = named.unwrap_or(name).to_string();
    if name == "gen_ai.choice" || name.starts_with("gen_ai.") && name.ends_with(".message") {
        let body = match fields.get("gen_ai.event.content").unwrap_or(body) {
            Value::Null => fields.into_iter().collect(),
            body => body.clone(),
        };
        record.events.push(Event { name, body });
        return;
    }
    // Bedrock AgentCore moves a span's messages into the body of one record.
    let moved = [("input", "gen_ai.input.messages"), ("output", "gen_ai.output.messages")]
        .map(|(side, key)| (key.to_string(), body[side]["messages"].clone()));
    for (key, value) in fields.into_iter().chain(moved).filter(|(_, value)| !value.is_null()) {
        record.attributes.entry(key).or_insert(value);
    }
}

fn attributes(listed: &Value) -> Attributes {
    let mut attributes = Attributes::new();
    pairs(listed).into_iter().for_each(|(key, value)| flatten(key, value, &mut attributes));
    attributes
}

fn pairs(listed: &Value) -> Vec<(String, Value)> {
    if let Some(flat) = listed.as_object() {
        return flat.clone().into_iter().collect();
    }
    let pair = |pair: &Value| (any_text(pair, &["key"]).into(), untyped(&pair["value"]));
    items(listed).iter().map(pair).collect()
}

fn flatten(key: String, value: Value, attributes: &mut Attributes) {
    let is_in_messages = key.starts_with("llm.") && key.contains("put_messages");
    match value {
        Value::Null => {}
        Value::Object(fields) if is_in_messages || NAMESPACES.contains(&key.as_str()) => {
            for (name, inner) in fields {
                flatten(format!("{key}.{name}"), inner, attributes);
            }
        }
        Value::Array(list) if is_in_messages => {
            for (index, inner) in list.into_iter().enumerate() {
                flatten(format!("{key}.{index}"), inner, attributes);
            }
        }
        value => drop(attributes.insert(key, value)),
    }
}

/// Unwraps OTLP's `{"stringValue": ...}` and its kin. Phoenix writes the other kinds too, as null.
fn untyped(value: &Value) -> Value {
    let mut fields = value.as_object().into_iter().flatten();
    let is_typed = |kind: &str| kind.ends_with("Value") || kind.ends_with("_value");
    match fields.find(|(kind, inner)| is_typed(kind) && !inner.is_null()) {
        Some((kind, list)) if kind.starts_with("array") => {
            items(&list["values"]).iter().map(untyped).collect()
        }
        Some((kind, map)) if kind.starts_with("kvlist") => Value::from_iter(pairs(&map["values"])),
        Some((_, scalar)) => scalar.clone(),
        None if value.as_object().is_some_and(|all| all.values().all(Value::is_null)) => {
            Value::Null
        }
        None => value.clone(),
    }
}
