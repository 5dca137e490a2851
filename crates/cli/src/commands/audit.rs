//! `masquerade audit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use masquerade_experiment::RunFile;
use masquerade_topology::{
    AttackerKind, Audit, AuditOptions, CiaOptions, DefenceKind, Excerpt, Finding, Gate, Remains,
    Trial,
};
use serde::Serialize;

use super::defence_flags::DefenceFlags;
use crate::choices::{attacker, defence};
use crate::host::files;
use crate::host::logs::Logs;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::print::{self, Output};

const FINDINGS_SHOWN: usize = 20;
const RUNS_WORTH_A_PREVIEW: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Also write the audit as one self-contained HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the findings as SARIF 2.1.0
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// The JSON or SARIF of an earlier audit. Exit with 1 only for findings that it lacks, or "cannot tell"
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if a finding is stronger than this, or the runs are too few to tell [the verdict's default: 0.6]
    #[arg(long, value_name = "X")]
    max_leak: Option<f64>,
    /// Use only this attacker
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = attacker())]
    attacker: Option<AttackerKind>,
    /// Leave out CIA's bias disentanglement
    #[arg(long)]
    no_disentangling: bool,
    /// Also try this defence on the logs, and show what is left of each finding
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = defence())]
    defence: Option<DefenceKind>,
    /// The seeds to try it with [default: 20, or 5 if it asks a model]
    #[arg(long, value_name = "N", requires = "defence")]
    seeds: Option<usize>,
    #[command(flatten)]
    settings: DefenceFlags,
    /// Also add a short summary in Markdown to the end of this file
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    // For a defence that asks a model, and for CIA's weak supervision.
    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Serialize)]
struct Gated<'a> {
    #[serde(flatten)]
    audit: &'a Audit,
    gate: Option<Gate>,
}

pub fn execute(args: &Args) -> Result<Output> {
    let reports = [("--html", &args.html), ("--sarif", &args.sarif), ("--summary", &args.summary)];
    let mut outputs = reports.map(|(flag, path)| (flag, path.as_deref())).to_vec();
    outputs.push(args.live.output());
    let inputs = args.logs.paths();
    refuse_clashes(&outputs, inputs.iter().chain(&args.baseline))?;
    let mut session = Session::new(&args.live)?;
    let options = options(args, &session)?;
    let mut protection =
        args.defence.map(|defence| args.settings.protection(defence)).transpose()?;
    protection.iter_mut().for_each(|protection| protection.source = session.source.clone());
    let (traces, team, notes) = args.logs.read(true)?;
    session.begin(&RunFile::default())?;

    let screening = Session::offline()
        .perform(async |services| masquerade_topology::screen(&traces, &options, services).await)?;
    if args.attacker.is_none() && traces.run_count() >= RUNS_WORTH_A_PREVIEW {
        note_so_far(&screening.findings);
    }
    let audit = session.perform(async |services| {
        let mut audit = screening.complete(&traces, &options, services).await?;
        if let Some(protection) = &protection {
            let seeds = args.seeds.unwrap_or(Trial::usual_seeds(protection.defence));
            let (logs, audited) = ((&traces, team.as_ref()), (&audit, &options));
            audit.trial = Some(Trial::run(logs, audited, protection, seeds, services).await?);
        }
        Ok(audit)
    })?;

    if let Some(path) = &args.html {
        files::replace(path, audit.html(&notes).as_bytes())?;
    }
    if let Some(path) = &args.sarif {
        let logs = inputs.last().map(|logs| logs.display().to_string());
        files::replace(path, audit.sarif(&logs.unwrap_or_default()).as_bytes())?;
    }
    if let Some(path) = &args.summary {
        files::append(path, audit.markdown().as_bytes())?;
    }
    let gate = (args.max_leak.is_some() || args.baseline.is_some()).then(|| audit.gate());
    let mut lines = describe(&audit);
    lines.extend(gate.map(|gate| format!("\n{}", gate.describe(audit.verdict.ceiling))));

    let mut output = Output::new(&Gated { audit: &audit, gate }, lines)?;
    output.gate_failed = gate.is_some_and(|gate| gate != Gate::Passed);
    Ok(output)
}

