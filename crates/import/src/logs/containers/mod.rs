//! Each tool's export, unpacked into records.

mod agents_sdk;
pub(crate) mod console;
mod langfuse;
mod langsmith;
mod otel;
pub(crate) mod protobuf;

use serde_json::Value;

use super::record::Record;
use crate::Result;

struct Container {
    name: &'static str,
    holds: fn(&Value) -> bool,
    unpack: fn(&Value, &mut Vec<Record>) -> Result<()>,
}

/// OpenTelemetry is last, as its envelopes are the least particular.
const CONTAINERS: [Container; 4] = [
    Container { name: "OpenAI Agents SDK", holds: agents_sdk::holds, unpack: agents_sdk::unpack },
    Container { name: "LangSmith", holds: langsmith::holds, unpack: langsmith::unpack },
    Container { name: "Langfuse", holds: langfuse::holds, unpack: langfuse::unpack },
    Container { name: otel::NAME, holds: otel::holds, unpack: otel::unpack },
];

/// The container's name and its records, if the value is one.
pub(super) fn unpack(value: &Value) -> Option<Result<(&'static str, Vec<Record>)>> {
    let container = CONTAINERS.iter().find(|container| (container.holds)(value))?;
    let mut records = Vec::new();
    Some((container.unpack)(value, &mut records).map(|()| {
        let is_mlflow = records.iter().any(|record| record.has("mlflow.spanType"));
        (if is_mlflow { "MLflow" } else { container.name }, records)
    }))
}
