//! The largest teams and logs accepted.

pub(crate) use masquerade_core::limits::{
    AGENTS as MAX_AGENTS, NESTING as MAX_NESTING, TASKS as MAX_RUNS,
};
use masquerade_core::{Result, ensure};

/// Markers and groups are not agents, so the exact count has to wait for the end.
pub(crate) const MAX_BOXES: usize = 4 * MAX_AGENTS;
/// No team of 64 has more parts, and a file with more is refused before it fills the memory.
const MAX_PARTS: usize = 500_000;

pub(crate) fn check_agent_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_AGENTS, "there are {count} agents; the limit is {MAX_AGENTS}");
    Ok(())
}

pub(crate) fn check_box_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_BOXES, "there are over {MAX_BOXES} agents; the limit is {MAX_AGENTS}");
    Ok(())
}

pub(crate) fn check_run_count(count: usize) -> Result<()> {
    ensure!(count <= MAX_RUNS, "there are over 100,000 runs; the limit is 100,000");
    Ok(())
}

pub(crate) fn check_nesting(depth: usize) -> Result<()> {
    ensure!(depth <= MAX_NESTING, "the nesting is deeper than the limit of {MAX_NESTING}");
    Ok(())
}

pub(crate) fn check_part_count(count: usize) -> Result<()> {
    ensure!(
        count <= MAX_PARTS,
        "it has far more parts than a team within the limit of {MAX_AGENTS} agents"
    );
    Ok(())
}
