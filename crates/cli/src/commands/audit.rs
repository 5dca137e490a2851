//! `masquerade audit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use masquerade_engine::formats::RunFile;
use masquerade_engine::topology::{self, Attacker, Audit, Cia, Gate};
use serde::Serialize;

use crate::host::files;
use crate::host::logs::Logs;
use crate::host::outputs::refuse_clashes;
use crate::host::session::{LiveArgs, Session};
use crate::print::{self, Output};

const EDGES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    logs: Logs,
    /// Also write the audit as one self-contained HTML file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Exit with 1 unless the leak's whole interval is at most this
    #[arg(long, value_name = "X")]
    max_leak: Option<f64>,
    /// Use only this attacker: text-blind, cosine, debiased, partial-correlation, provenance or cia
    #[arg(long, value_name = "NAME")]
    attacker: Option<Attacker>,
    /// Leave out CIA's bias disentanglement
    #[arg(long)]
    no_disentangling: bool,
    // Only for CIA's weak supervision, which is left out with no model.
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
    ensure!(
        args.max_leak.is_none_or(|leak| (0.0..=1.0).contains(&leak)),
        "--max-leak must be from 0 to 1"
    );
    refuse_clashes(&[("--html", args.html.as_deref()), args.live.output()], &args.logs.paths())?;
    let (traces, _, notes) = args.logs.read(true)?;
    let (mut session, is_cia) = (Session::new(&args.live)?, args.attacker == Some(Attacker::Cia));
    let (source, mut cia) = (session.source.clone(), Cia::FULL);
    ensure!(
        is_cia || source.is_none() && !args.no_disentangling,
        "--base-url and --no-disentangling need --attacker cia"
    );
    cia.disentangle = !args.no_disentangling;
    if is_cia && source.is_none() {
        print::warn("with no --base-url and --model, CIA runs without its weak supervision");
    }
    session.begin(|store| RunFile::default().written_with(store))?;
    let audit = session.perform(async |services| match is_cia {
        true => topology::audit_with_cia(&traces, cia, source.as_ref(), services).await,
        false => topology::audit(&traces, args.attacker, services).await,
    })?;
    let gate = args.max_leak.map(|ceiling| audit.gate(ceiling));

    if let Some(path) = &args.html {
        files::replace(path, audit.html(&notes).as_bytes())?;
    }
    let mut lines = describe(&audit);
    lines.extend(gate.map(|gate| {
        String::from(match gate {
            Gate::Passed => "Gate passed: the leak's whole interval is under the ceiling.",
            Gate::Failed => "Gate failed: the leak is over the ceiling.",
            Gate::CannotTell => {
                "Gate failed: these runs cannot show that the leak is under the ceiling."
            }
        })
    }));

    let mut output = Output::new(&Gated { audit: &audit, gate }, lines)?;
    output.gate_failed = gate.is_some_and(|gate| gate != Gate::Passed);
    Ok(output)
}

fn describe(audit: &Audit) -> Vec<String> {
    let mut lines = vec![format!("{}.", audit.verdict.headline)];
    lines.extend_from_slice(&audit.verdict.reasons);
    let shown = audit.sightings.iter().filter(|pair| pair.real > 0 || pair.is_inferred());
    let edges = shown.take(EDGES_SHOWN).map(|pair| {
        let phrase = pair.phrases.first().map(|phrase| format!("{phrase:?}")).unwrap_or_default();
        (
            format!("{} → {}", audit.agents[pair.from], audit.agents[pair.to]),
            vec![pair.tally(), phrase],
        )
    });
    lines.extend(print::table("Edge", &["How often", "A shared phrase"], edges));
    let prices =
        audit.prices.iter().map(|price| (price.defence.name().into(), vec![price.describe()]));
    lines.extend(print::table("Defence", &["For each run"], prices));
    if audit.runs_with_edges > 0 {
        let unit = print::unit(audit.resampled);
        lines.push(format!("\nTeams: {}. Intervals are over {unit}.", audit.teams));
        lines.extend(print::attack(&audit.attack));
    }
    lines
}
