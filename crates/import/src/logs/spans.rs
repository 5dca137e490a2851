//! Spans from their envelopes: OTLP, Tempo, Jaeger, and the flat form of Python's SDK.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::error::{Result, bad_input};
use crate::json::{self, any_field, any_text, field, items};

pub(super) struct Span {
    pub name: String,
    pub trace: String,
    pub id: String,
    pub parent: String,
    pub linked_traces: Vec<String>,
    /// In the envelope's own unit; only the order matters.
    pub start: u64,
    pub end: u64,
    pub attributes: BTreeMap<String, Value>,
}

/// The keys under which the envelopes nest, down to their spans.
const LISTS: &[&str] =
    &["spans", "resourceSpans", "scopeSpans", "batches", "instrumentationLibrarySpans", "data"];

pub(super) fn is_envelope(value: &Value) -> bool {
    is_span(value) || inner(value).is_some()
}

pub(super) fn collect(value: &Value, spans: &mut Vec<Span>) -> Result<()> {
    match inner(value) {
        Some(list) => list.iter().try_for_each(|item| collect(item, spans))?,
        None if is_span(value) => spans.push(Span::new(value)),
        // Protobuf's JSON leaves out an empty list.
        None if !any_field(value, &["resource", "scope"]).is_null() => {}
        None if value.as_object().is_some_and(|fields| fields.is_empty()) => {}
        None => return Err(bad_input!("span {} has no span id", spans.len() + 1)),
    }
    Ok(())
}

fn inner(value: &Value) -> Option<&[Value]> {
    let value = value.get("trace").or(value.get("result")).unwrap_or(value);
    any_field(value, LISTS).as_array().map(Vec::as_slice)
}

fn is_span(value: &Value) -> bool {
    !id(value, "spanId").is_empty()
}

fn id(span: &Value, key: &str) -> String {
    json::name(field(span.get("context").unwrap_or(span), key)).unwrap_or_default()
}

impl Span {
    fn new(span: &Value) -> Self {
        let parent = json::name(any_field(span, &["parentSpanId", "parent_id"]));
        let holder = span.get("parent").unwrap_or(&span["references"][0]);
        let start = time(any_field(span, &["startTimeUnixNano", "startTime"]));
        let end = time(any_field(span, &["endTimeUnixNano", "endTime"]));

        let mut attributes = pairs(any_field(span, &["attributes", "tags"]));
        // Some instrumentations put the messages on an event instead.
        for event in items(&span["events"]) {
            for (key, value) in pairs(&event["attributes"]) {
                attributes.entry(key).or_insert(value);
            }
        }
        Self {
            name: any_text(span, &["name", "operationName"]).into(),
            trace: id(span, "traceId"),
            id: id(span, "spanId"),
            parent: parent.unwrap_or_else(|| id(holder, "spanId")),
            linked_traces: items(&span["links"]).iter().map(|link| id(link, "traceId")).collect(),
            start,
            end: end.max(start.saturating_add(time(&span["duration"]))),
            attributes,
        }
    }

    /// The first of these attributes that holds text, or nothing.
    pub fn text(&self, keys: &[&str]) -> &str {
        let mut texts = keys.iter().filter_map(|key| self.attributes.get(*key)?.as_str());
        texts.find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// An attribute, parsed if it is JSON inside a string.
    pub fn value(&self, key: &str) -> Value {
        match self.attributes.get(key) {
            Some(Value::String(text)) if text.starts_with(['{', '[']) => {
                serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into())
            }
            other => other.cloned().unwrap_or_default(),
        }
    }
}

/// The digits of an ISO time, as the SDK's console exporter writes, sort as the time does.
fn time(value: &Value) -> u64 {
    let digits = |text: &str| {
        let text = if text.contains('T') { text.get(2..)? } else { text };
        text.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
    };
    let rounded = || value.as_f64().map(|time| time as u64);
    value.as_u64().or_else(rounded).or_else(|| digits(value.as_str()?)).unwrap_or_default()
}

fn pairs(attributes: &Value) -> BTreeMap<String, Value> {
    if let Some(flat) = attributes.as_object() {
        return flat.clone().into_iter().collect();
    }
    let pair = |pair: &Value| (any_text(pair, &["key"]).into(), untyped(&pair["value"]));
    items(attributes).iter().map(pair).collect()
}

/// Unwraps OTLP's `{"stringValue": ...}` and its kin.
fn untyped(value: &Value) -> Value {
    match value.as_object().and_then(|typed| typed.iter().next()) {
        Some((kind, list)) if kind.starts_with("array") => {
            items(&list["values"]).iter().map(untyped).collect()
        }
        Some((kind, map)) if kind.starts_with("kvlist") => {
            pairs(&map["values"]).into_iter().collect()
        }
        Some((_, scalar)) => scalar.clone(),
        None => value.clone(),
    }
}
