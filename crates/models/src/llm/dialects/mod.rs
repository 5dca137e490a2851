//! The three chat formats that providers speak.

mod anthropic;
mod gemini;
mod openai;

pub(super) use anthropic::Anthropic;
pub(super) use gemini::Gemini;
pub(super) use openai::OpenAi;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Message, Price, Reply, Request};

/// An entry in a provider's list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub price: Option<Price>,
}

pub(super) trait Dialect {
    fn chat_route(&self, model: &str) -> String;

    fn body(&self, request: &Request, model: &str, cap: u32) -> Value;

    /// Nothing if this is not a chat reply.
    fn reply(&self, answer: &Value) -> Option<Reply>;

    /// Whether the reply shows thinking apart from its text.
    fn has_thought(&self, answer: &Value) -> bool;

    /// `after` is what the page before it gave.
    fn models_route(&self, after: Option<&str>) -> String;

    /// A page of the list, and what leads to the next.
    fn models(&self, answer: &Value) -> Option<(Vec<Model>, Option<String>)>;
}

/// The system prompt, if there is one, and the turns.
fn split_system(request: &Request) -> (Option<String>, Vec<&Message>) {
    let (system, turns): (Vec<_>, _) =
        request.messages().into_iter().partition(|m| m.role == "system");
    let system: Vec<_> = system.iter().map(|message| message.content.as_str()).collect();
    (Some(system.join("\n\n")).filter(|text| !text.is_empty()), turns)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The sum of the `required` count and those of the `optional` ones that are there.
fn tokens(usage: &Value, required: &str, optional: &[&str]) -> Option<u32> {
    let extra = optional.iter().filter_map(|name| usage[name].as_u64());
    u32::try_from(extra.fold(usage[required].as_u64()?, u64::saturating_add)).ok()
}

/// Prompt and reply. Whatever the total has beyond the two is thinking, which is billed as reply.
fn with_hidden([prompt, reply]: [u32; 2], total: Option<u32>) -> [u32; 2] {
    [prompt, reply.max(total.unwrap_or(0).saturating_sub(prompt))]
}

/// A link chooses the model's name, which must not steer the route.
fn escaped(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}
