//! What the browser keeps of the form between visits.

use std::collections::BTreeMap;

use leptos::prelude::window;
use masquerade_core::{Error, Result};
use masquerade_models::{Provider, Secret};
use serde::{Deserialize, Serialize};
use web_sys::Storage;

const FORM: &str = "masquerade/form";
const VERSION: u64 = 1;

/// The fields as typed. The address is the one that may be shared, so no secret is among them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Form {
    pub version: u64,
    pub provider: Option<Provider>,
    pub base_url: String,
    pub model: String,
    /// Calls, tokens and dollars.
    pub caps: [String; 3],
    pub concurrency: String,
    pub timeout: String,
    /// For each model, of the prompt and of the reply.
    pub prices: BTreeMap<String, [String; 2]>,
}

impl Form {
    pub fn load() -> Result<Self> {
        let text = storage().and_then(|storage| storage.get_item(FORM).ok()?).unwrap_or_default();
        let stored: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        if stored["version"].as_u64().is_some_and(|version| version > VERSION) {
            return Err(Error::Input(
                "a newer Masquerade saved this form, so it starts empty and is not saved".into(),
            ));
        }
        Ok(serde_json::from_value(stored).unwrap_or_default())
    }

    pub fn save(self) {
        let text = serde_json::to_string(&Self { version: VERSION, ..self }).unwrap_or_default();
        let _ =
            storage().filter(|_| Self::load().is_ok()).map(|storage| storage.set_item(FORM, &text));
    }
}

/// A key that the user asked to keep for exactly this address.
pub fn kept_key(base_url: &str) -> Option<Secret> {
    storage()?.get_item(&key_name(base_url)).ok()?.map(|key| Secret::new(&key))
}

/// With no key, forgets the one that was kept.
pub fn keep_key(base_url: &str, key: Option<&Secret>) -> Result<()> {
    let kept = storage().and_then(|storage| match key {
        Some(key) => storage.set_item(&key_name(base_url), key.reveal()).ok(),
        None => storage.remove_item(&key_name(base_url)).ok(),
    });
    kept.ok_or(Error::Input(
        "the key cannot be kept, as the browser’s storage is full or turned off".into(),
    ))
}

fn key_name(base_url: &str) -> String {
    format!("masquerade/key/v{VERSION}/{base_url}")
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
