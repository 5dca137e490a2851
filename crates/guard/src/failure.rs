//! Why a client gets no answer. It is told only a fixed text.

use serde_json::json;

/// Shown as the cause, for the operator. That holds no key, and no text of a request or reply.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    BadRequest(&'static str),
    #[error("the request holds no task, or asks about the system itself")]
    NoTask,
    #[error("the request's key is missing or wrong")]
    WrongKey,
    #[error("a guard with no key takes no requests from web pages")]
    FromPage,
    #[error("only POST /v1/chat/completions and GET /v1/models are served")]
    NoRoute,
    #[error("the request took too long to arrive")]
    TooSlow,
    #[error("the request is too large")]
    TooLarge,
    #[error("too many requests are in flight; try again shortly")]
    Busy,
    /// All that can go wrong behind the guard looks the same, or the kind of fault would be a channel.
    #[error("{0}")]
    Withheld(String),
}

impl Failure {
    pub fn withheld(cause: impl Into<String>) -> Self {
        Self::Withheld(cause.into())
    }

    /// The HTTP status, and a body in the shape of OpenAI's errors.
    pub fn for_client(&self) -> (u16, String) {
        let (status, code) = match self {
            Self::BadRequest(_) => (400, "bad_request"),
            Self::NoTask => (400, "no_task"),
            Self::WrongKey => (401, "invalid_api_key"),
            Self::FromPage => (403, "origin_refused"),
            Self::NoRoute => (404, "unknown_url"),
            Self::TooSlow => (408, "request_too_slow"),
            Self::TooLarge => (413, "request_too_large"),
            Self::Withheld(_) => (502, "no_answer"),
            Self::Busy => (503, "busy"),
        };
        let message = match self {
            Self::Withheld(_) => "no answer can be given".into(),
            _ => self.to_string(),
        };
        let kind = if status < 500 { "invalid_request_error" } else { "server_error" };
        let error = json!({"message": message, "type": kind, "param": null, "code": code});
        (status, json!({ "error": error }).to_string())
    }
}
