//! `masquerade protect`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use masquerade_core::Kind;
use masquerade_experiment::RunFile;
use masquerade_files::decode_text;
use masquerade_topology::{AnswerSource, DefenceKind};
use serde_json::json;

use super::defence_flags::DefenceFlags;
use crate::choices::{defence, one_of};
use crate::host::files;
use crate::host::logs::Logs;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// The defence
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = defence())]
    defence: DefenceKind,
    /// Where to write what may be published
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The secret seed, made on first use. Keep it: with a new one the decoy changes
    #[arg(long, value_name = "FILE", default_value = "masquerade.seed")]
    seed_file: PathBuf,
    /// Also publish the real answer: a number, a choice, or its whole text
    #[arg(long, required_if_eq("defence", "withhold"), value_parser = one_of([("number", Kind::Number), ("choice", Kind::Choice), ("whole", Kind::Text)]))]
    answer: Option<Kind>,
    /// The agent whose last output is the answer, where the logs do not say
    #[arg(long, value_name = "AGENT", requires = "answer")]
    answer_from: Option<String>,
    /// The field of a run's result that holds the answer, where the logs do not say
    #[arg(long, value_name = "NAME", requires = "answer", conflicts_with = "answer_from")]
    answer_field: Option<String>,
    #[command(flatten)]
    settings: DefenceFlags,
    #[command(flatten)]
    live: LiveArgs,
}

pub fn execute(args: &Args) -> Result<Output> {
    let (out, seed) = (("--out", Some(&*args.out)), ("--seed-file", Some(&*args.seed_file)));
    refuse_clashes(&[out, seed, args.live.spending.output()], args.logs.paths())?;
    let (traces, team, _) = args.logs.read(args.defence.about().needs_wiring)?;
    let mut protection = args.settings.protection(args.defence)?;
    protection.kind = args.answer;
    protection.answer_source = (args.answer_from.clone().map(AnswerSource::Agent))
        .or(args.answer_field.clone().map(AnswerSource::Field));
    // Before the seed is made, so that a refusal leaves no file behind.
    protection.check(&traces, team.as_ref())?;
    protection.secret_seed = secret_seed(&args.seed_file)?;

    let mut session = Session::new(&args.live)?;
    protection.source = session.source.clone();
    session.begin(&RunFile::default())?;
    let (exposed, warnings) = session.perform(async |services| {
        masquerade_topology::protect(&traces, team.as_ref(), &protection, services).await
    })?;
    files::replace(&args.out, exposed.as_bytes())?;

    warnings.iter().for_each(|warning| print::warn(warning));
    let runs = exposed.lines().count();
    let lines = vec![
        format!("Wrote {runs} runs under {} to {}.", args.defence.title(), args.out.display()),
        format!("Keep {} secret, and use it again for this team.", args.seed_file.display()),
    ];
    let json =
        json!({"runs": runs, "defence": args.defence, "out": args.out, "warnings": warnings});
    Output::new(&json, lines)
}

fn secret_seed(path: &Path) -> Result<u64> {
    if !path.exists() {
        let seed = getrandom::u64()
            .map_err(|error| anyhow!("there is no source of randomness ({error})"))?;
        files::create_private(path, format!("{seed}\n").as_bytes())?;
    }
    let fault = || format!("{} does not hold a seed, which is one whole number", path.display());
    files::read(path, decode_text)?.trim().parse().with_context(fault)
}
