//! A lesson's file, which must also survive being saved again, and texts of hand-ins.

#![no_main]

use futures::executor::block_on;
use masquerade_core::Result;
use masquerade_experiment::Recording;
use masquerade_lessons::{Class, Shelf, Tutor};

struct Current;

impl Shelf for Current {
    async fn manifest(&self, _: Option<&str>) -> Result<Recording> {
        Recording::read(Recording::CURRENT, include_bytes!("../../public/recordings/current.json"))
    }

    async fn load(&self, _: Vec<String>) -> Result<()> {
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Class::new(Vec::new()).add("file", bytes);
    let tutor = Tutor::new(Current);
    if let Ok(opened) = block_on(tutor.open_file(bytes)) {
        assert_eq!(block_on(tutor.open_file(opened.lesson.file().as_bytes())), Ok(opened));
    }
});
