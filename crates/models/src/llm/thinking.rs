//! How to ask one model so that it answers: thinking off where it allows, and room where not.

use serde_json::{Map, Value};

use super::faults::{CAPS, Refusal};
use super::{Provider, Request};

/// Tokens added to the reply cap of a model that thinks all the same.
pub(crate) const ROOM: u32 = 4096;
/// For a server whose context cannot hold more.
const LEAST_ROOM: u32 = 1024;

const NO_EFFORT: &str = r#"{"reasoning_effort":"none"}"#;
const LOW_EFFORT: &str = r#"{"reasoning_effort":"low"}"#;

/// The settings that each provider documents, from off to the least thinking. Which of them a
/// model takes cannot be told from its name, so they are tried in turn, and then none.
fn switches(provider: Provider) -> &'static [&'static str] {
    match provider {
        Provider::OpenAi | Provider::Azure => {
            &[NO_EFFORT, r#"{"reasoning_effort":"minimal"}"#, LOW_EFFORT]
        }
        Provider::Anthropic => {
            &[r#"{"thinking":{"type":"disabled"}}"#, r#"{"output_config":{"effort":"low"}}"#]
        }
        Provider::Gemini => &[
            r#"{"thinkingConfig":{"thinkingBudget":0}}"#,
            r#"{"thinkingConfig":{"thinkingLevel":"minimal"}}"#,
            r#"{"thinkingConfig":{"thinkingLevel":"low"}}"#,
            r#"{"thinkingConfig":{"thinkingBudget":128}}"#,
        ],
        Provider::OpenRouter => {
            &[r#"{"reasoning":{"effort":"none"}}"#, r#"{"reasoning":{"effort":"low"}}"#]
        }
        Provider::LlamaCpp | Provider::Vllm => {
            &[r#"{"chat_template_kwargs":{"enable_thinking":false}}"#]
        }
        Provider::Ollama | Provider::LmStudio => &[NO_EFFORT, LOW_EFFORT],
        // It may be any of the local servers, at an address of its own.
        Provider::Compatible => &[
            r#"{"reasoning_effort":"none","chat_template_kwargs":{"enable_thinking":false}}"#,
            NO_EFFORT,
            LOW_EFFORT,
        ],
    }
}

/// What has been learnt of how to ask one model. None of it is in a request's hash.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Manner {
    /// How many of the provider's switches it has refused.
    switch: usize,
    /// The fields that it has refused.
    pub refused: Vec<&'static str>,
    /// Tokens to think in.
    pub room: u32,
}

impl Manner {
    pub fn body(&self, provider: Provider, request: &Request, model: &str) -> Value {
        let mut body = provider.dialect().body(request, model, request.max_tokens + self.room);
        if let Some(switch) = switches(provider).get(self.switch) {
            let fields: Map<_, _> = serde_json::from_str(switch).expect("a switch is JSON");
            fields.into_iter().for_each(|(name, value)| settings(&mut body)[name] = value);
        }
        self.refused.iter().for_each(|field| _ = adapt(&mut body, field));
        body
    }

    /// What to try once the server has turned `body` down. `known` is what has worked before.
    pub(crate) fn after_refusal(
        &self,
        provider: Provider,
        (body, refusal): (&Value, &Refusal),
        known: Option<&Self>,
    ) -> Option<Self> {
        let mut next = self.clone();
        let is_room_new = self.room != known.map_or(0, |known| known.room);
        let has_switch = self.switch < switches(provider).len();
        match refusal.field {
            Some(field) if !self.refused.contains(&field) && adapt(&mut body.clone(), field) => {
                next.refused.push(field)
            }
            _ if is_room_new && self.room > LEAST_ROOM => next.room /= 2,
            // Some servers do not say which field they refuse.
            _ if has_switch && (refusal.names_thinking || known.is_none()) => next.switch += 1,
            _ => return None,
        }
        Some(next)
    }

    pub(crate) fn with_room(&self) -> Self {
        Self { room: ROOM, ..self.clone() }
    }
}

/// Gemini keeps them apart from the rest of the request.
fn settings(body: &mut Value) -> &mut Value {
    if body["generationConfig"].is_null() { body } else { &mut body["generationConfig"] }
}

/// Drops a refused field, or gives the cap its other name. False if the body lacks the field.
fn adapt(body: &mut Value, field: &str) -> bool {
    let settings = settings(body);
    let Some(value) = settings.as_object_mut().and_then(|all| all.remove(field)) else {
        return false;
    };
    if let Some(at) = CAPS.iter().position(|cap| *cap == field) {
        settings[CAPS[1 - at]] = value;
    }
    true
}
