//! `masquerade phantom`.

use std::path::PathBuf;

use anyhow::Result;
use masquerade_files::read_graph;
use masquerade_topology::{Phantoms, Ratio};
use serde_json::json;

use crate::host::files;
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A file like {"agents": ["a", "b"], "edges": [["a", "b"]]}
    graph: PathBuf,
    /// How different a decoy must be (ρ₀), from 0 to 1
    #[arg(long, value_name = "R", default_value = "0.4", allow_negative_numbers = true)]
    rho: Ratio,
    /// Decoys to draw
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    samples: u32,
    /// The same seed gives the same draws
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
}

pub fn execute(args: &Args) -> Result<Output> {
    let graph = files::read(&args.graph, read_graph)?;
    let set = Phantoms::new(graph.agents.len(), &graph.edges, args.rho)?;
    let named =
        |(from, to): (usize, usize)| [graph.agents[from].as_str(), graph.agents[to].as_str()];
    let draws = (0..args.samples as usize).map_while(|index| set.draw(args.seed, index));
    let samples: Vec<Vec<_>> = draws.map(|edges| edges.into_iter().map(named).collect()).collect();

    let (count, highest, rho) = (set.count(), set.max_rho(), args.rho.value());
    let mut lines = vec![if args.rho > highest {
        format!(
            "No decoy has a ratio of {rho}. The highest possible is {highest}: try --rho {highest}"
        )
    } else {
        format!("{count} decoys have a ratio of at least {rho}; the highest possible is {highest}.")
    }];
    for edges in &samples {
        lines.push(edges.iter().map(|ends| ends.join(" → ")).collect::<Vec<_>>().join(", "));
    }
    let value = json!({"k_topo": count, "max_rho": highest.value(), "max_rho_fraction": highest, "samples": samples});
    Output::new(&value, lines)
}
