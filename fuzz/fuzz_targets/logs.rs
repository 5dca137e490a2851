//! `TRACES` and OpenTelemetry logs.

#![no_main]

use masquerade_engine::formats::{read_logs, read_system};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let (Ok((traces, _)), Ok(system)) =
        (read_logs(("logs", bytes)), read_system(&[("logs", bytes)]))
    {
        let _ = traces.without_edges().with_edges_of(&system);
    }
});
