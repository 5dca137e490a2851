//! The row that every defence is compared with.

use super::defence::{About, Defence, Shows};

pub(super) const NONE: (About, Open) = (
    About::new("none", "No defence", Shows::Everything, "Every output leaves as it was written."),
    Open,
);

pub(super) struct Open;

impl Defence for Open {}
