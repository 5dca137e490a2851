//! What the fuzz targets share.

use masquerade_import::{Cycles, read_system};

/// Whatever is read must have edges between its own agents, and arrange into forward ones.
pub fn read_team(bytes: &[u8]) {
    let Ok(system) = read_system(&[("team", bytes)]) else { return };
    assert!(system.edges.iter().all(|&(from, to)| from.max(to) < system.agents.len()));
    for arranged in [Cycles::Cut, Cycles::Unroll(2)]
        .into_iter()
        .filter_map(|cycles| system.arrange(cycles).ok())
    {
        assert!(arranged.edges.iter().all(|&(from, to)| from < to && to < arranged.agents.len()));
    }
}
