//! Run files, and the other files that Masquerade writes and reads back.

#![no_main]

use masquerade_experiment::{Recording, RunFile};
use masquerade_routing::Operator;
use masquerade_topology::designers::Weights;
use masquerade_topology::study::Import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(file) = RunFile::read(bytes) {
        let written = file.written_with(&file.store);
        let again = RunFile::read(written.as_bytes()).expect("what was written can be read");
        assert_eq!(again.written_with(&again.store), written);
    }
    let _ = (Weights::read(bytes), Operator::read(bytes), Import::read("name", bytes));
    let _ = Recording::read(Recording::CURRENT, bytes);
});
