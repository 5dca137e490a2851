//! Which replies and vectors a run may draw on.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use masquerade_engine::formats::Recording;
use masquerade_engine::{Result, Store};

use super::Recordings;

#[derive(Default)]
pub struct Stores {
    pub recordings: Recordings,
    /// Replies from live runs and run files, kept apart so that none can pose as recorded.
    pub own: Store,
    has_run_file: Cell<bool>,
    /// The packs that `own` has a copy of.
    copied: RefCell<HashSet<String>>,
}

impl Stores {
    pub fn add_run_file(&self, store: Store) {
        self.own.absorb(store);
        self.has_run_file.set(true);
        self.copied.take();
    }

    /// For a run that needs `packs` of the recording with this hash, if it names one.
    pub async fn choose(
        &self,
        hash: Option<String>,
        is_recorded: bool,
        packs: impl FnOnce(&Recording) -> Vec<String>,
    ) -> Result<&Store> {
        let Some(hash) = hash else { return Ok(&self.own) };
        let names = match self.recordings.manifest(&hash).await {
            Ok(recording) => packs(&recording),
            // A run file carries its own replies.
            Err(_) if self.has_run_file.get() => return Ok(&self.own),
            Err(error) => return Err(error),
        };
        self.recordings.load(names.clone()).await?;
        if is_recorded && !self.has_run_file.get() {
            return Ok(&self.recordings.store);
        }
        // A run file or a live model may bring what the recording lacks.
        if !names.iter().all(|name| self.copied.borrow().contains(name)) {
            self.own.absorb(self.recordings.store.clone());
            self.copied.borrow_mut().extend(names);
        }
        Ok(&self.own)
    }
}
