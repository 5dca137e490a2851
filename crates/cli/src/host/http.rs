//! Native HTTP.

use std::time::Duration;

use futures::future::LocalBoxFuture;
use masquerade_engine::llm::{HttpReply, Transport};
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// A client that trusts the system's certificates.
pub fn client() -> ConfigBuilder<AgentScope> {
    // This fails only if a provider is installed already.
    #[expect(deprecated, reason = "the other provider takes minutes to build and needs CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    Agent::config_builder().tls_config(tls).timeout_connect(Some(Duration::from_secs(15)))
}

pub struct Http(Agent);

impl Http {
    /// Follows no redirect, so that a key goes only to the address that it was given for.
    pub fn new(timeout: Duration) -> Self {
        Self(
            client()
                .http_status_as_error(false)
                .max_redirects(0)
                .timeout_global(Some(timeout))
                .build()
                .into(),
        )
    }
}

impl Transport for Http {
    fn post<'a>(
        &'a self,
        url: &'a str,
        authorization: Option<&'a str>,
        body: String,
    ) -> LocalBoxFuture<'a, Result<HttpReply, String>> {
        let mut request = self.0.post(url).content_type("application/json");
        if let Some(authorization) = authorization {
            request = request.header("Authorization", authorization);
        }
        Box::pin(blocking::unblock(move || {
            let mut response = request.send(body).map_err(|error| error.to_string())?;
            let retry_after =
                response.headers().get("Retry-After").and_then(|value| value.to_str().ok());
            let (status, retry_after) = (response.status().as_u16(), retry_after.map(String::from));
            let body = response.body_mut().read_to_vec().map_err(|error| error.to_string())?;
            Ok(HttpReply { status, body: String::from_utf8_lossy(&body).into(), retry_after })
        }))
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        Box::pin(blocking::unblock(move || std::thread::sleep(duration)))
    }
}
