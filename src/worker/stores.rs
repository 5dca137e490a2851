//! Which replies and vectors a run may draw on.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use masquerade_engine::formats::{Recording, RunFile};
use masquerade_engine::llm::Source;
use masquerade_engine::{Result, Store};

use super::Recordings;
use crate::browser::archive::{Archive, Saved};

#[derive(Default)]
pub struct Stores {
    pub recordings: Recordings,
    /// Replies from live runs and run files, kept apart so that none can pose as recorded.
    pub own: Store,
    has_run_file: Cell<bool>,
    /// The packs that `own` has a copy of.
    copied: RefCell<HashSet<String>>,
    /// The saved runs that it has a copy of, as they then stood.
    recalled: RefCell<Vec<Saved>>,
}

impl Stores {
    pub fn add_run_file(&self, store: Store) {
        self.own.absorb(store);
        self.has_run_file.set(true);
        self.copied.take();
    }

    pub fn has_run_file(&self) -> bool {
        self.has_run_file.get()
    }

    /// Takes in the replies that this browser has saved from a live source. Those in hand win.
    pub async fn recall(&self, source: &Source, is_live: bool) {
        // A run file may since have put its failures in the place of saved replies.
        if is_live && self.has_run_file() {
            self.recalled.take();
        }
        let recall = async {
            let archive = Archive::open().await?;
            for saved in archive.list().await? {
                if saved.about.base_url == source.base_url()
                    && !self.recalled.borrow().contains(&saved)
                {
                    let read =
                        archive.file(&saved.about.id).await.and_then(|file| RunFile::parse(&file));
                    read.into_iter().for_each(|file| self.own.fill_from(file.store));
                    self.recalled.borrow_mut().push(saved);
                }
            }
            Result::<()>::Ok(())
        };
        // Storage that cannot be read shows in the forecast, and is reported at the first write.
        if source.recording().is_none() {
            recall.await.unwrap_or_default();
        }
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
