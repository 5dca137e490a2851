//! `masquerade train`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use masquerade_experiment::RunFile;
use masquerade_topology::designers::{self, Designer, Training};

use crate::choices::designer;
use crate::host::columns::Columns;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::host::{benchmarks, files};
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Args {
    /// Where to save the weights
    weights: PathBuf,
    #[arg(long, value_parser = designer())]
    designer: Designer,
    /// Train on these tasks, in place of the practice tasks. Keep them apart from those you test on
    #[arg(long, value_name = "FILE")]
    tasks: Option<PathBuf>,
    #[command(flatten)]
    columns: Columns,
    /// Team runs to learn from
    #[arg(long, value_name = "N", default_value_t = Training::RUNS)]
    runs: usize,
    /// Picks the first weights and the teams that are tried
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The cap on an agent's reply
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// Run the model's code on this machine, in a limited child process, to grade code tasks
    #[arg(long)]
    run_code: bool,
    #[command(flatten)]
    live: LiveArgs,
}

pub fn execute(args: &Args) -> Result<Output> {
    let inputs = args.tasks.iter().flat_map(|path| benchmarks::files(path).unwrap_or_default());
    refuse_clashes(&[("WEIGHTS", Some(&args.weights)), args.live.spending.output()], inputs)?;
    let mut session = Session::new(&args.live)?;
    session.run_code(args.run_code)?;
    let source = session.source.clone().context("training needs --base-url and --model")?;
    let mut training = Training::new(args.designer, source);
    (training.runs, training.seed) = (args.runs, args.seed);
    training.max_tokens = args.max_tokens.unwrap_or(training.max_tokens);
    match &args.tasks {
        Some(path) => training.tasks = benchmarks::read(path, &args.columns)?,
        None if args.run_code => {}
        None => {
            print::warn("without --run-code, the practice tasks that are code are left out");
            training.tasks.retain(|task| task.tests.is_none());
        }
    }
    let has_code = training.tasks.iter().any(|task| task.tests.is_some());
    ensure!(args.run_code || !has_code, "training on code tasks needs --run-code");

    session.begin(&RunFile::default())?;
    let weights = session.perform(async |services| designers::train(&training, services).await)?;
    files::replace(&args.weights, (serde_json::to_string(&weights)? + "\n").as_bytes())?;
    let (title, path) = (args.designer.title(), args.weights.display());
    let (graded, solved) = (weights.graded, weights.solved);
    let summary = format!(
        "Trained {title} on {graded} graded runs, {solved} of them solved, and wrote {path}."
    );
    Output::new(&weights, vec![summary])
}
