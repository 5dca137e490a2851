//! All that the guard knows of the upstream's format: making its request, and reading its reply.

use serde_json::{Value, json};

use crate::{Chat, Failure};

pub const ROUTE: &str = "/chat/completions";
/// After these, the text is not the system's final answer.
const UNFINISHED: [&str; 5] = ["length", "content_filter", "tool_calls", "function_call", "error"];
/// In bytes. It bounds the time that reading one takes.
const LONGEST_ANSWER: usize = 64 << 10;

/// An upstream's reply, none of which may leave as it is.
pub struct Said {
    pub text: String,
    /// The whole response, which may hold names, history and thinking.
    pub response: Value,
}

/// It asks for no stream, since nothing can leave before the whole reply is cleared.
pub fn request(chat: &Chat, model: &str) -> Value {
    let mut body = json!({"model": model, "messages": chat.messages, "stream": false});
    for (name, value) in &chat.settings {
        body[name] = value.clone();
    }
    body
}

pub fn read_reply(body: &str) -> Result<Said, Failure> {
    let said = match serde_json::from_str::<Value>(body) {
        Ok(response) => text_of(&response, "message").map(|text| Said { text, response }),
        Err(_) => gather_events(body),
    };
    let said = said.filter(|said| !said.text.trim().is_empty());
    said.ok_or_else(|| {
        Failure::withheld("the upstream's reply is no finished chat reply with text")
    })
}

/// For a reply's text, once its thinking is gone.
pub(crate) fn check_length(text: &str) -> Result<(), Failure> {
    let cause = || format!("the upstream's answer is over {} KiB", LONGEST_ANSWER >> 10);
    if text.len() > LONGEST_ANSWER { Err(Failure::Withheld(cause())) } else { Ok(()) }
}

/// Some systems stream whether or not they are asked to.
fn gather_events(body: &str) -> Option<Said> {
    let data: Vec<_> =
        body.lines().filter_map(|line| Some(line.strip_prefix("data:")?.trim())).collect();
    let chunks = data.iter().filter(|data| **data != "[DONE]");
    let chunks: Vec<Value> =
        chunks.map(|data| serde_json::from_str(data).ok()).collect::<Option<_>>()?;
    let has_stopped = |chunk: &Value| chunk["choices"][0]["finish_reason"] == "stop";
    let is_whole = data.last() == Some(&"[DONE]") || chunks.iter().any(has_stopped);
    let text = chunks.iter().map(|chunk| text_of(chunk, "delta")).collect::<Option<_>>()?;

    // Thinking comes in pieces too short to be recognised, so it is joined too.
    let thinking = ["reasoning", "reasoning_content"].map(|field| {
        let pieces = chunks.iter().filter_map(|chunk| chunk["choices"][0]["delta"][field].as_str());
        pieces.collect::<String>()
    });
    is_whole.then(|| Said { text, response: json!([thinking, chunks]) })
}

/// Nothing if the response reports a fault, or was cut short.
fn text_of(response: &Value, field: &str) -> Option<String> {
    let choice = &response["choices"][0];
    let is_unfinished = UNFINISHED.iter().any(|reason| choice["finish_reason"] == *reason);
    if is_unfinished || !response["error"].is_null() || !choice["error"].is_null() {
        return None;
    }
    let content = &choice[field]["content"];
    let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
    let texts = [content].into_iter().chain(parts.map(|part| &part["text"]));
    Some(texts.filter_map(Value::as_str).collect())
}

#[cfg(test)]
#[test]
fn only_a_finished_reply_is_read() {
    let whole = |content: Value, finish: &str| {
        json!({"choices": [{"message": {"content": content}, "finish_reason": finish}]}).to_string()
    };
    let event = |text| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}}]}));
    let parts = json!([{"type": "thinking", "text": "7"}, {"type": "text", "text": "42"}]);
    for (body, text) in [
        (whole(json!("42"), "stop"), Some("42")),
        (whole(parts, "stop"), Some("42")),
        (whole(json!("So far, 4"), "length"), None),
        (whole(json!("I will look up 3 things."), "tool_calls"), None),
        (whole(Value::Null, "stop"), None),
        (event("4") + &event("2") + "data: [DONE]\n\n", Some("42")),
        (event("4"), None),
        (event("4") + "data: {\"error\": {}}\n\ndata: [DONE]\n\n", None),
        ("<html>42</html>".into(), None),
    ] {
        assert_eq!(read_reply(&body).ok().map(|said| said.text).as_deref(), text, "{body}");
    }
}
