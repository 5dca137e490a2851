//! Any team file: GraphML, YAML, the JSON formats and `GRAPH` among them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    masquerade_fuzz::read_team(bytes);
    let _ = masquerade_files::read_graph(bytes);
});
