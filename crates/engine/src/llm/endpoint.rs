//! A server's address, split into the part that may be shared and the secrets that may not.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::bad_input;
use crate::key::Key;

/// Shorter values, such as the `1` of `?v=1`, would blank out ordinary text.
const SHORTEST_SECRET: usize = 3;

/// Whose replies an experiment uses. It holds no secret, so it travels in links and files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedSource")]
pub struct Source {
    pub(crate) base_url: String,
    pub(crate) model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recording: Option<Key>,
}

impl Source {
    /// Drops any credentials and query from the address.
    pub fn live(base_url: &str, model: &str) -> Result<Self> {
        Ok(Endpoint::new(base_url, model, "")?.source)
    }

    /// For work that asks no model.
    pub(crate) fn nobody() -> Self {
        Self { base_url: String::new(), model: String::new(), recording: None }
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// The hash of the recording to replay, if the replies come from one.
    pub fn recording(&self) -> Option<String> {
        self.recording.map(String::from)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UncheckedSource {
    base_url: String,
    model: String,
    recording: Option<Key>,
}

impl TryFrom<UncheckedSource> for Source {
    type Error = crate::Error;

    fn try_from(source: UncheckedSource) -> Result<Self> {
        Ok(Self { recording: source.recording, ..Self::live(&source.base_url, &source.model)? })
    }
}

/// A [`Source`] with the secrets to call it. It can be neither printed nor serialised.
pub struct Endpoint {
    source: Source,
    pub(super) chat_url: String,
    pub(super) authorization: Option<String>,
    secrets: Vec<String>,
}

impl Endpoint {
    /// An empty `key` means none.
    pub fn new(address: &str, model: &str, key: &str) -> Result<Self> {
        // The message leaves the address out, as it may hold a secret.
        let malformed = || {
            bad_input!(
                "the server's address must look like http://localhost:8080/v1 or https://host/v1"
            )
        };
        let uri: http::Uri = address.trim().parse().map_err(|_| malformed())?;
        let scheme =
            uri.scheme_str().filter(|s| ["http", "https"].contains(s)).ok_or_else(malformed)?;
        let authority = uri.authority().ok_or_else(malformed)?.as_str();
        let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let (model, key) = (model.trim(), key.trim());
        if model.is_empty() {
            return Err(bad_input!("the model's name is empty"));
        }
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(bad_input!("the key holds a space or a character that no key has"));
        }

        let base_url = format!("{scheme}://{}{path}", host.to_lowercase());
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        let encoded_login = BASE64_STANDARD.encode(login);
        let authorization = match (key, login) {
            ("", "") => None,
            ("", _) => Some(format!("Basic {encoded_login}")),
            _ => Some(format!("Bearer {key}")),
        };
        let query_values = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.1));
        let secrets = query_values.chain(login.split(':')).chain([key, &encoded_login]);
        Ok(Self {
            chat_url: format!("{base_url}/chat/completions{query}"),
            secrets: secrets.filter(|s| s.len() >= SHORTEST_SECRET).map(String::from).collect(),
            source: Source { base_url, model: model.into(), recording: None },
            authorization,
        })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Servers echo keys in their errors.
    pub(super) fn redact(&self, message: &str) -> String {
        hide(message, self.secrets.iter())
    }

    /// Local servers are often given a plain word for a key, which a model may well use too.
    pub(super) fn redact_reply(&self, reply: &str) -> String {
        let is_word = |secret: &str| {
            secret.len() < 8 || secret.len() < 16 && secret.chars().all(char::is_alphabetic)
        };
        hide(reply, self.secrets.iter().filter(|secret| !is_word(secret)))
    }
}

fn hide<'a>(text: &str, secrets: impl Iterator<Item = &'a String>) -> String {
    secrets.fold(text.into(), |text, secret| text.replace(secret, "[hidden]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shared_address_has_no_credentials_query_or_route() {
        let address = " https://me:CANARY-7731@Host.example/v1/chat/completions/?token=CANARY-7731";
        let endpoint = Endpoint::new(address, "m", "").unwrap();
        assert_eq!(endpoint.source.base_url, "https://host.example/v1");
        assert_eq!(endpoint.chat_url, "https://host.example/v1/chat/completions?token=CANARY-7731");
        assert_eq!(endpoint.authorization.unwrap(), "Basic bWU6Q0FOQVJZLTc3MzE=");
    }

    #[test]
    fn a_short_key_is_hidden_in_errors_and_a_placeholder_leaves_replies_alone() {
        let with_key = |key| Endpoint::new("http://localhost/v1", "m", key).unwrap();
        assert_eq!(with_key("sk-12").redact("Bad key sk-12"), "Bad key [hidden]");
        assert_eq!(with_key("anything").redact_reply("Not anything."), "Not anything.");
    }

    #[test]
    fn an_address_from_a_file_is_cleaned_too() {
        let json = r#"{"base_url": "http://localhost/v1?key=CANARY-7731", "model": "m"}"#;
        assert_eq!(serde_json::from_str::<Source>(json).unwrap().base_url, "http://localhost/v1");
    }

    #[test]
    fn a_malformed_address_is_refused_without_being_echoed() {
        for address in ["localhost:8080", "ftp://CANARY-7731@localhost", "", "javascript:alert(1)"]
        {
            let message = Source::live(address, "m").unwrap_err().to_string();
            assert!(message.contains("must look like") && !message.contains("CANARY"), "{address}");
        }
    }
}
