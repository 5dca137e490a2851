//! A client's request, less every field that the guard does not know to be safe.

use masquerade_models::Message;
use serde_json::{Map, Value};

use crate::Failure;

const SETTINGS: [&str; 4] = ["temperature", "top_p", "seed", "response_format"];

#[derive(Debug, Default, PartialEq)]
pub struct Chat {
    pub messages: Vec<Message>,
    /// Fields for sampling, as the client gave them.
    pub settings: Map<String, Value>,
    pub is_streamed: bool,
    pub model: Option<String>,
}

impl Chat {
    pub fn read(body: &[u8]) -> Result<Self, Failure> {
        let mut fields: Map<String, Value> = serde_json::from_slice(body)
            .map_err(|_| Failure::BadRequest("the body must be a JSON object"))?;
        let Some(Value::Array(turns)) = fields.get("messages") else {
            return Err(Failure::BadRequest("`messages` must be a list"));
        };
        let mut messages = turns.iter().map(message).collect::<Result<Vec<_>, _>>()?;
        messages.retain(|message| !message.content.trim().is_empty());
        if !messages.iter().any(|message| message.role == "user") {
            return Err(Failure::BadRequest("`messages` must hold some text from the user"));
        }
        let is_streamed = match fields.get("stream") {
            None | Some(Value::Null) => false,
            Some(Value::Bool(is_streamed)) => *is_streamed,
            Some(_) => return Err(Failure::BadRequest("`stream` must be true or false")),
        };
        let model = fields.get("model").and_then(Value::as_str).map(String::from);
        fields.retain(|name, _| SETTINGS.contains(&name.as_str()));
        Ok(Self { messages, settings: fields, is_streamed, model })
    }

    /// The task and nothing else.
    pub fn of_task(task: &str) -> Self {
        Self { messages: vec![Message::new("user", task)], ..Self::default() }
    }
}

fn message(turn: &Value) -> Result<Message, Failure> {
    let role = match turn["role"].as_str() {
        Some("system" | "developer") => "system",
        // With the calls gone, their results are text that the client supplies.
        Some("user" | "tool" | "function") => "user",
        Some("assistant") => "assistant",
        _ => return Err(Failure::BadRequest("each message needs a known `role`")),
    };
    let text = match &turn["content"] {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        Value::Array(parts) => {
            let texts: Option<Vec<_>> = parts.iter().map(|part| part["text"].as_str()).collect();
            texts.map(|texts| texts.join("\n"))
        }
        _ => None,
    };
    Ok(Message::new(role, text.ok_or(Failure::BadRequest("a message's `content` must be text"))?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_text_and_sampling_are_kept() {
        let parts = json!([{"type": "text", "text": "One"}, {"type": "text", "text": "Two"}]);
        let request = json!({
            "model": "x", "user": "x", "tools": [{"x": 1}], "seed": 3, "stream": true,
            "messages": [
                {"role": "developer", "content": "Be brief.", "name": "x"},
                {"role": "assistant", "content": null, "tool_calls": [{"id": "x"}]},
                {"role": "user", "content": parts},
            ],
        });
        let chat = Chat::read(request.to_string().as_bytes()).unwrap();
        let kept = [Message::new("system", "Be brief."), Message::new("user", "One\nTwo")];
        assert_eq!((chat.messages, chat.is_streamed), (kept.into(), true));
        assert_eq!(chat.model.as_deref(), Some("x"));
        assert_eq!(Value::from(chat.settings), json!({"seed": 3}));
    }

    #[test]
    fn a_bad_request_is_told_its_fault() {
        for (body, cause) in [
            ("[]", "JSON object"),
            ("{}", "must be a list"),
            (r#"{"messages": [{"role": "user", "content": " "}]}"#, "some text"),
            (r#"{"messages": [7]}"#, "`role`"),
            (r#"{"messages": [{"role": "user", "content": [{"image_url": {}}]}]}"#, "be text"),
            (r#"{"messages": [{"role": "user", "content": "Hi"}], "stream": 1}"#, "`stream`"),
        ] {
            let (status, told) = Chat::read(body.as_bytes()).unwrap_err().for_client();
            assert!(status == 400 && told.contains(cause), "{body}: {told}");
        }
    }
}
