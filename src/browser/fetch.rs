//! HTTP through gloo-net: the site's own files, and calls to a model.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, LocalBoxFuture, select};
use gloo_net::http::{Request, Response};
use gloo_timers::future::sleep;
use masquerade_engine::Error;
use masquerade_engine::llm::{HttpReply, Transport};
use web_sys::{AbortController, RequestCache, RequestRedirect};

const REPLY_TIMEOUT: Duration = Duration::from_secs(600);
/// The browser does not say why a fetch failed, so all the usual causes are listed.
const WHY_UNREACHABLE: &str = "it may be down, it may not allow calls from this page (CORS), the \
    browser may have blocked a local address, or, on OpenAI, the key may be wrong";

pub(super) async fn get(url: &str, cache: RequestCache) -> Result<Response, Error> {
    let response =
        Request::get(url).cache(cache).send().await.map_err(|error| failure(url, error))?;
    if response.ok() {
        Ok(response)
    } else {
        Err(failure(url, format!("HTTP {}", response.status())))
    }
}

pub async fn bytes(url: &str) -> Result<Vec<u8>, Error> {
    get(url, RequestCache::Default).await?.binary().await.map_err(|error| failure(url, error))
}

pub(super) fn failure(url: &str, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{url} cannot be loaded ({cause})"))
}

pub struct Fetch;

/// Cancelling a run drops its futures, which should stop the calls too.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Transport for Fetch {
    fn post<'a>(
        &'a self,
        url: &'a str,
        authorization: Option<&'a str>,
        body: String,
    ) -> LocalBoxFuture<'a, Result<HttpReply, String>> {
        Box::pin(async move {
            let abort = AbortOnDrop(AbortController::new().map_err(|error| super::cause(&error))?);
            // No redirects, so that a key goes only to the address that it was given for.
            let mut request = (Request::post(url).header("Content-Type", "application/json"))
                .redirect(RequestRedirect::Error)
                .abort_signal(Some(&abort.0.signal()));
            if let Some(authorization) = authorization {
                request = request.header("Authorization", authorization);
            }
            let exchange = pin!(async {
                let response = request.body(body)?.send().await?;
                let retry_after = response.headers().get("Retry-After");
                Ok(HttpReply {
                    status: response.status(),
                    body: response.text().await?,
                    retry_after,
                })
            });
            match select(exchange, sleep(REPLY_TIMEOUT)).await {
                Either::Left((reply, _)) => {
                    reply.map_err(|_: gloo_net::Error| WHY_UNREACHABLE.into())
                }
                Either::Right(_) => Err("no reply came within ten minutes".into()),
            }
        })
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(sleep(duration))
    }
}
