//! `masquerade tasks`.

use std::path::PathBuf;

use anyhow::Result;
use masquerade_files::{Sheet, read_tasks};

use crate::host::columns::Columns;
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    /// GSM8K, SVAMP, MMLU or HumanEval as published, or CSV or JSON with `question` and `answer`
    file: PathBuf,
    #[command(flatten)]
    columns: Columns,
}

pub fn execute(args: &Args) -> Result<Output> {
    let file = args.columns.read(&args.file, Sheet::Tasks, read_tasks)?;
    let tasks = (1..).zip(&file.tasks).flat_map(|(number, task)| {
        let mut question = task.question.lines();
        let first = format!("{number}. {}", question.next().unwrap_or_default());
        let rest = question.map(|line| format!("   | {line}"));
        [first].into_iter().chain(rest).chain([format!("   Answer: {}", task.answer)])
    });
    let warnings =
        file.warnings.iter().map(|warning| format!("Skipped {}, {warning}", args.file.display()));
    let total = format!("{} tasks read, {} skipped.", file.tasks.len(), file.warnings.len());
    Output::new(&file, tasks.chain(warnings).chain([total]).collect())
}
