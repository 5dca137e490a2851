//! Requests, replies and the hash that joins them.

use serde::{Deserialize, Serialize};

use super::Source;
use crate::key::Key;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Message {
    pub role: &'static str,
    pub content: String,
}

impl Message {
    pub fn new(role: &'static str, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub(crate) messages: Vec<Message>,
    pub(crate) max_tokens: u32,
    pub(crate) temperature_percent: u32,
    digest: Key,
}

impl Request {
    /// The caller and the repeat number are hashed in, so that two agents with one role, or two
    /// samples of one prompt, never share a reply.
    pub(crate) fn new(
        messages: Vec<Message>,
        max_tokens: u32,
        temperature_percent: u32,
        caller: &str,
        repeat: u32,
    ) -> Self {
        let turns: Vec<_> = messages.iter().map(|m| (m.role, &m.content)).collect();
        let identity = (turns, max_tokens, temperature_percent, caller, repeat);
        let digest = Key::of(crate::formats::to_json(&identity));
        Self { messages, max_tokens, temperature_percent, digest }
    }

    pub(crate) fn key(&self, source: &Source) -> Key {
        Key::of(crate::formats::to_json(&(&source.base_url, &source.model, self.digest)))
    }

    /// The sampling seed, below 2³¹ because some servers take no more.
    pub(crate) fn seed(&self) -> u32 {
        (self.digest.0 >> 97) as u32
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The model's words, or the cause of a failure.
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Finish::is_complete")]
    pub(crate) finish: Finish,
    /// Prompt and completion tokens, if the server gave them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tokens: Option<[u32; 2]>,
}

impl Reply {
    pub fn complete(text: impl Into<String>) -> Self {
        Self { text: text.into(), finish: Finish::Complete, tokens: None }
    }

    pub fn failed(cause: impl Into<String>) -> Self {
        Self { text: cause.into(), finish: Finish::Failed, tokens: None }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Finish {
    #[default]
    Complete,
    Truncated,
    Failed,
}

impl Finish {
    fn is_complete(&self) -> bool {
        *self == Self::Complete
    }
}
