//! Requests, replies and the hash that joins them.

use std::sync::Arc;

use masquerade_core::json::to_json;
use masquerade_core::{Error, Key, ends_sentence, sentences};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Source;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

impl Message {
    pub fn new(role: &'static str, content: impl Into<String>) -> Self {
        Self { role, content: content.into() }
    }
}

/// The messages that many requests begin with, hashed once for all of them.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "Written")]
pub struct Preamble {
    messages: Arc<[Message]>,
    hashed: Sha256,
}

#[derive(Deserialize)]
struct Written {
    system: String,
    examples: Vec<(String, String)>,
}

impl From<Written> for Preamble {
    fn from(written: Written) -> Self {
        Self::with_examples(written.system, &written.examples)
    }
}

impl Preamble {
    /// Each example is a request, and the reply that it should get.
    pub fn with_examples<'a>(
        system: String,
        examples: impl IntoIterator<Item = &'a (String, String)>,
    ) -> Self {
        let turns = examples
            .into_iter()
            .flat_map(|(ask, reply)| [Message::new("user", ask), Message::new("assistant", reply)]);
        Self::new([Message::new("system", system)].into_iter().chain(turns).collect())
    }

    pub fn new(messages: Vec<Message>) -> Self {
        let pairs: String = messages.iter().map(|m| to_json(&(m.role, &m.content)) + ",").collect();
        Self { hashed: Sha256::new_with_prefix(format!("[[{pairs}")), messages: messages.into() }
    }

    /// A request that ends with the user's `ask`. Its digest is that of the JSON
    /// `[[[role, content], …], max_tokens, temperature_percent, caller, repeat]`: the last two keep
    /// two agents with one role, or two samples of one prompt, from sharing a reply.
    pub fn request(
        &self,
        ask: String,
        max_tokens: u32,
        temperature_percent: u32,
        caller: &str,
        repeat: u32,
    ) -> Request {
        let (last, caller) = (to_json(&("user", &ask)), to_json(&caller));
        let rest = format!("{last}],{max_tokens},{temperature_percent},{caller},{repeat}]");
        let digest = Key::finish(self.hashed.clone().chain_update(rest));
        Request {
            preamble: self.messages.clone(),
            ask: Message::new("user", ask),
            max_tokens,
            temperature_percent,
            model: None,
            streams: false,
            digest,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    preamble: Arc<[Message]>,
    pub ask: Message,
    pub max_tokens: u32,
    pub temperature_percent: u32,
    /// Set by the scheduler, so that one server can answer for several models.
    pub model: Option<String>,
    /// Asks a [`System`](super::System) for a stream. It is not in the hash, so the caller must differ.
    pub streams: bool,
    digest: Key,
}

impl Request {
    pub fn messages(&self) -> Vec<&Message> {
        self.preamble.iter().chain([&self.ask]).collect()
    }

    pub fn key(&self, source: &Source) -> Key {
        Key::of(to_json(&(&source.base_url, &source.model, self.digest)))
    }

    pub(crate) fn temperature(&self) -> f64 {
        f64::from(self.temperature_percent) / 100.0
    }

    /// What a chat template adds: marks round each message, and perhaps a system prompt.
    pub(crate) fn framing_tokens(&self) -> u64 {
        32 + 8 * self.messages().len() as u64
    }

    /// No token is shorter than a byte.
    pub(crate) fn most_prompt_tokens(&self) -> u64 {
        self.messages().iter().map(|m| m.content.len() as u64).sum::<u64>() + self.framing_tokens()
    }

    /// The sampling seed, below 2³¹ because some servers take no more.
    pub fn seed(&self) -> u32 {
        (self.digest.0 >> 97) as u32
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The model's words, or the cause of a failure.
    pub text: String,
    #[serde(default, skip_serializing_if = "Finish::is_complete")]
    pub finish: Finish,
    /// Prompt and completion tokens, if the server gave them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<[u32; 2]>,
    /// Whether the failure is the provider's filter.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filtered: bool,
    /// Whether thinking left too little of the cap for the answer, which was cut off.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub starved: bool,
    /// Fields of the request that the model refused, and that were dropped or renamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adapted: Vec<String>,
}

impl Reply {
    pub fn complete(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn failed(cause: impl Into<String>) -> Self {
        Self { finish: Finish::Failed, ..Self::complete(cause) }
    }

    pub(crate) fn written(text: String, is_cut_off: bool) -> Self {
        let finish = if is_cut_off { Finish::Truncated } else { Finish::Complete };
        Self { text, finish, ..Self::default() }
    }

    pub(crate) fn filtered(why: &str) -> Self {
        let cause = format!("the provider's content filter blocked it ({why})");
        Self { filtered: true, ..Self::failed(cause) }
    }

    /// A sentence cut off in the middle would give planted text away.
    pub fn whole_sentences(&self) -> Vec<&str> {
        let mut pieces = sentences(&self.text);
        if self.finish == Finish::Truncated && pieces.len() > 1 {
            pieces.pop_if(|last| !ends_sentence(last));
        }
        pieces
    }

    /// Prompt plus completion; absent if any reply came without a count.
    pub fn total_tokens<'a>(replies: impl IntoIterator<Item = &'a Self>) -> Option<u64> {
        let each = replies.into_iter().map(|reply| reply.tokens);
        each.map(|tokens| Some(tokens?.map(u64::from).iter().sum::<u64>())).sum()
    }

    /// Whether the model wrote nothing, or nothing but thoughts.
    pub fn is_blank(&self) -> bool {
        self.finish != Finish::Failed && self.text.trim().is_empty()
    }

    fn lacks_answer(&self) -> bool {
        self.is_blank() || self.starved
    }

    /// A blank or starved reply as the failure that it is to any figure.
    pub fn blank_as_failure(&self) -> Option<Self> {
        let cause = if self.finish == Finish::Truncated { CUT_OFF } else { EMPTY };
        self.lacks_answer().then(|| Self { tokens: self.tokens, ..Self::failed(cause) })
    }

    pub fn was_blank(&self) -> bool {
        self.finish == Finish::Failed && [EMPTY, CUT_OFF].contains(&self.text.as_str())
    }

    /// A blank reply, and any other failure, is worth asking for again.
    pub(crate) fn is_final(&self) -> bool {
        self.finish != Finish::Failed && !self.lacks_answer() || self.filtered
    }
}

const EMPTY: &str = "the reply was empty";
const CUT_OFF: &str = "the reply was cut off before its answer";

/// For a model that gives only blank or cut-off replies, with what to change.
pub fn no_answer(model: &str, is_cut_off: bool) -> Error {
    let how = if is_cut_off { "cut off before its answer" } else { "empty" };
    Error::Provider(format!(
        "{model} gave no answer: each reply was {how}, as when a model spends its reply cap on \
         thinking; raise the cap (--max-tokens, --judge-tokens or --router-tokens; in the page, \
         the fields for tokens), turn thinking off on the server, or choose another model"
    ))
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finish {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_is_the_hash_of_the_whole_request() {
        let preamble = Preamble::new(vec![Message::new("system", "Be brief.")]);
        let whole = r#"[[["system","Be brief."],["user","Hi"]],8,30,"a",2]"#;
        assert_eq!(preamble.request("Hi".into(), 8, 30, "a", 2).digest, Key::of(whole));
    }
}
