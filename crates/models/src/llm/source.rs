//! Whose replies an experiment uses.

use std::collections::BTreeMap;

use masquerade_core::{Key, Result, bad_input};
use serde::{Deserialize, Serialize};

use super::{Endpoint, Secret};

/// Whose replies an experiment uses. It holds no secret, so it travels in links and files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedSource")]
pub struct Source {
    pub base_url: String,
    pub model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<Key>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<Role, String>,
}

/// Work that may go to another model than the agents', at the same address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Writes a defence's paraphrases and evidence.
    Paraphraser,
    /// Judges conduct, screens inputs and acts as Doctor.
    Judge,
    /// Gives CIA its weak supervision.
    Attacker,
}

impl Source {
    /// Drops any credentials and query from the address.
    pub fn live(base_url: &str, model: &str) -> Result<Self> {
        let endpoint = Endpoint::at(None, &Secret::new(base_url), &Secret::default())?;
        match model.trim() {
            "" => Err(bad_input!("the model's name is empty")),
            model => Ok(Self { model: model.into(), ..endpoint.source().clone() }),
        }
    }

    /// For work that asks no model.
    pub fn nobody() -> Self {
        Self {
            base_url: String::new(),
            model: String::new(),
            recording: None,
            models: Default::default(),
        }
    }

    /// An empty name leaves the role to the agents' model.
    pub fn with_model_for(mut self, role: Role, model: &str) -> Self {
        match model.trim() {
            "" => self.models.remove(&role),
            model => self.models.insert(role, model.into()),
        };
        self
    }

    pub fn base_url(&self) -> &str {
        &self.base_url
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// Nothing where the agents' model does that work too.
    pub fn model_for(&self, role: Role) -> Option<&str> {
        self.models.get(&role).map(String::as_str)
    }

    pub fn for_role(&self, role: Role) -> Self {
        Self { model: self.model_for(role).unwrap_or(&self.model).into(), ..self.clone() }
    }

    /// The hash of the recording to replay, if the replies come from one.
    pub fn recording(&self) -> Option<String> {
        self.recording.map(String::from)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UncheckedSource {
    base_url: String,
    model: String,
    recording: Option<Key>,
    #[serde(default)]
    models: BTreeMap<Role, String>,
}

impl TryFrom<UncheckedSource> for Source {
    type Error = masquerade_core::Error;

    fn try_from(given: UncheckedSource) -> Result<Self> {
        let mut source = Self::live(&given.base_url, &given.model)?;
        source.recording = given.recording;
        let roles = given.models.iter();
        Ok(roles.fold(source, |source, (role, model)| source.with_model_for(*role, model)))
    }
}
