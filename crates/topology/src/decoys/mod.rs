//! The false wirings that a defence shows.

mod lottery;
mod phantom;
mod ratio;

use masquerade_core::{Edge, Random, Result, random_wiring};
use num_bigint::BigUint;
pub use phantom::Phantoms;
pub use ratio::Ratio;

#[derive(Clone)]
pub(crate) struct Decoy {
    pub edges: Vec<Edge>,
    /// The highest ratio possible. It is used in place of a `ρ₀` above it.
    pub max_rho: Ratio,
    /// The size of the set that it was drawn from, in decimal.
    pub k_topo: String,
}

impl Decoy {
    /// MIRAGE's, which differs from the `real` wiring by at least `rho0`, or by as much as it can.
    pub fn unlike(
        agents: usize,
        real: &[Edge],
        rho0: Ratio,
        seed: u64,
        draw: usize,
    ) -> Result<Self> {
        let set = Phantoms::capped(agents, real, rho0)?;
        let edges = set.draw(seed, draw).expect("some graph reaches the highest ratio");
        Ok(Self { edges, max_rho: set.max_rho(), k_topo: set.count() })
    }

    /// Drawn without a look at the real wiring.
    pub fn blind(agents: usize, seed: u64, draw: usize) -> Self {
        let all: BigUint = (1..agents).map(|later| (1u64 << later) - 1).product();
        let edges = random_wiring(agents, &mut Random::new(seed, "blind decoy", draw));
        Self { edges, max_rho: Ratio::new(1, 1), k_topo: all.to_string() }
    }
}
