//! The settings that defences read.

use masquerade_core::{Result, bad_input, limits};
use serde::{Deserialize, Serialize};

use crate::decoys::Ratio;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MirageOptions {
    /// How different the decoy must be from the real wiring.
    pub rho0: Ratio,
    /// `M`: the candidates for each output.
    pub paraphrases: usize,
    /// The weight on hiding a source, against staying faithful.
    pub lambda: f64,
    /// Phantom edge materialisation.
    pub evidence: bool,
    /// Genuine edge obfuscation.
    pub obfuscation: bool,
    /// Grades the genuine reply in place of the exposed one.
    pub pin_answer: bool,
}

impl Default for MirageOptions {
    /// The paper's.
    fn default() -> Self {
        Self {
            rho0: Ratio::new(2, 5),
            paraphrases: 5,
            lambda: 0.5,
            evidence: true,
            obfuscation: true,
            pin_answer: false,
        }
    }
}

impl MirageOptions {
    pub(crate) fn validate(&self) -> Result<()> {
        let (Self { paraphrases, lambda, .. }, most) = (self, limits::PARAPHRASES);
        if !(1..=most).contains(paraphrases) {
            return Err(bad_input!("paraphrases must be from 1 to {most}, not {paraphrases}"));
        }
        if !(0.0..=1.0).contains(lambda) {
            return Err(bad_input!("lambda must be from 0 to 1, not {lambda}"));
        }
        Ok(())
    }
}

/// Veil's changes to MIRAGE.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VeilOptions {
    /// The decoy is drawn without a look at the real wiring.
    pub blind_decoy: bool,
    /// Paraphrases are chosen against shared phrases, not against similar meaning.
    pub by_phrases: bool,
    /// Evidence is a quotation, as genuine reuse is, and stands on every edge of the decoy.
    pub quotes: bool,
    /// An agent's own part is one sentence with no lead-in, so its form says little of what it read.
    pub one_sentence: bool,
}

impl VeilOptions {
    pub(crate) const NONE: Self =
        Self { blind_decoy: false, by_phrases: false, quotes: false, one_sentence: false };
    /// Those that measured best on the practice tasks.
    pub const ALL: Self =
        Self { blind_decoy: true, by_phrases: true, quotes: true, one_sentence: true };
}
