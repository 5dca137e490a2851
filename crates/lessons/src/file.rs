//! A lesson's file, in TOML.

use masquerade_core::{Error, Result};
use toml::de::{DeTable, DeValue};

use crate::lesson::Mistake;
use crate::{Lesson, bad_input, check_version};

/// Well under what a link holds, with a hand-in round it.
const MOST_BYTES: usize = 500_000;

pub(crate) struct File(String);

impl File {
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            return bad_input(format!("the lesson has {} bytes; the limit is 500 kB", text.len()));
        }
        Ok(Self(text.into()))
    }

    pub fn lesson(&self) -> Result<Lesson> {
        let table: toml::Table = toml::from_str(&self.0).map_err(|error| self.explain(&error))?;
        // A newer lesson has fields that would otherwise be the complaint.
        if let Some(version) = table.get("version").and_then(toml::Value::as_integer) {
            check_version(version)
                .map_err(|error| self.locate(Mistake::at(&["version"], error)))?;
        }
        toml::from_str(&self.0).map_err(|error| self.explain(&error))
    }

    /// Adds the line of the deepest key that the file has.
    pub fn locate(&self, Mistake { path, cause }: Mistake) -> Error {
        let mut offset = 0;
        if let Ok(table) = DeTable::parse(&self.0) {
            let mut value = &DeValue::Table(table.into_inner());
            for key in &path {
                let item = key.parse::<usize>().ok().and_then(|place| value.get(place));
                let Some(inner) = item.or_else(|| value.get(key.as_str())) else { break };
                (offset, value) = (inner.span().start, inner.get_ref());
            }
        }
        self.at(offset, &cause)
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let is_curly = self.0.get(offset..).is_some_and(|rest| rest.starts_with(['“', '‘']));
        let advice = if is_curly { "; use straight quotes (\") round a text" } else { "" };
        let mut cause = error.message().trim().to_string();
        for expected in ["expected usize", "expected u32"] {
            cause = cause.replace(expected, "expected a whole number, with no quotes");
        }
        self.at(offset, &format!("{cause}{advice}"))
    }

    fn at(&self, offset: usize, cause: &str) -> Error {
        let line = 1 + self.0.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::Input(format!("line {line}: {cause}"))
    }
}

impl Lesson {
    pub fn file(&self) -> String {
        toml::to_string_pretty(self).expect("a lesson has no value that TOML lacks")
    }
}
