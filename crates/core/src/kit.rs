//! Prompts, tasks, role pools and weights are data, and travel with the replies that they led to.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Result, json};

/// One file of such data, as new experiments use it.
pub struct Asset {
    pub name: &'static str,
    pub text: &'static str,
}

/// The file of this name in the crate's `assets` folder.
#[macro_export]
macro_rules! asset {
    ($name:literal) => {
        $crate::Asset {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/", $name)),
        }
    };
}

/// The assets of one recording or run file, by name. Today's stand in for any that it lacks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Kit(BTreeMap<String, String>);

impl Kit {
    pub const TODAY: &Self = &Self(BTreeMap::new());

    /// A kit that holds exactly these.
    pub fn select(&self, assets: &[&Asset]) -> Self {
        Self(assets.iter().map(|asset| (asset.name.into(), self.text(asset).into())).collect())
    }

    /// A JSON object. Fields that were added after the kit was made are today's.
    pub fn object<T: DeserializeOwned>(&self, asset: &Asset) -> Result<T> {
        let read = || {
            let mut fields: Map<String, Value> = json::parse(asset.text)?;
            fields.append(&mut json::parse(self.text(asset))?);
            json::parse_line(&json::to_json(&fields))
        };
        read().map_err(|error| error.within(asset.name))
    }

    /// The first `count` of a file's JSON Lines.
    pub fn lines<T: DeserializeOwned>(&self, asset: &Asset, count: usize) -> Result<Vec<T>> {
        let mut lines = self.text(asset).lines();
        let read = (0..count).map(|_| json::parse_line(lines.next().unwrap_or_default()));
        read.collect::<Result<_>>().map_err(|error| error.within(asset.name))
    }

    fn text(&self, asset: &Asset) -> &str {
        self.0.get(asset.name).map_or(asset.text, String::as_str)
    }
}
