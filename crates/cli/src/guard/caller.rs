//! An HTTP client that keeps its connections, follows no redirect and uses no proxy.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use axum::body::Bytes;
use axum::http::header::{CONTENT_TYPE, USER_AGENT};
use axum::http::{Method, Request};
use futures::future::LocalBoxFuture;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client as Pool;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use masquerade_models::{Client, Endpoint, HttpReply, HttpRequest, Silence};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::host::http::cryptography;

const CONNECTING: Duration = Duration::from_secs(15);
/// Less than common servers keep an idle connection, so that none closes under a request.
const IDLE: Duration = Duration::from_millis(1500);

pub struct Caller {
    pool: Pool<HttpsConnector<HttpConnector>, Full<Bytes>>,
    most_bytes: usize,
}

impl Caller {
    pub fn new(endpoint: &Endpoint, most_bytes: usize) -> Result<Self> {
        let tls = ClientConfig::builder_with_provider(cryptography().into())
            .with_safe_default_protocol_versions()?;
        // A machine with no certificates can still call plain HTTP.
        let tls = match endpoint.source().base_url().starts_with("https:") {
            true => {
                tls.with_platform_verifier().context("cannot load the system's certificates")?
            }
            false => tls.with_root_certificates(RootCertStore::empty()),
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECTING));
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls.with_no_client_auth())
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        let pool = Pool::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE)
            .build(connector);
        Ok(Self { pool, most_bytes })
    }

    /// An error holds nothing that was sent or received.
    pub async fn call(&self, request: &HttpRequest) -> Result<HttpReply> {
        let mut head = Request::builder().uri(&request.url).header(USER_AGENT, "masquerade");
        for (name, value) in &request.headers {
            head = head.header(*name, value);
        }
        if request.body.is_some() {
            head = head.method(Method::POST).header(CONTENT_TYPE, "application/json");
        }
        let request = head.body(request.body.clone().unwrap_or_default().into())?;
        let (head, body) = self.pool.request(request).await?.into_parts();
        let body = match Limited::new(body, self.most_bytes).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) if error.is::<LengthLimitError>() => {
                bail!("its response is over {} KiB (--max-response-kib)", self.most_bytes >> 10)
            }
            Err(_) => bail!("its response broke off"),
        };
        Ok(HttpReply::new(head.status.as_u16(), String::from_utf8_lossy(&body).into(), Vec::new()))
    }
}

impl Client for Caller {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>> {
        let silence = |error| Silence::Unreachable(format!("{error:#}"));
        Box::pin(async move { self.call(request).await.map_err(silence) })
    }

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(tokio::time::sleep(duration))
    }
}
