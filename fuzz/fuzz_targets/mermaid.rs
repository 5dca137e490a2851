//! Mermaid.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    masquerade_fuzz::read_team(&[b"graph TD\n", bytes].concat());
});
