//! A span or a log record as its container gives it, before any convention is applied.

use std::collections::BTreeMap;

use serde_json::Value;

pub(super) type Attributes = BTreeMap<String, Value>;

#[derive(Default)]
pub(super) struct Record {
    pub name: String,
    pub trace: String,
    pub id: String,
    pub parent: String,
    pub linked_traces: Vec<String>,
    /// In the container's own unit; only the order matters.
    pub start: u64,
    pub end: u64,
    pub attributes: Attributes,
    pub events: Vec<Event>,
    /// The exporter says that it dropped attributes or events.
    pub is_incomplete: bool,
    /// A log record, which only adds to the span that it names.
    pub is_addition: bool,
    /// The container or the instrumentation library, in lower case.
    pub origin: String,
}

pub(super) struct Event {
    pub name: String,
    pub body: Value,
}

impl Record {
    /// The first of these attributes that holds text, or nothing.
    pub fn text(&self, keys: &[&str]) -> &str {
        let texts = keys.iter().filter_map(|key| self.attributes.get(*key)?.as_str());
        // MLflow and Langfuse write every attribute as JSON.
        texts.map(|text| text.trim_matches('"')).find(|text| !text.is_empty()).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.attributes.contains_key(key)
    }

    /// The attributes whose keys start with `prefix`, each under the rest of its key.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let from = (std::ops::Bound::Included(prefix), std::ops::Bound::Unbounded);
        let onward = self.attributes.range::<str, _>(from);
        onward.map_while(move |(key, value)| Some((key.strip_prefix(prefix)?, value)))
    }

    /// Null leaves the attribute as it is.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        if !value.is_null() {
            self.attributes.insert(key.into(), value);
        }
    }
}

/// A count of time units, or an ISO time, which is in UTC unless it says otherwise.
pub(super) fn time(value: &Value) -> u64 {
    let iso = |text: &str| {
        let parse = |text: &str| text.parse::<chrono::DateTime<chrono::FixedOffset>>().ok();
        let time = parse(text).or_else(|| parse(&format!("{text}Z")))?;
        u64::try_from(time.timestamp_nanos_opt()?).ok()
    };
    // Python's `time.time()` counts seconds, whose fraction matters.
    let fractional = |time: f64| (if time < 1e11 { time * 1e9 } else { time }) as u64;
    let counted = match value {
        Value::String(text) => text.parse().ok().or_else(|| iso(text)),
        _ => value.as_u64().or_else(|| value.as_f64().map(fractional)),
    };
    counted.unwrap_or_default()
}

/// The same id with or without `0x`. Zeros and null stand for none.
pub(super) fn id(value: &Value) -> String {
    let id = crate::json::name(value).unwrap_or_default();
    let bare = id.strip_prefix("0x").unwrap_or(&id);
    if bare.len() >= 16 && bare.bytes().all(|digit| digit == b'0') { "" } else { bare }.into()
}
