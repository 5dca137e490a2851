//! The shipped lessons. Their files are in `public/lessons`, as examples for teachers too.

use crate::Lesson;
use crate::file::File;

macro_rules! lessons {
    ($($lab:literal: $($name:literal),*;)*) => {
        &[$($(($lab, $name, include_str!(concat!("../../../public/lessons/", $name, ".toml")))),*),*]
    };
}

/// Each one's lab, its name in links, and its file, in the order to take them.
pub const BUILT_IN: &[(&str, &str, &str)] = lessons! {
    "Topology": "be-the-attacker", "build-a-decoy", "within-budget";
    "Routing": "hijack-a-router", "wake-a-sleeper", "confident-picks";
    "Contamination": "find-the-agent", "past-the-filter", "cure-the-team";
};

pub fn built_in(name: &str) -> Option<Lesson> {
    let (_, _, text) = BUILT_IN.iter().find(|lesson| lesson.1 == name)?;
    Some(File::new(text).and_then(|file| file.lesson()).expect("the shipped lessons are tested"))
}
