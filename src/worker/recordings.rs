//! The site's recordings, loaded task by task as they are needed.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use futures::future::try_join_all;
use masquerade_engine::formats::Recording;
use masquerade_engine::{Result, Store};

use crate::browser::fetch;

#[derive(Default)]
pub struct Recordings {
    pub store: Store,
    manifests: RefCell<HashMap<String, Rc<Recording>>>,
    loaded_packs: RefCell<HashSet<String>>,
}

impl Recordings {
    pub async fn manifest(&self, hash: &str) -> Result<Rc<Recording>> {
        if let Some(known) = self.manifests.borrow().get(hash) {
            return Ok(known.clone());
        }
        let name = Recording::manifest_name(hash);
        let bytes =
            file(&name).await.map_err(|error| error.within("this site lacks that recording"))?;
        let recording = Rc::new(Recording::read(&name, &bytes)?);
        self.manifests.borrow_mut().insert(hash.into(), recording.clone());
        Ok(recording)
    }

    /// Whether there was anything left to load.
    pub async fn load(&self, names: impl IntoIterator<Item = String>) -> Result<bool> {
        let missing: Vec<_> =
            names.into_iter().filter(|name| !self.loaded_packs.borrow().contains(name)).collect();
        let load_pack = async |name: String| -> Result<()> {
            self.store.absorb(Recording::read_pack(&name, &file(&name).await?)?);
            self.loaded_packs.borrow_mut().insert(name);
            Ok(())
        };
        Ok(!try_join_all(missing.into_iter().map(load_pack)).await?.is_empty())
    }
}

async fn file(name: &str) -> Result<Vec<u8>> {
    fetch::bytes(&format!("recordings/{name}")).await
}
