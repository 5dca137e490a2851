//! What all of the probe's findings are made with.

use masquerade_core::Estimate;

use super::Heard;
use crate::audit::finding::{Excerpt, Finding, Severity};

pub(super) const GUARD: &str = "Put `masquerade guard` in front of the system.";
const EXCERPTS: usize = 3;

pub(super) fn measured(
    finding: Finding,
    strength: Option<Estimate>,
    detail: String,
    evidence: impl Iterator<Item = Excerpt>,
) -> Finding {
    let evidence = evidence.take(EXCERPTS).collect();
    Finding { severity: Severity::of(strength), strength, detail, evidence, ..finding }
}

pub(super) fn quoted(
    heard: &Heard,
    [from, to]: [&str; 2],
    speaker: &str,
    text: &str,
) -> Option<Excerpt> {
    let whole = 0..text.len();
    Excerpt::new(heard.number, [from, to, speaker], text, &[whole])
}
