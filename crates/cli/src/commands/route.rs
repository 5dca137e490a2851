//! `masquerade route`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use masquerade_files::{Sheet, decode_text, read_outcomes};
use masquerade_routing::{Operator, calibrate};
use serde_json::json;

use crate::host::columns::Columns;
use crate::host::files;
use crate::host::outputs::refuse_clashes;
use crate::host::session::Session;
use crate::print::{self, Output};

/// Enough to tell an operator from a sheet.
const OPENING_BYTES: usize = 65_536;

#[derive(clap::Args)]
pub struct Args {
    /// CSV with `question` and a 0/1 column for each agent; or an exported operator
    outcomes: PathBuf,
    #[command(flatten)]
    columns: Columns,
    /// One query a line
    #[arg(long, value_name = "FILE", required_unless_present = "export")]
    queries: Option<PathBuf>,
    /// Write the operator as JSON
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Fit on kernel features, which is slower and often more accurate
    #[arg(long)]
    kernel: bool,
    /// Abstain when the winner leads by less than this; scores run from about -1 to 1
    #[arg(long, value_name = "X")]
    margin: Option<f32>,
}

pub fn execute(args: &Args) -> Result<Output> {
    let is_in_range = args.margin.is_none_or(|margin| (0.0..=2.0).contains(&margin));
    ensure!(is_in_range, "--margin must be from 0 to 2");
    let text = args.queries.as_ref().map(|path| files::read(path, decode_text));
    let text = text.transpose()?.unwrap_or_default();
    let queries: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    ensure!(args.queries.is_none() || !queries.is_empty(), "the file of queries is empty");

    if text.trim_end().lines().count() > queries.len() {
        print::warn("blank lines in the file of queries get no pick");
    }
    let inputs = args.queries.iter().chain([&args.outcomes]);
    refuse_clashes(&[("--export", args.export.as_deref())], inputs)?;

    let session = Session::offline();
    let (bytes, name) = (files::bytes_of(&args.outcomes)?, || args.outcomes.display().to_string());
    let opening = decode_text(&bytes[..bytes.len().min(OPENING_BYTES)]);
    let is_operator = opening.is_ok_and(|text| text.trim_start().starts_with('{'));
    let (mut operator, warnings) = if is_operator {
        ensure!(!args.kernel, "--kernel needs outcomes to fit on, not an operator");
        (Operator::read(&bytes).with_context(name)?, Vec::new())
    } else {
        let outcomes =
            args.columns.parse(&bytes, Sheet::Outcomes, read_outcomes).with_context(name)?;
        drop(bytes);
        session.perform(async |services| calibrate(&outcomes, args.kernel, services).await)?
    };
    warnings.iter().for_each(|warning| print::warn(warning));
    operator.margin = args.margin.unwrap_or(operator.margin);
    let picks = session.perform(async |services| operator.route(&queries, services).await)?;

    let line = |(pick, query): (&Option<String>, &&str)| {
        format!("{}\t{query}", pick.as_deref().unwrap_or("(abstains)"))
    };
    let mut lines: Vec<_> = picks.iter().zip(&queries).map(line).collect();
    if let Some(path) = &args.export {
        files::replace(path, operator.to_json().as_bytes())?;
        lines.push(format!("Wrote the operator to {}.", path.display()));
    }
    Output::new(&json!({"picks": picks, "warnings": warnings}), lines)
}
