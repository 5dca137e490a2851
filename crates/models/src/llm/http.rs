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
    pub retry_after: Option<String>,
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
    /// `header` looks one up by its name.
    pub fn new(status: u16, body: String, header: impl Fn(&str) -> Option<String>) -> Self {
        let number = |name| header(name)?.trim().parse::<f64>().ok();
        let date = |name| httpdate::parse_http_date(&header(name)?).ok();
        // The engine has no clock, so a date is taken against the server's own.
        let until = || Some(date("retry-after")?.duration_since(date("date")?).ok()?.as_secs_f64());
        let seconds = (number("retry-after-ms").map(|ms| ms / 1000.0))
            .or_else(|| number("retry-after"))
            .or_else(until);
        Self { status, body, retry_after: seconds.map(|seconds| seconds.to_string()) }
    }
}

/// A simpler [`Client`], which can make chat calls only to servers that take an `Authorization` header.
pub trait Transport {
    /// Posts JSON. An error means that no HTTP answer came, and says why.
    fn post<'a>(
        &'a self,
        url: &'a str,
        authorization: Option<&'a str>,
        body: String,
    ) -> LocalBoxFuture<'a, Result<HttpReply, String>>;

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()>;
}

impl<T: Transport> Client for T {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>> {
        Box::pin(async move {
            let sent = match (&request.headers[..], request.body.clone()) {
                ([], Some(body)) => self.post(&request.url, None, body).await,
                ([("authorization", key)], Some(body)) => {
                    self.post(&request.url, Some(key), body).await
                }
                _ => Err("this request needs a `Client`, not a `Transport`".into()),
            };
            sent.map_err(Silence::Unreachable)
        })
    }

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.sleep(duration)
    }
}
