//! Recordings: a manifest and its packs, each file named by its hash, so a link pins them all.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{RunFile, VERSION, check_version, json, run_file};
use crate::error::bad_input;
use crate::key::Key;
use crate::llm::Source;
use crate::topology::Coverage;
use crate::{Result, Store};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    version: u32,
    source: Source,
    coverage: Coverage,
    /// The packs of each built-in task. Extending a recording adds packs and changes none.
    packs: Vec<Vec<Key>>,
    /// What the studies' presets need besides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    study_packs: Vec<Key>,
    /// What each [`Lab`](crate::Lab) needs besides, by its name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    lab_packs: BTreeMap<String, Vec<Key>>,
}

impl Recording {
    /// A copy of the manifest that new experiments use.
    pub const CURRENT: &str = "current.json";

    /// The file that holds the manifest with this hash.
    pub fn manifest_name(hash: &str) -> String {
        format!("{hash}.json")
    }

    /// Reads a manifest, and checks it against the hash in its name.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let read = || {
            let recording: Self = json::parse(&String::from_utf8_lossy(bytes))?;
            check_version(recording.version.into())?;
            if name != Self::CURRENT && name != Self::manifest_name(&recording.hash().to_string()) {
                return Err(bad_input!("its content does not match its hash"));
            }
            Ok(recording)
        };
        read().map_err(|error| error.within(&format!("the recording {name}")))
    }

    /// Reads a pack, and checks it against the hash in its name.
    pub fn read_pack(name: &str, bytes: &[u8]) -> Result<Store> {
        if name != pack_name(&Key::of(bytes)) {
            return Err(bad_input!("the recording's file {name} does not match its hash"));
        }
        Ok(RunFile::parse(&String::from_utf8_lossy(bytes))?.store)
    }

    /// The files of a recording of `tasks`, as names and contents. What an `earlier` recording
    /// of the same source holds is referred to, not repeated.
    pub fn write(
        source: &Source,
        coverage: Coverage,
        tasks: Vec<Store>,
        earlier: Option<(&Self, &[Store])>,
    ) -> Vec<(String, String)> {
        let study_packs = earlier.map(|(old, _)| old.study_packs.clone()).unwrap_or_default();
        let mut recording = Self {
            version: VERSION,
            source: source.clone(),
            coverage,
            packs: Vec::new(),
            study_packs,
            lab_packs: earlier.map(|(old, _)| old.lab_packs.clone()).unwrap_or_default(),
        };
        let mut files = Vec::new();
        for (task, store) in tasks.into_iter().enumerate() {
            let mut packs = Vec::new();
            if let Some((held, stored)) =
                earlier.and_then(|(old, stores)| old.packs.get(task).zip(stores.get(task)))
            {
                packs.clone_from(held);
                store.remove_all(stored);
            }
            files.extend(add_pack(&mut packs, &store));
            recording.packs.push(packs);
        }
        files.extend(recording.manifests());
        files
    }

    /// The files that add what the studies `need` to this recording, which `holds` the rest.
    pub fn write_studies(&self, need: Store, holds: &Store) -> Vec<(String, String)> {
        need.remove_all(holds);
        let mut recording = self.clone();
        let pack = add_pack(&mut recording.study_packs, &need);
        pack.into_iter().chain(recording.manifests()).collect()
    }

    /// The same, for the lab of this name.
    pub fn write_lab(&self, lab: &str, need: Store, holds: &Store) -> Vec<(String, String)> {
        need.remove_all(holds);
        let mut recording = self.clone();
        let pack = add_pack(recording.lab_packs.entry(lab.into()).or_default(), &need);
        pack.into_iter().chain(recording.manifests()).collect()
    }

    pub(crate) fn lab_pack_names(&self, lab: &str) -> Vec<String> {
        self.lab_packs.get(lab).into_iter().flatten().map(pack_name).collect()
    }

    fn manifests(&self) -> [(String, String); 2] {
        let names = [Self::manifest_name(&self.hash().to_string()), Self::CURRENT.into()];
        names.map(|name| (name, json::to_json(self) + "\n"))
    }

    /// The source for experiments that replay this recording.
    pub fn source(&self) -> Source {
        Source { recording: Some(self.hash()), ..self.source.clone() }
    }

    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// The files that hold a built-in task's replies.
    pub fn pack_names(&self, task: usize) -> Vec<String> {
        self.packs.get(task).into_iter().flatten().map(pack_name).collect()
    }

    /// All the files that a study may draw on.
    pub fn all_pack_names(&self) -> Vec<String> {
        self.packs.iter().flatten().chain(&self.study_packs).map(pack_name).collect()
    }

    fn hash(&self) -> Key {
        Key::of(json::to_json(self))
    }
}

/// Lists a pack of the store's entries, if it has any, and returns its name and content.
fn add_pack(packs: &mut Vec<Key>, store: &Store) -> Option<(String, String)> {
    let entries = Some(run_file::entries(store)).filter(|entries| !entries.is_empty())?;
    let content = run_file::header() + &entries;
    packs.push(Key::of(&content));
    Some((pack_name(&Key::of(&content)), content))
}

fn pack_name(hash: &Key) -> String {
    format!("{hash}.jsonl")
}
