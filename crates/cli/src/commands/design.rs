//! `masquerade design`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use masquerade_core::Kit;
use masquerade_topology::designers::{self, Designer, Pool, Weights};
use serde_json::json;

use crate::choices::{designer, one_of};
use crate::host::files;
use crate::host::session::Session;
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_parser = designer())]
    designer: Designer,
    /// The same seed gives the same team
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The roles to choose from; by default, those that the query looks like a job for
    #[arg(long, value_parser = one_of(Pool::ALL.iter().map(|&pool| (pool.name(), pool))))]
    pool: Option<Pool>,
    /// Weights from `masquerade train`, in place of the shipped ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

pub fn execute(args: &Args) -> Result<Output> {
    let own = args.weights.as_ref().map(|path| files::read(path, Weights::read)).transpose()?;
    let weights = own.map_or_else(|| Weights::shipped(args.designer, Kit::TODAY), Ok)?;
    let (held, asked) = (weights.designer.name(), args.designer.name());
    ensure!(held == asked, "those weights are for {held}, not {asked}");
    let query = files::standard_input()?;
    let graph = Session::offline().perform(async |services| {
        designers::design(&weights, args.pool, query.trim(), args.seed, services).await
    })?;

    let named = |&(from, to): &(usize, usize)| [&*graph.agents[from], &*graph.agents[to]];
    let edges: Vec<_> = graph.edges.iter().map(named).collect();
    let mut lines = vec![format!("In order: {}", graph.agents.join(", "))];
    lines.extend(edges.iter().map(|ends| ends.join(" → ")));
    Output::new(&json!({"agents": graph.agents, "edges": edges}), lines)
}
