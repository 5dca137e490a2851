//! The built site, in memory, so that no address can reach any other file.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

const MOST_BYTES: u64 = 1_000_000_000;
const INDEX: &str = "index.html";

#[derive(Default)]
pub struct Site {
    files: HashMap<String, Vec<u8>>,
    bytes: u64,
    /// The folder of its page, as an archive may have one round everything.
    root: String,
}

impl Site {
    pub fn read(path: &Path) -> Result<Self> {
        let mut site = Self::default();
        if path.is_dir() {
            // Before anything is read, as a wrong folder may be a large and private one.
            let is_site = path.join(INDEX).is_file() && path.join("worker.js").is_file();
            ensure!(is_site, "this is not a built Masquerade site");
            site.add_folder(path)?;
        } else {
            let mut archive = zip::ZipArchive::new(File::open(path)?)
                .context("this is not a whole zip archive")?;
            for place in 0..archive.len() {
                let file = archive.by_index(place)?;
                site.add(file.name().into(), file)?;
            }
        }
        let roots = site.files.keys().filter_map(|name| name.strip_suffix(INDEX));
        site.root = roots.min_by_key(|root| root.len()).context("it has no index.html")?.into();
        Ok(site)
    }

    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.files.get(&format!("{}{name}", self.root)).map(Vec::as_slice)
    }

    /// Links are not followed.
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        for entry in WalkDir::new(folder) {
            let entry = entry.map_err(|error| anyhow::anyhow!("{error}"))?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder)?.to_string_lossy();
                self.add(name.replace(MAIN_SEPARATOR, "/"), File::open(entry.path())?)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, name: String, file: impl Read) -> Result<()> {
        let mut content = Vec::new();
        let read = file.take(MOST_BYTES + 1 - self.bytes).read_to_end(&mut content);
        self.bytes += read.with_context(|| format!("{name} cannot be read"))? as u64;
        ensure!(self.bytes <= MOST_BYTES, "it holds more than the limit of 1 GB");
        self.files.insert(name, content);
        Ok(())
    }
}
