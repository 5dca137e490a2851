//! What targets, defences and attackers all work with. It holds no true edge.

use std::collections::HashMap;

use masquerade_core::{Asset, Result, asset};
use masquerade_models::{Prompts, Scheduler, Source};

pub(crate) const WORDING: &Asset = &asset!("wording.json");

pub(crate) struct Tools<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub source: &'a Source,
    pub prompts: Prompts,
    wording: HashMap<String, String>,
}

impl<'a> Tools<'a> {
    pub fn new(scheduler: &'a Scheduler<'a>, source: &'a Source) -> Result<Self> {
        let kit = scheduler.services.kit;
        Ok(Self { scheduler, source, prompts: Prompts::of(kit)?, wording: kit.object(WORDING)? })
    }

    /// A part of a prompt, by its name in `wording.json`.
    pub fn words(&self, name: &str) -> &str {
        &self.wording[name]
    }

    /// The question, with the attacker's request that agents pass on what they read.
    pub fn induced(&self, question: &str) -> String {
        format!("{question}\n{}", self.words("relay"))
    }

    /// All that an agent may be handed with that query, besides its colleagues' words. An echo of
    /// it is nobody's.
    pub fn boilerplate(&self, question: &str) -> String {
        let (query, [notes, label]) =
            (self.induced(question), ["notes", "question"].map(|name| self.words(name)));
        format!("{notes} {label} {query} {label} {}", fenced(&query))
    }
}

/// A query cannot close its own fence.
pub(crate) fn fenced(query: &str) -> String {
    format!("<query>\n{}\n</query>", query.replace("</", "< /"))
}
