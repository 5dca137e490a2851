//! The flag that says which column of a file holds what.

use std::path::Path;

use anyhow::Result;
use masquerade_core::{Error, bad_input};
use masquerade_files::{Sheet, text_of};

use super::files;

#[derive(clap::Args, Default)]
pub struct Columns {
    /// What a column of the file holds, as Frage=question or Notes=ignored; may be repeated
    #[arg(long, value_name = "NAME=PART")]
    column: Vec<String>,
}

type Parser<T> = fn(&[u8]) -> Result<T, Error>;

impl Columns {
    pub fn read<T>(&self, path: &Path, sheet: Sheet, parse: Parser<T>) -> Result<T> {
        files::read(path, |bytes| self.parse(bytes, sheet, parse))
    }

    pub fn parse<T>(&self, bytes: &[u8], sheet: Sheet, parse: Parser<T>) -> Result<T, Error> {
        match self.column.is_empty() {
            true => parse(bytes),
            false => parse(self.relabel(sheet, &text_of(bytes)?)?.as_bytes()),
        }
    }

    fn relabel(&self, sheet: Sheet, text: &str) -> Result<String, Error> {
        let mut preview = sheet.preview(text).ok_or(bad_input!("it has no columns to name"))?;
        for given in &self.column {
            let (name, part) = given.rsplit_once('=').unwrap_or((given, ""));
            let names: Vec<_> = preview.columns.iter().map(|column| column.0.as_str()).collect();
            let parts: Vec<_> = sheet.parts().iter().map(|part| part.name()).collect();
            let find = |all: &[&str], wanted: &str, kind: &str| {
                let wanted = wanted.trim().to_lowercase();
                let found = all.iter().position(|one| one.to_lowercase() == wanted);
                found.ok_or_else(|| {
                    bad_input!("--column {given}: the {kind} are {}", all.join(", "))
                })
            };
            let (column, part) = (find(&names, name, "columns")?, find(&parts, part, "parts")?);
            preview.assign(column, sheet.parts()[part]);
        }
        preview.relabel(text)
    }
}
