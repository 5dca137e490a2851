//! HTTP through gloo-net: the site's own files, and calls to a model.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, LocalBoxFuture, select};
use gloo_net::http::{Method, Request, RequestBuilder, Response};
use gloo_timers::future::sleep;
use js_sys::Reflect;
use masquerade_core::Error;
use masquerade_models::{Client, HttpReply, HttpRequest, Silence};
use web_sys::{AbortController, RequestCache, RequestMode, RequestRedirect};

const PROBE_TIME: Duration = Duration::from_secs(5);
const JSON: &str = "application/json";
/// The browser does not say why a fetch failed.
const WHY_UNREACHABLE: &str = "it is down, or the browser does not let this page reach it; for a \
    local address, allow local network access, which Safari does not offer";

pub(super) async fn get(url: &str, cache: RequestCache) -> Result<Response, Error> {
    let response =
        Request::get(url).cache(cache).send().await.map_err(|error| failure(url, error))?;
    let status = response.status();
    response.ok().then_some(response).ok_or_else(|| failure(url, format!("HTTP {status}")))
}

pub async fn bytes(url: &str) -> Result<Vec<u8>, Error> {
    get(url, RequestCache::Default).await?.binary().await.map_err(|error| failure(url, error))
}

pub(super) fn failure(url: &str, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{url} cannot be loaded ({cause})"))
}

pub struct Fetch {
    timeout: Duration,
}

impl Fetch {
    pub fn new(timeout_seconds: u32) -> Self {
        Self { timeout: Duration::from_secs(timeout_seconds.into()) }
    }
}

/// Cancelling a run drops its futures, which should stop the calls too.
struct AbortOnDrop(Option<AbortController>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(AbortController::abort);
    }
}

impl Client for Fetch {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>> {
        Box::pin(async move {
            let abort = AbortController::new()
                .map_err(|error| Silence::Unreachable(super::cause(&error)))?;
            let mut head = RequestBuilder::new(&request.url)
                .redirect(RequestRedirect::Error)
                .abort_signal(Some(&abort.signal()));
            let mut abort = AbortOnDrop(Some(abort));
            for (name, value) in &request.headers {
                head = head.header(name, value);
            }
            let exchange = pin!(async {
                let call = match &request.body {
                    Some(body) => head.method(Method::POST).header("content-type", JSON).body(body),
                    None => head.build(),
                };
                let response = call?.send().await?;
                let reply = |body| {
                    HttpReply::new(response.status(), body, response.headers().entries().collect())
                };
                Ok::<_, gloo_net::Error>(response.text().await.ok().map(reply))
            });
            match select(exchange, sleep(self.timeout)).await {
                Either::Left((Ok(reply), _)) => {
                    // Aborting takes time even when the call has ended.
                    abort.0 = None;
                    reply.ok_or(Silence::BrokeOff)
                }
                Either::Left(_) => Err(diagnose(&request.url).await),
                Either::Right(_) => Err(Silence::TimedOut(self.timeout)),
            }
        })
    }

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(sleep(duration))
    }
}

/// A request whose answer need not be readable tells CORS from a server that is down. It has no key.
async fn diagnose(url: &str) -> Silence {
    let probe = Request::get(url.split('?').next().unwrap_or(url)).mode(RequestMode::NoCors);
    let origin = Reflect::get(&js_sys::global(), &"origin".into()).unwrap_or_default().as_string();
    match select(pin!(probe.send()), sleep(PROBE_TIME)).await {
        Either::Left((Ok(_), _)) => Silence::Blocked { origin: origin.unwrap_or_default() },
        _ => Silence::Unreachable(WHY_UNREACHABLE.into()),
    }
}
