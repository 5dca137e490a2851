//! `masquerade run`, for a study of the paper's evaluation.

mod describe;
mod flags;

use anyhow::Result;
pub use flags::Flags;
use masquerade_engine::formats::{Recording, RunFile, write_study_link};
use masquerade_engine::topology::study::{self, Benchmark, Part, Preset, Study};

use super::run::{Args, link_hint};
use crate::host::session::Session;
use crate::host::{files, recordings};
use crate::print::{self, Output};

/// A reply with its vectors takes a kilobyte or more.
const CALLS_A_FILE: u64 = 100_000;

/// Live, a preset has the paper's settings and benchmarks; otherwise it is the recorded one.
pub fn preset(preset: Preset, args: &Args, session: Session) -> Result<Output> {
    match session.source.clone() {
        Some(source) => execute(preset.live(source), preset.benchmarks(), args, session),
        None => {
            execute(preset.recorded(&recordings::manifest(Recording::CURRENT)?), &[], args, session)
        }
    }
}

/// `benchmarks` are those to download, unless the flags name others.
pub fn execute(
    mut study: Study,
    benchmarks: &[Benchmark],
    args: &Args,
    session: Session,
) -> Result<Output> {
    super::labs::refuse_other_flags("study", args)?;
    let mut session = session.running_code(args.study.run_code)?;
    args.study.apply(&mut study, benchmarks, &args.settings)?;
    study.source = session.source.clone().unwrap_or(study.source);
    study.validate()?;
    if let Some(recording) = args.recording(study.source.recording())? {
        recordings::load_packs(&session.store, recording.all_pack_names())?;
    }
    if session.source.is_some() && study.most_calls() > CALLS_A_FILE {
        print::warn(
            "its --record file may pass 200 MB, and could not then be resumed; run one benchmark at a time",
        );
    }
    if !args.study.run_code && study.has(Part::Table) && study.suites.iter().any(|s| s.has_code()) {
        print::warn("without --run-code, code that has no saved verdict is not graded");
    }

    session.begin(|store| RunFile::write_study(&study, store, None))?;
    let findings = session.perform(async |services| study::run(&study, services).await)?;
    let report = findings.report();
    session.finish(|store| RunFile::write_study(&study, store, Some(report)))?;
    if let Some(path) = &args.study.export_traces {
        files::replace(path, findings.traces().as_bytes())?;
    }
    let mut lines = describe::report(report, &study);
    lines.extend(link_hint(write_study_link(&study)));
    Output::new(report, lines)
}
