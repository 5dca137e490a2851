//! What the browser keeps of the form between visits.

use std::collections::BTreeMap;

use masquerade_core::{Error, Result, bad_input};
use masquerade_models::{Provider, Secret};
use serde::{Deserialize, Serialize};

use crate::browser::storage;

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
        let newer = "a newer Masquerade saved this form, so it starts empty and is not saved";
        storage::load(FORM, VERSION).ok_or(Error::Input(newer.into()))
    }

    pub fn save(self) {
        let text = serde_json::to_string(&Self { version: VERSION, ..self }).unwrap_or_default();
        Self::load().is_ok().then(|| storage::set(FORM, Some(&text)));
    }
}

/// A key that the user asked to keep for exactly this address.
pub fn kept_key(base_url: &str) -> Option<Secret> {
    storage::get(&key_name(base_url)).map(|key| Secret::new(&key))
}

/// With no key, forgets the one that was kept.
pub fn keep_key(base_url: &str, key: Option<&Secret>) -> Result<()> {
    let kept = storage::set(&key_name(base_url), key.map(Secret::reveal));
    kept.ok_or(bad_input!("the key cannot be kept, as the browser’s storage is full or turned off"))
}

fn key_name(base_url: &str) -> String {
    format!("masquerade/key/v{VERSION}/{base_url}")
}
