//! The text that went into and came out of a span, under each convention's names.

use std::collections::BTreeMap;

use serde_json::Value;

use super::spans::Span;
use crate::json::{any_field, any_text, items};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Message {
    pub role: String,
    pub text: String,
}

impl Message {
    pub fn is_from_user(&self) -> bool {
        matches!(self.role.as_str(), "user" | "human")
    }

    pub fn is_system(&self) -> bool {
        matches!(self.role.as_str(), "system" | "developer")
    }
}

pub(super) fn prompt(span: &Span) -> Vec<Message> {
    let system = text(&span.value("gen_ai.system_instructions"));
    let system = (!system.is_empty()).then(|| Message { role: "system".into(), text: system });
    let prompt = messages(span, &["llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt"]);
    system.into_iter().chain(prompt).collect()
}

pub(super) fn reply(span: &Span) -> Option<String> {
    let keys = ["llm.output_messages", "gen_ai.output.messages", "gen_ai.completion"];
    let last = messages(span, &keys).pop().map(|message| message.text);
    // any-agent logs its tool calls under the same key as its replies.
    let bare = Some(span.text(&["gen_ai.output"])).filter(|text| !text.contains("\"tool.name\""));
    last.or(bare.map(String::from)).filter(|text| !text.trim().is_empty())
}

/// What an agent or a graph node returned, for spans that log no model's reply.
pub(super) fn returned(span: &Span) -> String {
    let value = span.value("output.value");
    let known = text(value["messages"].as_array().and_then(|all| all.last()).unwrap_or(&value));
    if known.is_empty() { leaves(&value).join("\n") } else { known }
}

/// The question in a run's input: the last user message, a likely field, or else all its text.
pub(super) fn task(span: &Span) -> String {
    let input = span.value("input.value");
    let named = any_field(&input, &["task", "question", "query", "input", "messages"]);
    let given = if named.is_null() { &input } else { named };
    let last = given.as_array().and_then(|all| all.last()).unwrap_or(given);
    match (items(last), text(last)) {
        ([_role, Value::String(content)], _) => content.clone(),
        (_, known) if known.is_empty() => leaves(given).join("\n"),
        (_, known) => known,
    }
}

/// Who said what in AutoGen's own records, as `(message id, message)`: a team's result under
/// OpenInference, or a delivery by its runtime.
pub(super) fn transcript(span: &Span) -> Vec<(String, Message)> {
    let record = if span.attributes.contains_key("team_id") {
        span.value("output.value")
    } else if span.name.starts_with("autogen process") {
        span.value("message")
    } else {
        return Vec::new();
    };
    let said = items(&record["messages"]).iter().chain([&record["response"]["chat_message"]]);
    let said = said.filter(|message| !any_text(message, &["type"]).ends_with("Event"));
    let entry = |message: &Value| {
        let (role, text) = (message["source"].as_str()?.into(), text(message));
        Some((any_text(message, &["id"]).into(), Message { role, text }))
    };
    said.filter_map(entry).collect()
}

fn messages(span: &Span, keys: &[&str]) -> Vec<Message> {
    let under = |key: &&str| {
        let mut found = match span.value(key) {
            Value::Null => flattened(span, key),
            Value::Array(list) => list.iter().map(message).collect(),
            one => vec![message(&one)],
        };
        found.retain(|message| !message.text.trim().is_empty());
        (!found.is_empty()).then_some(found)
    };
    keys.iter().find_map(under).unwrap_or_default()
}

fn message(value: &Value) -> Message {
    Message { role: any_text(value, &["role"]).to_lowercase(), text: text(value) }
}

/// Messages spread over keys such as `llm.input_messages.0.message.content`.
fn flattened(span: &Span, list: &str) -> Vec<Message> {
    let mut found = BTreeMap::<usize, Message>::new();
    for (key, value) in &span.attributes {
        let parts = key.strip_prefix(list).and_then(|key| key.strip_prefix('.')?.split_once('.'));
        let (Some((index, part)), Some(value)) = (parts, value.as_str()) else { continue };
        let Ok(index) = index.parse() else { continue };
        let message = found.entry(index).or_default();
        match part.rsplit('.').next() {
            _ if value == "__REDACTED__" => {}
            Some("role") => message.role = value.to_lowercase(),
            Some("content" | "text") if message.text.is_empty() => message.text = value.into(),
            Some("content" | "text") => message.text.extend(["\n", value]),
            _ => {}
        }
    }
    found.into_values().collect()
}

/// The text of a message or of its parts, in the shapes that the common libraries write.
fn text(value: &Value) -> String {
    const HOLDERS: &[&str] = &[
        "content",
        "parts",
        "text",
        "response",
        "result",
        "chat_message",
        "raw",
        "data",
        "kwargs",
    ];
    match value {
        Value::String(text) if text != "__REDACTED__" => text.clone(),
        Value::Array(parts) => {
            let texts = parts.iter().filter(|part| part["type"] != "reasoning").map(text);
            texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
        }
        Value::Object(_) => text(any_field(value, HOLDERS)),
        _ => String::new(),
    }
}

fn leaves(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if !matches!(text.as_str(), "" | "__REDACTED__") => vec![text],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        _ => Vec::new(),
    }
}
