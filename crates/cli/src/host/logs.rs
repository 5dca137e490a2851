//! A system's logs and team files, on disk.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use masquerade_core::limits;
use masquerade_import::{System, SystemReader};
use masquerade_topology::Traces;
use walkdir::{DirEntry, WalkDir};

use super::files::is_hidden;
use crate::print;

#[derive(clap::Args)]
pub struct Logs {
    /// Files or folders of OpenTelemetry, Langfuse, LangSmith, MLflow, Phoenix, OpenAI Agents SDK or AutoGen logs,
    /// or JSON Lines of {"task": …, "agents": [{"role": …, "output": …}], "edges": [[0, 1]], "team": …}
    #[arg(required = true)]
    logs: Vec<PathBuf>,
    /// The team, in any format that `import` reads; may be repeated. This confirms that its edges say
    /// who reads whom, for runs whose logs do not
    #[arg(long, value_name = "FILE")]
    team: Vec<PathBuf>,
    /// Believe the team's edges even where the logs show others
    #[arg(long, requires = "team")]
    trust_team: bool,
}

impl Logs {
    /// Every file that would be read, those in folders too.
    pub fn paths(&self) -> Vec<PathBuf> {
        let entries = self.team.iter().chain(&self.logs).flat_map(|path| walk(path).flatten());
        entries.map(DirEntry::into_path).collect()
    }

    /// Also gives notes on how they were read, which it has printed.
    pub fn read(&self, needs_edges: bool) -> Result<(Traces, Option<System>, Vec<String>)> {
        let mut logged = read_system(&self.logs)?;
        let mut traces =
            Traces::take_from(&mut logged).with_context(|| self.logs[0].display().to_string())?;
        let mut notes = logged.warnings;
        let team = (!self.team.is_empty()).then(|| read_system(&self.team)).transpose()?;
        if let Some(team) = team.as_ref().filter(|_| needs_edges) {
            let assumed;
            (traces, assumed) = if self.trust_team { traces.without_edges() } else { traces }
                .with_edges_of(team)?;
            notes.extend([team.warnings.clone(), assumed].concat());
        }
        notes.iter().for_each(|note| print::warn(note));
        Ok((traces, team, notes))
    }
}

/// Any mixture of team files, logs and folders of them.
pub fn read_system(paths: &[PathBuf]) -> Result<System> {
    let mut reader = SystemReader::default();
    for path in paths {
        if !path.is_dir() {
            reader.add(&path.display().to_string(), open(path)?)?;
            continue;
        }
        for entry in walk(path) {
            let entry = entry?;
            if entry.path().is_file() {
                reader.add_from_folder(&entry.path().display().to_string(), open(entry.path())?)?;
            }
        }
    }
    Ok(reader.finish()?)
}

/// Leaves out hidden files and folders, such as `.git` and `.env`.
fn walk(path: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + use<> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
    WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown)
}

fn open(path: &Path) -> Result<File> {
    let open = || -> Result<File> {
        let file = File::open(path)?;
        limits::check_log_size(file.metadata()?.len())?;
        Ok(file)
    };
    open().with_context(|| path.display().to_string())
}
