//! What the engine needs of a host's HTTP client.

use std::time::Duration;

use futures::future::LocalBoxFuture;

/// The host's HTTP client and timer. It must follow no redirect, so that a key goes only to the
/// address that it was given for.
pub trait Client {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>>;

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
}

/// It holds the key, so it can be neither printed nor serialised.
pub struct HttpRequest {
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    /// JSON to post; without it, the request is a GET.
    pub body: Option<String>,
}

pub struct HttpReply {
    pub status: u16,
    pub body: String,
    /// The wait that the server asks for, in seconds.
    pub retry_after: Option<f64>,
    /// With their names in lower case.
    pub headers: Vec<(String, String)>,
}

/// Why no answer came.
pub enum Silence {
    /// With the cause.
    Unreachable(String),
    /// The server is up, but does not let a page from this origin read its answer.
    Blocked {
        origin: String,
    },
    TimedOut(Duration),
    /// The answer began, and did not end.
    BrokeOff,
}

impl HttpReply {
    pub fn new(status: u16, body: String, headers: Vec<(String, String)>) -> Self {
        let header =
            |name: &str| headers.iter().find(|header| header.0 == name).map(|header| &header.1);
        let number = |name| header(name)?.trim().parse::<f64>().ok();
        let date = |name| httpdate::parse_http_date(header(name)?).ok();
        // The engine has no clock, so a date is taken against the server's own.
        let until = || Some(date("retry-after")?.duration_since(date("date")?).ok()?.as_secs_f64());
        let precise = number("retry-after-ms").map(|ms| ms / 1000.0);
        let retry_after = precise.or_else(|| number("retry-after")).or_else(until);
        Self { status, body, retry_after, headers }
    }
}
