//! OpenAI's chat format, which most servers speak.

use serde_json::{Value, json};

use super::{Dialect, Model, escaped, items, tokens, with_hidden};
use crate::llm::{Price, Reply, Request};

pub struct OpenAi {
    /// The name of the field that caps a reply.
    pub cap: &'static str,
}

impl Dialect for OpenAi {
    fn chat_route(&self, _: &str) -> String {
        "/chat/completions".into()
    }

    fn body(&self, request: &Request, model: &str, cap: u32) -> Value {
        json!({
            "model": model,
            "messages": request.messages(),
            self.cap: cap,
            "temperature": request.temperature(),
            "seed": request.seed(),
        })
    }

    fn reply(&self, answer: &Value) -> Option<Reply> {
        let (choice, usage) = (&answer["choices"][0], &answer["usage"]);
        let (message, finish) = (&choice["message"], choice["finish_reason"].as_str());
        let content = &message["content"];
        let parts = items(content).filter(|part| part["type"] == "text").map(|part| &part["text"]);
        let text: String = [content].into_iter().chain(parts).filter_map(Value::as_str).collect();
        let reply = match (finish, message["refusal"].as_str().filter(|why| !why.is_empty())) {
            (Some("content_filter"), _) => Reply::filtered("content_filter"),
            (_, Some(why)) => Reply::filtered(why),
            _ if !message.is_object() => return None,
            (Some("error"), _) => Reply::failed("the provider failed in mid-reply"),
            _ => Reply::written(text, finish == Some("length")),
        };
        let counts =
            tokens(usage, "prompt_tokens", &[]).zip(tokens(usage, "completion_tokens", &[]));
        let whole = |(prompt, written): (u32, u32)| {
            // Most servers count thinking within the reply, but then it cannot be the larger.
            let apart = reasoning_tokens(usage).filter(|&thought| thought > written).unwrap_or(0);
            with_hidden([prompt, written.saturating_add(apart)], tokens(usage, "total_tokens", &[]))
        };
        Some(Reply { tokens: counts.map(whole), ..reply })
    }

    fn has_thought(&self, answer: &Value) -> bool {
        let message = &answer["choices"][0]["message"];
        let has_text = |name| message[name].as_str().is_some_and(|text| !text.trim().is_empty());
        ["reasoning", "reasoning_content"].into_iter().any(has_text)
            || items(&message["content"]).any(|part| part["type"] == "thinking")
            || reasoning_tokens(&answer["usage"]) > Some(0)
    }

    fn models_route(&self, after: Option<&str>) -> String {
        after.map_or("/models".into(), |after| format!("/models?after={}", escaped(after)))
    }

    fn models(&self, answer: &Value) -> Option<(Vec<Model>, Option<String>)> {
        let model = |entry: &Value| {
            // OpenRouter gives dollars a token, as text.
            let each = |kind| entry["pricing"][kind].as_str()?.parse::<f64>().ok();
            let per_million = |kind| each(kind).map(|each| (each * 1e12).round() / 1e6);
            let price = || Price::new(per_million("prompt")?, per_million("completion")?).ok();
            Some(Model { name: entry["id"].as_str()?.into(), price: price() })
        };
        // Ollama with no model has null in the list's place.
        let models: Vec<_> = items(answer.get("data")?).filter_map(model).collect();
        let after =
            models.last().filter(|_| answer["has_more"] == true).map(|last| last.name.clone());
        Some((models, after))
    }
}

fn reasoning_tokens(usage: &Value) -> Option<u32> {
    tokens(&usage["completion_tokens_details"], "reasoning_tokens", &[])
}
