//! Which replies and vectors a run may draw on.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use masquerade_core::{Kit, Result};
use masquerade_experiment::{Lab, Library, RunFile};
use masquerade_models::{Source, Store};

use crate::browser::archive::{Archive, Saved};
use crate::browser::fetch;

pub fn site_recordings() -> Library {
    Library::new(async |name| {
        let bytes = fetch::bytes(&format!("recordings/{name}")).await;
        bytes.map_err(|error| error.within("this site lacks that recording"))
    })
}

pub struct Stores {
    pub recordings: Library,
    /// Replies from live runs and run files, kept apart so that none can pose as recorded.
    pub own: Store,
    /// The last run file that was opened, less its replies, and whose those were.
    opened: RefCell<Option<Rc<(Source, RunFile)>>>,
    /// The entries of the recordings that `own` has a copy of.
    copied: Cell<usize>,
    /// The saved runs that it has a copy of, as they then stood.
    recalled: RefCell<Vec<Saved>>,
}

impl Default for Stores {
    fn default() -> Self {
        let (own, opened, copied, recalled) = Default::default();
        Self { recordings: site_recordings(), own, opened, copied, recalled }
    }
}

impl Stores {
    pub fn add_run_file(&self, source: &Source, mut file: RunFile) {
        self.own.absorb(std::mem::take(&mut file.store));
        self.opened.replace(Some((source.clone(), file).into()));
        self.copied.take();
    }

    /// Takes in the replies that this browser has saved from a live source. Those in hand win.
    pub async fn recall(&self, source: &Source, is_live: bool) {
        // A run file may since have put its failures in the place of saved replies.
        if is_live && self.opened.borrow().is_some() {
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

    /// Loads what the experiment draws on.
    pub async fn choose(&self, experiment: &impl Lab) -> Result<(&Store, Rc<Kit>)> {
        let opened = self.opened.borrow().clone();
        let file = opened.as_ref().filter(|opened| opened.0 == *experiment.source());
        let kit = self.recordings.prepare(experiment, file.map(|opened| &opened.1)).await?;
        let recorded = &self.recordings.store;
        if experiment.source().recording().is_some() && opened.is_none() {
            return Ok((recorded, kit));
        }
        // A run file or a live model may bring what the recording lacks.
        let entries = recorded.replies.borrow().len() + recorded.vectors.borrow().len();
        if experiment.recording().is_some() && self.copied.replace(entries) != entries {
            self.own.absorb(recorded.clone());
        }
        Ok((&self.own, kit))
    }
}
