//! Reading and writing files, with the path in every error.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use masquerade_core::limits;

use super::outputs::resolve;

pub fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> masquerade_core::Result<T>) -> Result<T> {
    parse(&bytes_of(path)?).with_context(|| path.display().to_string())
}

pub fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        limits::check_file_size(fs::metadata(path)?.len())?;
        read_limited(File::open(path)?)
    };
    read().with_context(|| path.display().to_string())
}

pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn standard_input() -> Result<String> {
    masquerade_files::decode_text(&read_limited(io::stdin())?).context("standard input")
}

/// Replaces the file in one step, so that a kill leaves either the old content or the new.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let old = fs::metadata(path).ok();
        // A rename would put a plain file in the place of a device, a pipe or a link.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fs::write(path, content);
        }
        let path = &resolve(path);
        let partial = Partial::write(path, content, old.is_some())?;
        old.map_or(Ok(()), |old| partial.take_access_of(&old))?;
        fs::rename(&partial.path, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a file that only its owner can read, whole or not at all. One that exists stays as it is.
pub fn create_private(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = &resolve(path);
        let partial = Partial::write(path, content, true)?;
        // A link cannot replace what another process has just made, but some file systems have none.
        match fs::hard_link(&partial.path, path) {
            Err(_) if !path.exists() => fs::rename(&partial.path, path),
            _ => Ok(()),
        }
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// New content beside the file that it is for. It is removed unless it has been renamed.
struct Partial {
    path: PathBuf,
    file: File,
}

impl Partial {
    #[cfg_attr(not(unix), expect(unused_variables))]
    fn write(target: &Path, content: &[u8], is_private: bool) -> io::Result<Self> {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let path = target.with_added_extension(format!("{}.partial", std::process::id()));
        // A killed process may have had the same id.
        let _ = fs::remove_file(&path);
        let mut options = File::options();
        #[cfg(unix)]
        options.mode(if is_private { 0o600 } else { 0o666 });
        let mut partial = Self { file: options.write(true).create_new(true).open(&path)?, path };
        partial.file.write_all(content)?;
        partial.file.sync_all()?;
        Ok(partial)
    }

    fn take_access_of(&self, old: &fs::Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            // Only root may give a file away.
            let _ = fchown(&self.file, Some(old.uid()), None);
            if fchown(&self.file, None, Some(old.gid())).is_err() {
                // The old group's rights must not pass to another group.
                return self.file.set_permissions(fs::Permissions::from_mode(old.mode() & 0o707));
            }
        }
        self.file.set_permissions(old.permissions())
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Keeps a second run from writing the same file. It is a file beside it, as that one gets replaced.
pub struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    /// Nothing where no lock can be had, as beside a device.
    pub fn take(target: &Path) -> Result<Option<Self>> {
        let path = resolve(target).with_added_extension("lock");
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

pub fn append(path: &Path, content: &[u8]) -> Result<()> {
    let add = || fs::OpenOptions::new().create(true).append(true).open(path)?.write_all(content);
    add().with_context(|| path.display().to_string())
}
