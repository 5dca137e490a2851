//! A lesson's file, which must also survive being saved again, and texts of hand-ins.

#![no_main]

use futures::executor::block_on;
use masquerade_core::Error;
use masquerade_experiment::Library;
use masquerade_lessons::{Class, Tutor};

thread_local! {
    static TUTOR: Tutor = Tutor::new(Library::new(async |name| {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../public/recordings");
        std::fs::read(format!("{folder}/{name}")).map_err(|error| Error::Input(error.to_string()))
    }));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Class::new(Vec::new()).add("file", bytes);
    let open = |bytes: &[u8]| TUTOR.with(|tutor| block_on(tutor.open_file(bytes)));
    if let Ok(opened) = open(bytes) {
        assert_eq!(open(opened.lesson.file().as_bytes()), Ok(opened));
    }
});
