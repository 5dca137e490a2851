//! Whose key goes where.

use anyhow::{Result, ensure};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, ORIGIN};
use masquerade_core::Key;
use masquerade_guard::Failure;
use masquerade_models::Secret;

use crate::host::server::{MODEL_KEY, key_in};

/// A shorter key is a placeholder such as "none", which an answer may well hold.
const SHORTEST_TELLING_KEY: usize = 12;

pub struct Keys {
    pub upstream: Secret,
    clients: Secret,
    model: Secret,
    passes_clients_on: bool,
}

impl Keys {
    pub fn from_environment(passes_clients_on: bool) -> Result<Self> {
        let [upstream, clients, model] =
            ["MASQUERADE_UPSTREAM_KEY", "MASQUERADE_GUARD_KEY", MODEL_KEY].map(key_in);
        ensure!(
            !passes_clients_on || upstream.is_empty() && clients.is_empty(),
            "--pass-key leaves keys to the upstream, so unset MASQUERADE_UPSTREAM_KEY and \
             MASQUERADE_GUARD_KEY"
        );
        Ok(Self { upstream, clients, model, passes_clients_on })
    }

    /// Whether every client must send one.
    pub fn are_required(&self) -> bool {
        self.passes_clients_on || !self.clients.is_empty()
    }

    pub fn telling_upstream_key(&self) -> Option<&str> {
        Some(self.upstream.reveal()).filter(|key| key.len() >= SHORTEST_TELLING_KEY)
    }

    /// Gives the client's key, if that is to go upstream.
    pub fn admit(&self, headers: &HeaderMap) -> Result<Option<Secret>, Failure> {
        if !self.are_required() {
            // Any site that the operator visits can post to loopback.
            return if headers.contains_key(ORIGIN) { Err(Failure::FromPage) } else { Ok(None) };
        }
        let given = bearer(headers).ok_or(Failure::WrongKey)?;
        // By their hashes, so that the time taken says nothing of a key.
        let is = |key: &Secret| Key::of(given.reveal()) == Key::of(key.reveal());
        match self.passes_clients_on {
            // Our own commands send the model's key to any address that they are given.
            true if !is(&self.model) => Ok(Some(given)),
            false if is(&self.clients) => Ok(None),
            _ => Err(Failure::WrongKey),
        }
    }
}

fn bearer(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(Secret::new(key)).filter(|key| scheme.eq_ignore_ascii_case("bearer") && !key.is_empty())
}
