//! `masquerade compare`.

use std::path::PathBuf;

use anyhow::Result;
use masquerade_experiment::RunFile;
use masquerade_labs::{Compared, compare};

use crate::host::session::Session;
use crate::host::{files, recordings};
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Args {
    /// A run file
    first: PathBuf,
    /// Another, with some of the same tasks
    second: PathBuf,
}

pub fn execute(args: &Args) -> Result<Output> {
    let read = |path: &PathBuf| {
        files::read(path, RunFile::read).map(|file| (path.display().to_string(), file))
    };
    let named = [read(&args.first)?, read(&args.second)?];
    let files = named.each_ref().map(|(name, file)| (name.as_str(), file));
    let comparison = Session::offline()
        .perform(async |services| compare(files, &recordings::shipped(), services).await)?;
    let row = |one: &Compared| {
        let figures = [one.means[0], one.means[1], one.change].map(print::estimate);
        let counts = [one.tasks.len(), one.unpaired].map(|count| count.to_string());
        (one.measure.clone(), [&figures[..], &counts].concat())
    };
    let heads = ["First", "Second", "Change, paired", "Tasks", "Unpaired"];
    let mut lines = vec!["Intervals are 95%, over tasks. --json has each task's figures.".into()];
    lines.extend(print::table("Measure", &heads, comparison.measures.iter().map(row)));
    Output::new(&comparison, lines)
}
