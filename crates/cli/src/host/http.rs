//! Native HTTP.

use std::time::Duration;

use futures::future::LocalBoxFuture;
use masquerade_models::{Client, HttpReply, HttpRequest, Silence};
use rustls::crypto::CryptoProvider;
use ureq::config::ConfigBuilder;
use ureq::http::{HeaderName, HeaderValue};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Timeout};

/// Enough that calls in flight together need no new handshake.
const KEPT_CONNECTIONS: usize = 64;

pub fn cryptography() -> CryptoProvider {
    #[expect(deprecated, reason = "the other provider takes minutes to build and needs CMake")]
    rustls::crypto::ring::default_provider()
}

/// A client that trusts the system's certificates.
pub fn client() -> ConfigBuilder<AgentScope> {
    // This fails only if a provider is installed already.
    let _ = cryptography().install_default();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    Agent::config_builder().tls_config(tls).timeout_connect(Some(Duration::from_secs(15)))
}

pub struct Http {
    agent: Agent,
    timeout: Duration,
}

impl Http {
    pub fn new(timeout: Duration) -> Self {
        let config = (client().http_status_as_error(false).max_redirects(0))
            .max_idle_connections(KEPT_CONNECTIONS)
            .max_idle_connections_per_host(KEPT_CONNECTIONS)
            .timeout_global(Some(timeout));
        Self { agent: config.build().into(), timeout }
    }
}

impl Client for Http {
    fn send<'a>(
        &'a self,
        request: &'a HttpRequest,
    ) -> LocalBoxFuture<'a, Result<HttpReply, Silence>> {
        let (agent, timeout, body) = (self.agent.clone(), self.timeout, request.body.clone());
        let mut head = ureq::http::Request::builder().uri(&request.url);
        for (name, value) in &request.headers {
            head = head.header(*name, value);
        }
        let exchange = move || {
            let mut response = match body {
                Some(body) => agent.run(
                    head.method("POST").header("content-type", "application/json").body(body)?,
                ),
                None => agent.run(head.body(())?),
            }?;
            let Ok(body) = response.body_mut().read_to_vec() else { return Ok(None) };
            let body = String::from_utf8_lossy(&body).into();
            let header = |(name, value): (&HeaderName, &HeaderValue)| {
                Some((name.to_string(), value.to_str().ok()?.into()))
            };
            let headers = response.headers().iter().filter_map(header).collect();
            Ok(Some(HttpReply::new(response.status().as_u16(), body, headers)))
        };
        let silence = move |error| match error {
            ureq::Error::Timeout(Timeout::Global) => Silence::TimedOut(timeout),
            error => Silence::Unreachable(error.to_string()),
        };
        Box::pin(blocking::unblock(move || exchange().map_err(silence)?.ok_or(Silence::BrokeOff)))
    }

    fn wait(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(blocking::unblock(move || std::thread::sleep(duration)))
    }
}
