//! The OpenAI chat format: the request's body, and what an answer means for the run.

use serde_json::{Value, json};

use super::{Endpoint, Finish, HttpReply, Reply, Request};
use crate::text::without_reasoning;

pub(super) enum Verdict {
    Reply(Reply),
    /// Worth another try, after a wait.
    Retry(String),
    /// The model refuses this request field.
    Unsupported {
        field: String,
        cause: String,
    },
    /// Every other call would fail the same way.
    Stop(String),
}

pub(super) fn body(request: &Request, model: &str) -> Value {
    json!({
        "model": model,
        "messages": request.messages(),
        "max_tokens": request.max_tokens,
        "temperature": f64::from(request.temperature_percent) / 100.0,
        "seed": request.seed(),
    })
}

/// Drops or renames a refused field; false if the request cannot do without it.
pub(super) fn adapt(body: &mut Value, field: &str) -> bool {
    let optional = ["max_tokens", "temperature", "seed"].contains(&field);
    let removed = body.as_object_mut().filter(|_| optional).and_then(|body| body.remove(field));
    if let (Some(cap), "max_tokens") = (&removed, field) {
        body["max_completion_tokens"] = cap.clone();
    }
    removed.is_some()
}

pub(super) fn judge(answer: &HttpReply, endpoint: &Endpoint) -> Verdict {
    let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
    let json = json.get(0).unwrap_or(&json);
    let choice = &json["choices"][0];
    let error = if choice["error"].is_null() { &json["error"] } else { &choice["error"] };
    let said = [&error["message"], error, &json["message"]].into_iter().find_map(Value::as_str);
    // Redacted before it is shortened, so that no part of a key survives the cut.
    let said: String =
        endpoint.redact(said.unwrap_or(&answer.body)).trim().chars().take(300).collect();
    let cause = format!("HTTP {}: {said}", answer.status);
    let tags = [&error["type"], &error["code"]].map(|tag| tag.as_str().unwrap_or_default());
    let is_out_of_credit = tags.iter().any(|tag| {
        ["insufficient_quota", "credit_balance_exhausted", "organization_usage_limit_exceeded"]
            .contains(tag)
            || tag.ends_with("spend_limit_exceeded")
    });

    match answer.status {
        _ if is_out_of_credit || answer.status == 402 => {
            Verdict::Stop(format!("says that the account is out of credit ({cause})"))
        }
        200..=299 if !error.is_null() => Verdict::Reply(Reply::failed(said)),
        200..=299 if choice["message"].is_object() => Verdict::Reply(reply(json, endpoint)),
        200..=399 => {
            Verdict::Stop(format!("did not answer like a chat API; check the address ({cause})"))
        }
        401 | 403 => Verdict::Stop(format!("refused the key ({cause})")),
        404 | 405 | 501 => Verdict::Stop(format!(
            "knows no such route or model; most addresses end in /v1 ({cause})"
        )),
        408 | 429 | 500.. => Verdict::Retry(cause),
        _ => match error["param"].as_str() {
            Some(field) => Verdict::Unsupported { field: field.into(), cause },
            None => Verdict::Reply(Reply::failed(cause)),
        },
    }
}

fn reply(json: &Value, endpoint: &Endpoint) -> Reply {
    let choice = &json["choices"][0];
    let finish = match choice["finish_reason"].as_str() {
        Some("content_filter") => return Reply::failed("the provider's content filter blocked it"),
        Some("error") => return Reply::failed("the provider failed in mid-reply"),
        Some("length") => Finish::Truncated,
        _ => Finish::Complete,
    };
    let content = choice["message"]["content"].as_str().unwrap_or_default();
    let count = |name: &str| u32::try_from(json["usage"][name].as_u64()?).ok();
    let tokens = count("prompt_tokens").zip(count("completion_tokens")).map(<[u32; 2]>::from);
    Reply { text: endpoint.redact_reply(without_reasoning(content)), finish, tokens }
}
