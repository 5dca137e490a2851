//! The recordings that the command carries.

use std::io::{Cursor, Read};
use std::path::PathBuf;

use masquerade_core::{Result, bad_input};
use masquerade_experiment::Library;
use zip::ZipArchive;

const PACKED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recordings.zip"));

pub fn shipped() -> Library {
    Library::new(async |name| unpack(&name))
}

/// The shipped files stand in for any that the folder lacks.
pub fn in_folder(folder: PathBuf) -> Library {
    Library::new(move |name| {
        std::future::ready(std::fs::read(folder.join(&name)).or_else(|_| unpack(&name)))
    })
}

fn unpack(name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = || {
        ZipArchive::new(Cursor::new(PACKED)).ok()?.by_name(name).ok()?.read_to_end(&mut bytes).ok()
    };
    read().ok_or_else(|| bad_input!("this release does not ship the recording {name}"))?;
    Ok(bytes)
}
