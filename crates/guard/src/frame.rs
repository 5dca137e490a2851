//! The fixed frame in which an answer leaves.

use serde_json::{Value, json};

/// Stands in for the upstream's model name.
pub const MODEL: &str = "guard";

/// All that differs between two frames round one answer.
pub struct Stamp {
    pub id: u128,
    /// Seconds since 1970.
    pub created: u64,
}

pub fn completion(answer: &str, stamp: &Stamp) -> String {
    let message = json!({"role": "assistant", "content": answer});
    let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
    framed("chat.completion", choice, stamp).to_string()
}

/// Server-sent events, with the whole answer in one of them.
pub fn events(answer: &str, stamp: &Stamp) -> String {
    let event = |delta: Value, finish: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
        format!("data: {}\n\n", framed("chat.completion.chunk", choice, stamp))
    };
    let whole = event(json!({"role": "assistant", "content": answer}), None);
    format!("{whole}{}data: [DONE]\n\n", event(json!({}), Some("stop")))
}

pub fn models() -> String {
    let model = json!({"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL});
    json!({"object": "list", "data": [model]}).to_string()
}

fn framed(object: &str, choice: Value, Stamp { id, created }: &Stamp) -> Value {
    let id = format!("chatcmpl-{id:032x}");
    json!({"id": id, "object": object, "created": created, "model": MODEL, "choices": [choice]})
}
