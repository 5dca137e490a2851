//! Reading and writing files, with the path in every error.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use masquerade_engine::formats::import::System;
use masquerade_engine::{formats, limits};

pub fn read<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> masquerade_engine::Result<T>,
) -> Result<T> {
    parse(&bytes_of(path)?).with_context(|| path.display().to_string())
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        limits::check_file_size(fs::metadata(path)?.len())?;
        read_limited(File::open(path)?)
    };
    read().with_context(|| path.display().to_string())
}

/// Any mixture of team files and logs.
pub fn read_system(paths: &[PathBuf]) -> Result<System> {
    let load = |path: &PathBuf| Ok((path.display().to_string(), bytes_of(path)?));
    let files = paths.iter().map(load).collect::<Result<Vec<_>>>()?;
    let named: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
    Ok(formats::read_system(&named)?)
}

pub fn standard_input() -> Result<String> {
    formats::decode_text(&read_limited(std::io::stdin())?).context("standard input")
}

/// `flag` names `out` in the message.
pub fn refuse_overwriting<'a>(
    flag: &str,
    out: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let Ok(out) = out.canonicalize() else { return Ok(()) };
    let is_input =
        inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == out));
    ensure!(!is_input, "{flag} would overwrite one of the inputs");
    Ok(())
}

/// Replaces the file in one step, so that a kill leaves either the old content or the new.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> std::io::Result<()> {
        // A rename would put a plain file in the place of a device, a pipe or a link.
        if fs::metadata(path).is_ok_and(|old| !old.is_file()) {
            return fs::write(path, content);
        }
        let path = &fs::canonicalize(path).unwrap_or_else(|_| path.into());
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
        let mut file = File::create(&partial)?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(partial, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Keeps a second run from writing the same file. It is a file beside it, as that one gets replaced.
pub struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    /// Nothing where no lock can be had, as beside a device.
    pub fn take(target: &Path) -> Result<Option<Self>> {
        let path =
            fs::canonicalize(target).unwrap_or_else(|_| target.into()).with_added_extension("lock");
        let is_plain = fs::metadata(target).ok().is_none_or(|old| old.is_file());
        let open = || File::options().create(true).append(true).open(&path).ok();
        let Some(file) = is_plain.then(open).flatten() else { return Ok(None) };
        let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
        ensure!(!is_taken, "another run is writing to {}", target.display());
        Ok(Some(Self { path, _held: file }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Pipes have no size to check beforehand.
fn read_limited(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
