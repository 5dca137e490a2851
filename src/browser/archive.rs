//! Saved runs, in IndexedDB. Each reply has a key of its own, so no write depends on a read, and
//! two tabs cannot undo each other's.

use idb::{
    Database, DatabaseEvent, Factory, KeyRange, ObjectStore, ObjectStoreParams, Query,
    TransactionMode,
};
use masquerade_core::{Error, Result, bad_input};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wasm_bindgen::JsValue;

const DATABASE: &str = "masquerade";
const STORE: &str = "runs";
const VERSION: u32 = 1;

type Done<T> = std::result::Result<T, idb::Error>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub id: String,
    /// As in a run file, or `training`.
    pub lab: String,
    /// Where this browser got the replies; empty for a file that was added.
    pub base_url: String,
    pub model: String,
    /// In milliseconds since 1970.
    pub time: f64,
    pub is_finished: bool,
}

#[derive(Clone, PartialEq)]
pub struct Saved {
    pub about: About,
    pub name: String,
    /// Of an unfinished run.
    pub replies: u32,
}

impl About {
    /// Equal `identity` gives the same run, which is how one is resumed.
    pub fn new(identity: &str, lab: &str, base_url: &str, model: &str) -> Self {
        let id = Sha256::digest(identity)[..12].iter().map(|byte| format!("{byte:02x}")).collect();
        let [lab, base_url, model] = [lab, base_url, model].map(String::from);
        Self { id, lab, base_url, model, time: js_sys::Date::now(), is_finished: false }
    }
}

pub struct Archive(Database);

impl Drop for Archive {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Archive {
    pub async fn open() -> Result<Self> {
        let open = async || {
            let mut request = Factory::new()?.open(DATABASE, Some(VERSION))?;
            request.on_upgrade_needed(|event| {
                if let Ok(new) = event.database() {
                    let _ = new.create_object_store(STORE, ObjectStoreParams::new());
                }
            });
            request.await
        };
        open().await.map(Self).map_err(explain)
    }

    /// The newest first.
    pub async fn list(&self) -> Result<Vec<Saved>> {
        let list = async |store: &ObjectStore| {
            let mut all = Vec::new();
            for text in texts(store, "about/").await? {
                let Ok(about) = serde_json::from_str::<About>(&text) else { continue };
                let name = texts(store, &format!("name/{}", about.id)).await?.pop();
                let name = name.unwrap_or_else(|| format!("{} on {}", about.lab, about.model));
                let replies = under(&format!("file/{}/{{\"reply\"", about.id))?;
                all.push(Saved { about, name, replies: store.count(Some(replies))?.await? });
            }
            Ok(all)
        };
        let mut all = self.read(list).await?;
        all.sort_by(|a, b| b.about.time.total_cmp(&a.about.time));
        Ok(all)
    }

    /// As a run file.
    pub async fn file(&self, id: &str) -> Result<String> {
        let parts = self.read(async |store| texts(store, &format!("file/{id}/")).await).await?;
        let file = Some(parts.concat()).filter(|file| !file.is_empty());
        file.ok_or(bad_input!("that run is no longer saved here"))
    }

    /// `head` is a run file with no replies. Whatever the run already has stays.
    pub async fn begin(&self, about: &About, head: &str, lines: &[String]) -> Result<()> {
        self.write(|store| {
            put_about(store, about)?;
            put(store, &format!("file/{}/", about.id), head)?;
            put_lines(store, &about.id, lines)
        })
        .await
    }

    /// Puts one whole run file in place of the run's pieces.
    pub async fn replace(&self, about: &About, file: &str) -> Result<()> {
        self.write(|store| {
            store.delete(under(&format!("file/{}/", about.id))?)?;
            put_about(store, about)?;
            put(store, &format!("file/{}/whole", about.id), file)
        })
        .await
    }

    pub async fn append(&self, id: &str, lines: &[String]) -> Result<()> {
        self.write(|store| put_lines(store, id, lines)).await
    }

    pub async fn rename(&self, id: &str, name: &str) -> Result<()> {
        self.write(|store| put(store, &format!("name/{id}"), name)).await
    }

    pub async fn delete(&self, id: &str) -> Result<()> {
        let delete =
            |store: &ObjectStore, part| store.delete(under(&format!("{part}/{id}"))?).map(drop);
        self.write(|store| {
            ["about", "name", "file"].into_iter().try_for_each(|part| delete(store, part))
        })
        .await
    }

    async fn read<T>(&self, read: impl AsyncFnOnce(&ObjectStore) -> Done<T>) -> Result<T> {
        let transaction = self.0.transaction(&[STORE], TransactionMode::ReadOnly);
        let store = transaction.and_then(|all| all.object_store(STORE));
        read(&store.map_err(explain)?).await.map_err(explain)
    }

    /// All of it, or nothing.
    async fn write(&self, write: impl FnOnce(&ObjectStore) -> Done<()>) -> Result<()> {
        let transaction =
            self.0.transaction(&[STORE], TransactionMode::ReadWrite).map_err(explain)?;
        if let Err(error) = transaction.object_store(STORE).and_then(|store| write(&store)) {
            let _ = transaction.abort();
            return Err(explain(error));
        }
        let is_committed = transaction.await.is_ok_and(|end| end.is_committed());
        is_committed.then_some(()).ok_or(bad_input!("the browser’s storage is full, or turned off"))
    }
}

fn put(store: &ObjectStore, key: &str, text: &str) -> Done<()> {
    store.put(&JsValue::from(text), Some(&key.into())).map(drop)
}

fn put_about(store: &ObjectStore, about: &About) -> Done<()> {
    put(store, &format!("about/{}", about.id), &serde_json::to_string(about).unwrap_or_default())
}

/// A line of a run file opens with its kind and its hash, up to the first comma.
fn put_lines(store: &ObjectStore, id: &str, lines: &[String]) -> Done<()> {
    let key = |line: &str| format!("file/{id}/{}", line.split(',').next().unwrap_or_default());
    lines.iter().try_for_each(|line| put(store, &key(line), line))
}

fn under(prefix: &str) -> Done<Query> {
    Ok(KeyRange::bound(&prefix.into(), &format!("{prefix}\u{ffff}").into(), None, None)?.into())
}

async fn texts(store: &ObjectStore, prefix: &str) -> Done<Vec<String>> {
    let values = store.get_all(Some(under(prefix)?), None)?.await?;
    Ok(values.iter().filter_map(JsValue::as_string).collect())
}

fn explain(error: idb::Error) -> Error {
    let cause = error.to_string();
    if cause.contains("VersionError") {
        return bad_input!(
            "the runs in this browser were saved by a newer Masquerade; open that release"
        );
    }
    let cause = cause.lines().next().unwrap_or_default();
    bad_input!("the browser’s storage cannot be used ({cause})")
}
