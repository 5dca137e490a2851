//! What the browser keeps of lessons between visits.

use std::collections::BTreeMap;

use masquerade_core::{Error, Result};
use masquerade_lessons::{Attempt, Lesson};
use serde::{Deserialize, Serialize};

use crate::browser::storage;

const KEY: &str = "masquerade/lessons";
const VERSION: u64 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notebook {
    version: u64,
    pub name: String,
    /// By each lesson's fingerprint.
    pub pages: BTreeMap<String, Page>,
    /// Those that came by link or file, so that the list has them.
    pub opened: Vec<Lesson>,
    /// Those that this teacher made or added. Only they and the shipped ones are marked against.
    pub taught: Vec<Lesson>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Page {
    pub attempt: Attempt,
    /// The last one that passed, which later play does not undo.
    pub passed: Option<Attempt>,
}

impl Notebook {
    pub fn load() -> Result<Self> {
        let newer =
            "a newer Masquerade saved your progress, so this one leaves it alone and keeps none";
        storage::load(KEY, VERSION).ok_or(Error::Input(newer.into()))
    }

    /// It reads afresh, so that two tabs keep each other's work.
    pub fn change(edit: impl FnOnce(&mut Self)) -> Result<()> {
        let mut notebook = Self { version: VERSION, ..Self::load()? };
        edit(&mut notebook);
        let text = serde_json::to_string(&notebook).unwrap_or_default();
        let fault = "progress cannot be kept, as the browser’s storage is full or turned off";
        storage::set(KEY, Some(&text)).ok_or(Error::Input(fault.into()))
    }

    /// In place of any with the same fingerprint.
    pub fn put(lessons: &mut Vec<Lesson>, lesson: &Lesson) {
        lessons.retain(|other| other.fingerprint() != lesson.fingerprint());
        lessons.push(lesson.clone());
    }
}
