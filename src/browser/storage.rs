//! What the browser keeps between visits, in local storage.

use leptos::prelude::window;
use serde::de::DeserializeOwned;

pub fn get(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

/// With no text, removes it. Nothing if the storage is full or turned off.
pub fn set(key: &str, text: Option<&str>) -> Option<()> {
    let storage = window().local_storage().ok()??;
    text.map_or_else(|| storage.remove_item(key), |text| storage.set_item(key, text)).ok()
}

/// Nothing if a later `version` wrote it. One that is missing or damaged starts afresh.
pub fn load<T: Default + DeserializeOwned>(key: &str, version: u64) -> Option<T> {
    let text = get(key).unwrap_or_default();
    let stored: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    let is_known = stored["version"].as_u64().is_none_or(|stored| stored <= version);
    is_known.then(|| serde_json::from_value(stored).unwrap_or_default())
}