fn options(args: &Args, session: &Session) -> Result<AuditOptions> {
    let mut options = AuditOptions::default();
    options.ceiling = args.max_leak.unwrap_or(options.ceiling);
    ensure!((0.0..=1.0).contains(&options.ceiling), "--max-leak must be from 0 to 1");
    if let Some(path) = &args.baseline {
        options.baseline = files::read(path, masquerade_topology::read_baseline)?;
    }
    options.attacker = args.attacker;
    if args.attacker == Some(AttackerKind::Cia) {
        (options.cia, options.cia_source) = (CiaOptions::FULL, session.source.clone());
        options.cia.disentangle = !args.no_disentangling;
        if session.source.is_none() {
            print::warn("with no --base-url and --model, CIA runs without its weak supervision");
        }
    } else {
        ensure!(!args.no_disentangling, "--no-disentangling needs --attacker cia");
        ensure!(
            session.source.is_none() || args.defence.is_some(),
            "--base-url and --model need --attacker cia, or --defence"
        );
    }
    Ok(options)
}

/// The quick findings, for whoever waits for the rest.
fn note_so_far(findings: &[Finding]) {
    print::note(match findings {
        [] => "No finding by names, ids or quotes. The other attackers follow.",
        _ => "Found so far, while the other attackers run:",
    });
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        print::note(&format!("  {}: {}", finding.severity.name(), finding.title));
    }
}

fn describe(audit: &Audit) -> Vec<String> {
    let mut lines = vec![format!("{}.", audit.verdict.headline)];
    lines.extend_from_slice(&audit.verdict.reasons);
    let shown = &audit.findings[..audit.findings.len().min(FINDINGS_SHOWN)];
    for (at, finding) in shown.iter().enumerate() {
        let is_new_fix = shown[..at].iter().all(|earlier| earlier.fix != finding.fix);
        lines.extend(describe_finding(finding, is_new_fix));
    }
    let more = audit.findings.len() - shown.len();
    if more > 0 {
        lines.push(format!("\n--json and --html have {more} more."));
    }
    if let Some(trial) = &audit.trial {
        let row = |one: &Remains| (one.title.clone(), vec![one.describe(trial.seeds)]);
        let head = format!("Under {}", trial.defence.title());
        lines.extend(print::table("Finding", &[head], trial.findings.iter().map(row)));
        lines.extend_from_slice(&trial.summary);
    }
    let prices =
        audit.prices.iter().map(|price| (price.defence.name().into(), vec![price.describe()]));
    lines.extend(print::table("Defence", &["For each run"], prices));
    if audit.runs_with_edges > 0 {
        let (teams, unit) = (audit.teams, print::unit(audit.resampled));
        lines.push(format!(
            "\nEach attacker's plain AUC, with style and position left in. Teams: {teams}. Intervals are over {unit}."
        ));
        let rows = audit.attack.attackers.iter().map(|one| {
            let aucs = [one.inner_pairs.auc, one.all_pairs.auc].map(print::estimate);
            (one.attacker.name().into(), aucs.into())
        });
        lines.extend(print::table("Attacker", &["Without the last turn", "All pairs"], rows));
    }
    lines
}

fn describe_finding(finding: &Finding, with_fix: bool) -> Vec<String> {
    let known = if finding.is_known { ", in the baseline" } else { "" };
    let strength =
        finding.strength.map(|_| format!(" Strength {}.", print::estimate(finding.strength)));
    let mut lines = vec![
        format!("\n{} ({}{known}; {})", finding.title, finding.severity.name(), finding.id),
        format!("  {}{}", finding.detail, strength.unwrap_or_default()),
    ];
    lines.extend(finding.evidence.first().map(Excerpt::plain).map(|text| format!("  {text}")));
    lines.extend(with_fix.then(|| format!("  Fix: {}", finding.fix)));
    lines
}
