//! Logs, in every container.

#![no_main]

use masquerade_import::read_system;
use masquerade_topology::Traces;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut system) = read_system(&[("logs", bytes)]) else { return };
    for run in &system.runs {
        let reads = run.reads.as_deref().unwrap_or_default();
        assert!(
            reads.iter().chain(&run.unknown).all(|&(from, to)| from < to && to < run.turns.len())
        );
        assert!(reads.iter().all(|pair| !run.unknown.contains(pair)));
        assert!(run.ends.answerer.is_none_or(|turn| turn < run.turns.len()));
    }
    if let Ok(traces) = Traces::take_from(&mut system) {
        let _ = traces.clone().with_edges_of(&system);
        let _ = traces.without_edges().with_edges_of(&system);
    }
});
