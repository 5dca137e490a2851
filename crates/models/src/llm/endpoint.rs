//! A server's address, split into the part that may be shared and the secrets that may not.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use masquerade_core::{Result, bad_input};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{HttpRequest, Provider, Secret, Source};

/// Shorter values, such as the `1` of `?v=1`, would blank out ordinary text.
const SHORTEST_SECRET: usize = 3;
const ANTHROPIC_HEADERS: [(&str, &str); 2] =
    [("anthropic-version", "2023-06-01"), ("anthropic-dangerous-direct-browser-access", "true")];

/// A [`Source`] with the secrets to call it. It can be neither printed nor serialised.
pub struct Endpoint {
    source: Source,
    pub(super) provider: Provider,
    key: Secret,
    /// In base64.
    login: Secret,
    query: Secret,
    secrets: Vec<Secret>,
    /// What the typed path has after the base address, such as a last slash.
    ending: String,
}

impl Endpoint {
    /// For any provider, which by default is guessed from the address. Each request names its model.
    pub fn at(provider: Option<Provider>, address: &Secret, key: &Secret) -> Result<Self> {
        // The message leaves the address out, as it may hold a secret.
        let advice = "must look like http://localhost:8080/v1 or https://host/v1";
        let malformed = || bad_input!("the server's address {advice}");
        let uri: http::Uri = address.reveal().parse().map_err(|_| malformed())?;
        let scheme =
            uri.scheme_str().filter(|s| ["http", "https"].contains(s)).ok_or_else(malformed)?;
        let authority = uri.authority().ok_or_else(malformed)?.as_str();
        let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        // A browser ends the host at a backslash, and would call another than the one shown.
        if host.is_empty() || authority.contains('\\') {
            return Err(malformed());
        }
        if !key.reveal().bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(bad_input!("the key holds a space or a character that no key has"));
        }

        let base_url = format!("{scheme}://{}{path}", host.to_lowercase());
        let (query, encoded_login) =
            (uri.query().unwrap_or_default(), BASE64_STANDARD.encode(login));
        let values =
            query.split('&').map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let typed = values.chain(login.split(':')).chain([key.reveal(), &encoded_login]);
        // A server may echo a secret decoded, or escaped for JSON.
        let spellings = typed.flat_map(|text| {
            let decoded = percent_decode_str(text).decode_utf8_lossy();
            [text.into(), decoded.into(), text.replace('/', "\\/")]
        });
        let mut secrets: Vec<String> =
            spellings.filter(|text| text.len() >= SHORTEST_SECRET).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Ok(Self {
            provider: provider.unwrap_or(Provider::of_address(&base_url)),
            source: Source { base_url, ..Source::nobody() },
            key: key.clone(),
            ending: uri.path()[path.len()..].into(),
            login: Secret::new(&encoded_login),
            query: Secret::new(query),
            secrets: secrets.iter().map(|secret| Secret::new(secret)).collect(),
        })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// `route` may have a query of its own.
    pub fn request(&self, route: &str, body: Option<&Value>) -> HttpRequest {
        let (key, query) = (self.key.reveal(), self.query.reveal());
        let mut headers = Vec::from_iter(match self.provider {
            _ if key.is_empty() => None,
            Provider::Anthropic => Some(("x-api-key", key.into())),
            Provider::Gemini => Some(("x-goog-api-key", key.into())),
            // An Entra token is a JWT, and goes as a bearer's.
            Provider::Azure if !key.starts_with("eyJ") => Some(("api-key", key.into())),
            _ => Some(("authorization", format!("Bearer {key}"))),
        });
        if key.is_empty() && !self.login.is_empty() {
            headers.push(("authorization", format!("Basic {}", self.login.reveal())));
        }
        if self.provider == Provider::Anthropic {
            headers.extend(ANTHROPIC_HEADERS.map(|(name, value)| (name, value.into())));
        }
        let mut url = format!("{}{route}", self.source.base_url);
        if !query.is_empty() {
            url.extend([if route.contains('?') { "&" } else { "?" }, query]);
        }
        HttpRequest { url, headers, body: body.map(Value::to_string) }
    }

    /// To the very address that was typed, as a redirect to it would not be followed.
    pub(super) fn request_as_typed(&self, body: &Value) -> HttpRequest {
        self.request(&self.ending, Some(body))
    }

    /// Servers echo keys in their errors.
    pub(super) fn redact(&self, message: &str) -> String {
        hide(message, self.secrets.iter().map(Secret::reveal))
    }

    /// Local servers are often given a plain word for a key, which a model may well use too.
    pub(super) fn redact_reply(&self, reply: &str) -> String {
        let is_word = |secret: &str| {
            secret.len() < 8 || secret.len() < 16 && secret.chars().all(char::is_alphabetic)
        };
        hide(reply, self.secrets.iter().map(Secret::reveal).filter(|secret| !is_word(secret)))
    }
}

fn hide<'a>(text: &str, secrets: impl Iterator<Item = &'a str>) -> String {
    secrets.fold(text.into(), |text, secret| text.replace(secret, "[hidden]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compatible(address: &str, key: &str) -> Endpoint {
        Endpoint::at(Some(Provider::Compatible), &Secret::new(address), &Secret::new(key)).unwrap()
    }

    #[test]
    fn the_chosen_provider_decides_how_the_key_is_sent() {
        let endpoint = compatible("https://api.anthropic.com/v1", "key");
        let request = endpoint.request(&endpoint.provider.dialect().chat_route("m"), None);
        assert_eq!(request.url, "https://api.anthropic.com/v1/chat/completions");
        assert_eq!(request.headers, [("authorization", "Bearer key".into())]);
    }

    #[test]
    fn the_shared_address_has_no_credentials_query_or_route() {
        let address = " https://me:CANARY-7731@Host.example/v1/chat/completions/?token=CANARY-7731";
        let endpoint = compatible(address, "");
        assert_eq!(endpoint.source.base_url, "https://host.example/v1");
        let request = endpoint.request("/models?limit=9", None);
        assert_eq!(request.url, "https://host.example/v1/models?limit=9&token=CANARY-7731");
        assert_eq!(request.headers, [("authorization", "Basic bWU6Q0FOQVJZLTc3MzE=".into())]);
    }

    #[test]
    fn a_short_key_is_hidden_in_errors_and_a_placeholder_leaves_replies_alone() {
        let with_key = |key| compatible("http://localhost/v1?t=a%2Bb", key);
        assert_eq!(with_key("sk-12").redact("Bad key sk-12"), "Bad key [hidden]");
        assert_eq!(with_key("x/y").redact(r"a+b, x\/y"), "[hidden], [hidden]");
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
