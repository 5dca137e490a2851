//! `masquerade import`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use masquerade_import::Cycles;
use serde_json::json;

use crate::host::logs;
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    /// LangGraph, AutoGen, CrewAI, Mermaid, DOT, GraphML, node-link or A2A files, logs, or folders of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Drop this box, which is no agent, and join the edges across it; may be repeated
    #[arg(long, value_name = "ID")]
    remove: Vec<String>,
    /// Give a GRAPH in execution order, with the edges that close cycles cut
    #[arg(long, conflicts_with = "unroll")]
    cut: bool,
    /// Give a GRAPH in execution order, with cycles unrolled into N rounds
    #[arg(long, value_name = "N")]
    unroll: Option<usize>,
}

pub fn execute(args: &Args) -> Result<Output> {
    let mut system = logs::read_system(&args.files)?;
    for id in &args.remove {
        let place = system.agents.iter().position(|agent| agent.id == *id);
        system.remove(place.with_context(|| format!("there is no agent {id:?} to remove"))?);
    }
    let mut warnings = system.warnings.clone();
    let cycles = args.unroll.map(Cycles::Unroll).or(args.cut.then_some(Cycles::Cut));
    let (agents, edges) = match cycles {
        Some(cycles) => {
            let arranged = system.arrange(cycles)?;
            warnings.extend(arranged.notes);
            (arranged.agents, arranged.edges)
        }
        None => {
            let advice = "The edges have a cycle, which is kept; --cut or --unroll gives a graph without one.";
            warnings.extend(system.has_cycle().then(|| advice.into()));
            (system.agents.iter().map(|agent| agent.id.clone()).collect(), system.edges.clone())
        }
    };
    let edges: Vec<_> =
        edges.iter().map(|&(from, to)| [agents[from].as_str(), &agents[to]]).collect();

    let is_edge = |pair: &[&str; 2]| pair[0] == pair[1] || edges.iter().any(|edge| edge == pair);
    let unknown: Vec<_> =
        system.unknown_pairs().into_iter().filter(|pair| !is_edge(pair)).collect();

    let mut lines = vec![format!("{}: {}", system.formats.join(", "), agents.join(", "))];
    lines.extend(edges.iter().map(|[from, to]| format!("  {from} → {to}")));
    lines.push(system.meaning.describe().into());
    let runs = system.runs.len();
    if runs > 0 {
        let wired = system.runs.iter().filter(|run| run.reads.is_some()).count();
        lines.push(format!("Logged runs: {runs}, of which {wired} show their true edges."));
    }
    lines.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
    let (formats, meaning) = (&system.formats, system.meaning.describe());
    let json = json!({"agents": agents, "edges": edges, "warnings": warnings, "formats": formats, "meaning": meaning, "logged_runs": system.runs.len(), "unknown": unknown});
    Output::new(&json, lines)
}
