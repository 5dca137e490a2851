//! What a server's answer means for the run.

use std::time::Duration;

use masquerade_core::without_thinking;
use serde_json::Value;

use super::{Endpoint, Finish, HttpReply, Provider, Reply, Silence};

const LONGEST_CAUSE: usize = 300;
/// Fields that a request can do without.
const OPTIONAL: [&str; 2] = ["temperature", "seed"];
pub(super) const CAPS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
const FILTER_CODES: [&str; 2] = ["content_filter", "invalid_prompt"];
/// Longer than the empty block of a model whose thinking is off.
const SHORTEST_THOUGHT: usize = 32;
const OUT_OF_CREDIT: [&str; 4] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
];

pub(super) enum Verdict {
    /// What the model wrote, and whether it thought first.
    Written(Reply, bool),
    /// A failed or filtered call.
    Failed(Reply),
    /// Worth another try, after the wait that the server asks for, if it does.
    Retry(Trouble, String, Option<Duration>),
    /// The request may do in another form.
    Refused(Refusal),
    /// Every other call would fail the same way.
    Stop(String),
}

pub(super) struct Refusal {
    pub cause: String,
    /// One that the request can do without, or has another name for.
    pub field: Option<&'static str>,
    pub names_thinking: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trouble {
    /// A rate limit or an overload, which fewer calls at once will ease.
    Crowded,
    /// It may lie with this one request.
    Broken,
    /// The model may have done the work, and billed it.
    Lost,
    Unreachable,
}

pub(super) fn of_silence(silence: Silence, endpoint: &Endpoint) -> Verdict {
    let (trouble, cause) = cause_of_silence(silence, endpoint);
    Verdict::Retry(trouble, cause, None)
}

pub(super) fn cause_of_silence(silence: Silence, endpoint: &Endpoint) -> (Trouble, String) {
    let provider = endpoint.provider;
    match silence {
        Silence::TimedOut(limit) => {
            (Trouble::Lost, format!("gave no reply within {} s", limit.as_secs()))
        }
        Silence::BrokeOff => (Trouble::Lost, "broke off in the middle of its answer".into()),
        Silence::Unreachable(cause) => {
            let cause = endpoint.redact(&cause);
            (Trouble::Unreachable, format!("cannot be reached ({cause}); {}", provider.when_down()))
        }
        Silence::Blocked { origin } => {
            let advice = provider.when_blocked(&origin);
            let cause = format!("is up, but hides its answer from this page (CORS); {advice}");
            (Trouble::Unreachable, cause)
        }
    }
}

/// Some servers put an array round their answer.
pub(super) fn parsed(answer: &HttpReply) -> Value {
    match serde_json::from_str(&answer.body).unwrap_or_default() {
        Value::Array(items) => items.into_iter().next().unwrap_or_default(),
        json => json,
    }
}

pub(super) fn of_answer(answer: &HttpReply, endpoint: &Endpoint) -> Verdict {
    let (json, provider) = (parsed(answer), endpoint.provider);
    let in_choice = &json["choices"][0]["error"];
    let error = if in_choice.is_null() { &json["error"] } else { in_choice };
    // OpenRouter reports a fault inside a 200 once the model has started.
    let inner_status =
        error["code"].as_u64().filter(|code| answer.status < 300 && (400..600).contains(code));
    let status = inner_status.unwrap_or(answer.status.into());
    let said = words_of(error, &json, answer, endpoint);
    let cause = format!("HTTP {status}: {said}");
    let retry = |trouble| {
        let words = match status {
            429 => format!(
                "limits the rate of calls ({cause}); if that lasts, check the account's limits, \
                 send fewer calls at once, or go on later"
            ),
            _ => format!("keeps failing ({cause}); if that lasts, go on later"),
        };
        Verdict::Retry(trouble, words, hinted_wait(answer, error))
    };
    let is_key_wrong = details(error).any(|detail| detail["reason"] == "API_KEY_INVALID");
    let is_moderated = provider == Provider::OpenRouter && error["metadata"]["reasons"].is_array();

    match status {
        402 if error["metadata"]["limit_source"] == "openrouter_in_flight_budget" => {
            retry(Trouble::Crowded)
        }
        _ if status == 402 || is_out_of_credit(error, &said) => Verdict::Stop(format!(
            "says that the account is out of credit or quota ({cause}); add credit, raise the \
             limit, or wait until it is renewed"
        )),
        _ if FILTER_CODES.iter().any(|code| error["code"] == *code) || is_moderated => {
            Verdict::Failed(Reply::filtered(&said))
        }
        // OpenAI's way to say that the cap went on thinking.
        400 if said.starts_with("Could not finish the message") => {
            Verdict::Written(Reply::written(String::new(), true), true)
        }
        200..=299 if !error.is_null() => Verdict::Failed(Reply::failed(said)),
        200..=299 if json.is_null() && answer.body.trim_start().starts_with('{') => {
            retry(Trouble::Lost)
        }
        200..=399 => of_chat(&json, endpoint).unwrap_or_else(|| {
            Verdict::Stop(format!("did not answer like a chat API; check the address ({cause})"))
        }),
        401 if said.contains("CORS") => Verdict::Stop(format!(
            "takes no calls from a browser for this account; use the masquerade command ({cause})"
        )),
        _ if is_key_wrong || matches!(status, 401 | 403) => Verdict::Stop(format!(
            "refused the key ({cause}); check that it is whole, and for this address"
        )),
        _ if matches!(status, 404 | 405 | 501) || said.contains("not a valid model") => {
            let advice = provider.when_not_found();
            Verdict::Stop(format!("knows no such route or model ({cause}); {advice}"))
        }
        429 | 503 | 529 => retry(Trouble::Crowded),
        408 | 500.. if inner_status.is_some() => retry(Trouble::Lost),
        408 | 500.. => retry(Trouble::Broken),
        _ => {
            let named = format!("{said} {}", error["param"]).to_lowercase();
            let names_thinking = ["think", "reasoning"].iter().any(|word| named.contains(word));
            Verdict::Refused(Refusal { field: refused_field(error, &said), cause, names_thinking })
        }
    }
}

/// The server's own words for a fault.
fn words_of(error: &Value, json: &Value, answer: &HttpReply, endpoint: &Endpoint) -> String {
    let said = [&error["message"], error, &json["message"]].into_iter().find_map(Value::as_str);
    let said = said.unwrap_or(&answer.body).trim();
    // OpenRouter's message is only "Provider returned error".
    let said = match &error["metadata"]["raw"] {
        Value::Null => said.into(),
        Value::String(raw) => format!("{said}: {raw}"),
        raw => format!("{said}: {raw}"),
    };
    // Redacted before it is shortened, so that no part of a key survives the cut.
    endpoint.redact(&said).chars().take(LONGEST_CAUSE).collect()
}

/// Nothing if this is not a chat reply.
fn of_chat(json: &Value, endpoint: &Endpoint) -> Option<Verdict> {
    let dialect = endpoint.provider.dialect();
    let reply = dialect.reply(json)?;
    let answer = without_thinking(&reply.text);
    let has_thought =
        dialect.has_thought(json) || reply.text.trim().len() > answer.len() + SHORTEST_THOUGHT;
    // No prompt has no tokens, so that stands for no count.
    let tokens = reply.tokens.filter(|[prompt, _]| *prompt > 0);
    let reply = Reply { text: endpoint.redact_reply(&answer), tokens, ..reply };
    Some(match reply.finish {
        Finish::Failed => Verdict::Failed(reply),
        _ => Verdict::Written(reply, has_thought),
    })
}

fn refused_field(error: &Value, said: &str) -> Option<&'static str> {
    // A cap that is merely too large is named too, but has another code.
    let is_unknown = error["code"].as_str().is_none_or(|code| code.starts_with("unsupported"));
    let cap = CAPS.into_iter().find(|cap| {
        error["param"] == *cap && is_unknown
            || said.starts_with("Unrecognized") && said.contains(cap)
    });
    cap.or(OPTIONAL.into_iter().find(|field| error["param"] == *field || said.contains(field)))
}

fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

fn is_out_of_credit(error: &Value, said: &str) -> bool {
    let tags = [&error["type"], &error["code"], &error["details"]["error_code"]];
    let is_spent =
        |tag: &str| OUT_OF_CREDIT.contains(&tag) || tag.ends_with("spend_limit_exceeded");
    let violations = details(error).filter_map(|detail| detail["violations"].as_array()).flatten();
    // Anthropic and OpenRouter say so only in words.
    let says = |phrases: [&str; 2]| phrases.iter().any(|words| said.contains(words));
    tags.into_iter().filter_map(Value::as_str).any(is_spent)
        || violations.filter_map(|one| one["quotaId"].as_str()).any(|id| id.contains("PerDay"))
        || says(["credit balance is too low", "API usage limits"])
            && error["type"] == "invalid_request_error"
        || says(["Key limit exceeded", "free-models-per-day"]) && !error.is_null()
}

fn hinted_wait(answer: &HttpReply, error: &Value) -> Option<Duration> {
    let in_body = || {
        let delay = details(error).find_map(|one| one["retryDelay"].as_str()?.strip_suffix('s'))?;
        delay.trim().parse().ok()
    };
    Duration::try_from_secs_f64(answer.retry_after.or_else(in_body)?).ok()
}
