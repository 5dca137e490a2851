//! Tasks from a file, from a folder of files, or from a benchmark's published address.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use masquerade_core::{Error, Task, limits};
use masquerade_files::{Sheet, read_tasks};
use masquerade_topology::study::{Benchmark, interleave};

use super::columns::Columns;
use super::http;
use crate::print;

/// A folder's files take turns, as MMLU's subjects do.
pub fn read(path: &Path, columns: &Columns) -> Result<Vec<Task>> {
    if path.is_dir() {
        let paths = files(path).with_context(|| path.display().to_string())?;
        ensure!(!paths.is_empty(), "{} holds no files", path.display());
        let each = paths.iter().map(|path| read(path, columns));
        return Ok(interleave(each.collect::<Result<_>>()?));
    }
    let file = columns.read(path, Sheet::Tasks, read_tasks)?;
    file.warnings.iter().for_each(|warning| print::warn(&format!("{}: {warning}", path.display())));
    Ok(file.tasks)
}

/// The files that [`read`] reads.
pub fn files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let listed = path.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths = listed.collect::<std::io::Result<Vec<_>>>()?;
    let is_hidden = |path: &Path| path.file_name().is_some_and(super::files::is_hidden);
    paths.retain(|path| path.is_file() && !is_hidden(path));
    paths.sort();
    Ok(paths)
}

pub fn download(benchmark: Benchmark) -> Result<Vec<Task>> {
    let client = ureq::Agent::from(http::client().build());
    let get = |url: &str| {
        client.get(url).call()?.body_mut().with_config().limit(limits::FILE_BYTES).read_to_vec()
    };
    let fetch = async |url: &str| get(url).map_err(|error| Error::Input(format!("{url}: {error}")));
    let title = benchmark.title();
    let flag = format!("--benchmark {}=PATH", title.to_lowercase());
    futures::executor::block_on(benchmark.download(fetch))
        .with_context(|| format!("cannot load {title}; you can give its file with {flag}"))
}
