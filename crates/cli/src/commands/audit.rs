//! `masquerade audit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use masquerade_engine::formats::{RunFile, read_traces};
use masquerade_engine::topology::{self, Attacker, Audit, Cia, Gate};
use serde::Serialize;

use crate::host::files;
use crate::host::session::{LiveArgs, Session};
use crate::print::{self, Output};

const RUNS_SHOWN: usize = 10;
const PAIRS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines: {"task": …, "agents": [{"role": …, "output": …}], "edges": [[0, 1]], "team": …}
    traces: PathBuf,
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
    let traces = files::read(&args.traces, read_traces)?;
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
    let gate = args.max_leak.map(|ceiling| audit.attack.gate(ceiling));

    let mut lines =
        vec![format!("{} runs, {} with true edges.", audit.runs.len(), audit.runs_with_edges)];
    if audit.runs_with_edges > 0 {
        lines.push(format!(
            "{} teams. Intervals are 95%, over {}.",
            audit.teams,
            print::unit(audit.resampled)
        ));
        lines.extend(print::attack(&audit.attack));
    } else {
        lines.push(format!(
            "The leak cannot be told without them. The likeliest edges, by {}:",
            audit.attacker.name()
        ));
        lines.extend(likeliest_edges(&audit));
    }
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

fn likeliest_edges(audit: &Audit) -> Vec<String> {
    let mut lines = Vec::new();
    for (number, run) in (1..).zip(&audit.runs).take(RUNS_SHOWN) {
        let mut pairs = run.scores.clone();
        pairs.sort_by(|left, right| right.2.total_cmp(&left.2));
        let best: Vec<_> = pairs
            .iter()
            .take(PAIRS_SHOWN)
            .map(|(from, to, score)| format!("{from} → {to} ({score:.2})"))
            .collect();
        lines.push(format!("  Run {number}: {}", best.join(", ")));
    }
    lines.push("--json gives every pair of every run.".into());
    lines
}
