//! The prompt and the reply in a record, and whether the logs hold them whole.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::conventions;
use super::message::{self, Message, Role};
use super::record::Record;
use crate::json::{self, items};

/// In the short, bracketed notes that instrumentations write in place of text that they hide.
const HIDING_WORDS: &[&str] =
    &["redact", "mask", "filter", "elided", "hidden", "omit", "scrub", "truncat"];
const LONGEST_NOTE: usize = 80;

/// A list of messages has few levels, and a key with more is none of its parts.
const DEEPEST_KEY: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Logged {
    pub messages: Vec<Message>,
    /// Some of the text was cut off, dropped or hidden.
    pub is_cut: bool,
}

impl Logged {
    /// From a list of messages, a request or a response, perhaps as a string of JSON.
    pub fn of(value: &Value, otherwise: Role) -> Self {
        let json::Embedded { value, is_cut } = json::embedded(value);
        let mut logged = Self { messages: message::read(&value, otherwise), is_cut };
        for message in &mut logged.messages {
            logged.is_cut |= has_cut_mark(&message.text);
            if is_placeholder(&message.text) {
                message.text.clear();
                logged.is_cut = true;
            }
            logged.is_cut |=
                message.is_empty() && message.role == Role::User && message.name.is_empty();
        }
        logged.messages.retain(|message| !message.is_empty());
        logged
    }

    pub fn is_whole(&self) -> bool {
        !self.is_cut && !self.messages.is_empty()
    }

    /// Exporters send a record again when they retry, so a message that is known is not added.
    pub fn extend(&mut self, more: Self) {
        let known = self.messages.len();
        for message in more.messages {
            if !self.messages[..known].contains(&message) {
                self.messages.push(message);
            }
        }
        self.is_cut |= more.is_cut;
    }
}

pub(super) fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    let is_note = text.starts_with(['<', '[', '_', '*']) && text.ends_with(['>', ']', '_', '*'])
        || text == "REDACTED";
    is_note
        && text.len() <= LONGEST_NOTE
        && HIDING_WORDS.iter().any(|word| text.to_lowercase().contains(word))
}

/// Such as `[... 400 characters truncated]`, at its end or in its middle.
fn has_cut_mark(text: &str) -> bool {
    ["runcated", "RUNCATED"].iter().flat_map(|word| text.match_indices(word)).any(|(at, _)| {
        let before = &text.as_bytes()[at.saturating_sub(LONGEST_NOTE / 2)..at];
        before.iter().any(|byte| b"[<(".contains(byte))
    })
}

pub(super) fn prompt(record: &Record) -> Logged {
    let mut prompt = first_listed(record, conventions::PROMPT, Role::User);
    if prompt.messages.is_empty() {
        prompt.extend(in_events(record, false));
    }
    if let Some(instructions) = record.attributes.get("gen_ai.system_instructions") {
        prompt.extend(Logged::of(instructions, Role::System));
    }
    prompt.is_cut |= record.is_incomplete;
    prompt
}

pub(super) fn reply(record: &Record) -> Message {
    let mut reply = first_listed(record, conventions::REPLY, Role::Assistant);
    if reply.messages.is_empty() {
        reply = in_events(record, true);
    }
    message::last_reply(&reply.messages)
}

fn first_listed(record: &Record, keys: &[&str], role: Role) -> Logged {
    let mut is_hidden = false;
    for &key in keys {
        let logged = match record.attributes.get(key) {
            Some(whole) if whole != "{}" => Logged::of(whole, role),
            _ => spread(record, key, role),
        };
        if !logged.messages.is_empty() {
            return logged;
        }
        is_hidden |= logged.is_cut;
    }
    Logged { messages: Vec::new(), is_cut: is_hidden }
}

fn in_events(record: &Record, wants_reply: bool) -> Logged {
    // Early Pydantic AI lists the events in an attribute.
    let listed = record.attributes.get("events").map(|list| json::embedded(list).value);
    let listed = listed.iter().flat_map(items).filter_map(|e| Some((e["event.name"].as_str()?, e)));
    let events = record.events.iter().map(|event| (event.name.as_str(), &event.body)).chain(listed);
    let mut all = Logged::default();
    for (name, body) in events.filter(|(name, _)| (*name == "gen_ai.choice") == wants_reply) {
        let role = name.split('.').nth(1).and_then(Role::named).unwrap_or(Role::Assistant);
        let mut body = json::embedded(body).value;
        // With a role, a body that has only an index or a finish reason is no text.
        if let Some(fields) = body.as_object_mut() {
            fields.entry("role").or_insert_with(|| format!("{role:?}").into());
        }
        if body["message"].is_object() {
            body = body["message"].take();
            body["role"] = format!("{role:?}").into();
        }
        let one = Logged::of(&body, role);
        all.is_cut |= one.is_cut || body.is_null() || is_cut_list(&body["content"]);
        if wants_reply {
            all.messages.clear();
        }
        all.messages.extend(one.messages);
    }
    all
}

fn is_cut_list(content: &Value) -> bool {
    content.as_str().is_some_and(|text| text.starts_with("[{")) && json::embedded(content).is_cut
}

/// Messages spread over keys such as `llm.input_messages.0.message.content`.
fn spread(record: &Record, list: &str, role: Role) -> Logged {
    let prefix = format!("{list}.");
    let (mut tree, mut is_cut) = (Value::Null, false);
    for (key, value) in record.under(&prefix).filter(|(key, _)| key.starts_with(char::is_numeric)) {
        let is_wrapper = |step: &str| ["message", "message_content", "tool_call"].contains(&step);
        let steps = key.split('.').filter(|step| !is_wrapper(step));
        let mut place = &mut tree;
        for step in steps.take(DEEPEST_KEY) {
            if !place.is_object() {
                *place = Map::new().into();
            }
            place = &mut place[if step == "contents" { "parts" } else { step }];
        }
        *place = value.clone();
        is_cut |= value.as_str().is_some_and(|text| reaches_length_limit(record, text));
    }
    let count = tree.as_object().map_or(0, Map::len);
    let has_gap = (0..count).any(|index| tree.get(index.to_string()).is_none());
    let mut logged = Logged::of(&with_lists(tree), role);
    logged.is_cut |= is_cut || has_gap;
    logged
}

/// Turns each object whose keys are all indices into a list.
fn with_lists(tree: Value) -> Value {
    let Value::Object(fields) = tree else { return tree };
    let fields: Map<_, _> =
        fields.into_iter().map(|(key, inner)| (key, with_lists(inner))).collect();
    let indices: Option<Vec<usize>> = fields.keys().map(|key| key.parse().ok()).collect();
    let Some(indices) = indices.filter(|indices| !indices.is_empty()) else { return fields.into() };
    BTreeMap::from_iter(indices.into_iter().zip(fields.into_values())).into_values().collect()
}

/// An SDK cuts every attribute at one length, and leaves no mark. So a text may have been cut if
/// none on its span is longer, and another is just as long or the length is a usual limit.
fn reaches_length_limit(record: &Record, text: &str) -> bool {
    const SHORTEST_LIMIT: usize = 64;
    let others =
        || record.attributes.values().filter_map(Value::as_str).filter(|other| *other != text);
    // A character has at most four bytes, so this spares most spans the counting.
    if text.len() < SHORTEST_LIMIT || others().any(|other| other.len() > 4 * text.len()) {
        return false;
    }
    let length = text.chars().count();
    let longest_other = others().map(|other| other.chars().count()).max().unwrap_or_default();
    let is_usual = length.is_power_of_two() || length == 4095 || length.is_multiple_of(500);
    length == longest_other || length > longest_other && is_usual
}
