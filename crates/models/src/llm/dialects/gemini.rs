//! Gemini's `generateContent` format.

use serde_json::{Value, json};

use super::{Dialect, Model, escaped, items, split_system, tokens, with_hidden};
use crate::llm::{Message, Reply, Request};

const FILTERS: [&str; 5] = ["SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII"];

pub struct Gemini;

impl Dialect for Gemini {
    fn chat_route(&self, model: &str) -> String {
        format!("/models/{}:generateContent", escaped(model.trim_start_matches("models/")))
    }

    fn body(&self, request: &Request, _: &str, cap: u32) -> Value {
        let (system, turns) = split_system(request);
        let content = |turn: &Message| {
            let role = if turn.role == "assistant" { "model" } else { "user" };
            json!({"role": role, "parts": [{"text": turn.content}]})
        };
        let mut body = json!({
            "contents": turns.into_iter().map(content).collect::<Value>(),
            "generationConfig": {
                "maxOutputTokens": cap,
                "temperature": request.temperature(),
                "seed": request.seed(),
            },
        });
        if let Some(system) = system {
            body["systemInstruction"] = json!({"parts": [{"text": system}]});
        }
        body
    }

    fn reply(&self, answer: &Value) -> Option<Reply> {
        let candidate = &answer["candidates"][0];
        let parts = items(&candidate["content"]["parts"]).filter(|part| part["thought"] != true);
        let text: String = parts.filter_map(|part| part["text"].as_str()).collect();
        let blocked = answer["promptFeedback"]["blockReason"].as_str();
        let reply = match (blocked, candidate["finishReason"].as_str().unwrap_or("STOP")) {
            (Some(why), _) => Reply::filtered(why),
            _ if !candidate.is_object() => return None,
            (_, finish @ ("STOP" | "MAX_TOKENS")) => Reply::written(text, finish == "MAX_TOKENS"),
            (_, why) if FILTERS.contains(&why) => Reply::filtered(why),
            (_, why) => Reply::failed(format!("the provider ended the reply ({why})")),
        };
        // A count of zero is left out, and thinking is billed as output.
        let usage = &answer["usageMetadata"];
        let prompt = tokens(usage, "promptTokenCount", &[]);
        let whole =
            tokens(usage, "promptTokenCount", &["candidatesTokenCount", "thoughtsTokenCount"]);
        let total = tokens(usage, "totalTokenCount", &[]);
        let counts = |(prompt, whole)| with_hidden([prompt, whole - prompt], total);
        Some(Reply { tokens: prompt.zip(whole).map(counts), ..reply })
    }

    fn has_thought(&self, answer: &Value) -> bool {
        let mut parts = items(&answer["candidates"][0]["content"]["parts"]);
        parts.any(|part| part["thought"] == true)
            || tokens(&answer["usageMetadata"], "thoughtsTokenCount", &[]) > Some(0)
    }

    fn models_route(&self, after: Option<&str>) -> String {
        let after = after.map(|after| format!("&pageToken={}", escaped(after)));
        format!("/models?pageSize=1000{}", after.unwrap_or_default())
    }

    fn models(&self, answer: &Value) -> Option<(Vec<Model>, Option<String>)> {
        let chats = |entry: &&Value| {
            items(&entry["supportedGenerationMethods"]).any(|m| m == "generateContent")
        };
        let names =
            items(answer.get("models")?).filter(chats).filter_map(|entry| entry["name"].as_str());
        let model =
            |name: &str| Model { name: name.trim_start_matches("models/").into(), price: None };
        let after = answer["nextPageToken"].as_str().filter(|token| !token.is_empty());
        Some((names.map(model).collect(), after.map(Into::into)))
    }
}
