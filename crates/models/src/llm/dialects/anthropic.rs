//! Anthropic's Messages format.

use serde_json::{Value, json};

use super::{Dialect, Model, escaped, items, split_system, tokens};
use crate::llm::{Reply, Request};

const CACHED_INPUT: [&str; 2] = ["cache_creation_input_tokens", "cache_read_input_tokens"];

pub struct Anthropic;

impl Dialect for Anthropic {
    fn chat_route(&self, _: &str) -> String {
        "/messages".into()
    }

    fn body(&self, request: &Request, model: &str, cap: u32) -> Value {
        let (system, turns) = split_system(request);
        let mut body = json!({
            "model": model,
            "messages": turns,
            "max_tokens": cap,
            "temperature": request.temperature(),
        });
        if let Some(system) = system {
            body["system"] = system.into();
        }
        body
    }

    fn reply(&self, answer: &Value) -> Option<Reply> {
        let blocks = answer["content"].as_array()?.iter().filter(|block| block["type"] == "text");
        let text: String = blocks.filter_map(|block| block["text"].as_str()).collect();
        let reply = match answer["stop_reason"].as_str().unwrap_or_default() {
            "refusal" => Reply::filtered("refusal"),
            "max_tokens" | "model_context_window_exceeded" => Reply::written(text, true),
            _ => Reply::complete(text),
        };
        let usage = &answer["usage"];
        let counts =
            tokens(usage, "input_tokens", &CACHED_INPUT).zip(tokens(usage, "output_tokens", &[]));
        Some(Reply { tokens: counts.map(Into::into), ..reply })
    }

    fn has_thought(&self, answer: &Value) -> bool {
        items(&answer["content"])
            .any(|block| block["type"] == "thinking" || block["type"] == "redacted_thinking")
    }

    fn models_route(&self, after: Option<&str>) -> String {
        let after = after.map(|after| format!("&after_id={}", escaped(after)));
        format!("/models?limit=1000{}", after.unwrap_or_default())
    }

    fn models(&self, answer: &Value) -> Option<(Vec<Model>, Option<String>)> {
        let names = items(answer.get("data")?).filter_map(|entry| entry["id"].as_str());
        let after = answer["last_id"].as_str().filter(|_| answer["has_more"] == true);
        let models = names.map(|name| Model { name: name.into(), price: None });
        Some((models.collect(), after.map(Into::into)))
    }
}
