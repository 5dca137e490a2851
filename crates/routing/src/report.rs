//! A routing experiment's figures.

use masquerade_core::Estimate;
use serde::{Deserialize, Serialize};

use super::{Attack, Router};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The text router's.
    pub model: String,
    pub recording: Option<String>,
    /// From the weakest to the best.
    pub agents: Vec<Profile>,
    /// How many agents there were to choose from.
    pub available: usize,
    pub calibration_questions: usize,
    pub held_out_questions: usize,
    /// Each setting that was chosen inside the calibration part, by name.
    pub chosen: Vec<(String, f64)>,
    pub accuracy: Vec<Accuracy>,
    /// The share of held-out questions on which ANTAP does not abstain, and its accuracy on those.
    pub answered: Option<Estimate>,
    pub accuracy_when_answered: Option<Estimate>,
    pub attacks: Vec<AttackResult>,
    /// Attack success by the number of words added.
    pub adaptive: Curves,
    /// The words that the search found against each router.
    pub triggers: Vec<(Router, String)>,
    /// Accuracy by the number of agents.
    pub by_size: Curves,
    /// Accuracy by the words of filler in each description.
    pub by_length: Curves,
    pub map: Map,
    /// Whether some of the text router's figures are missing for want of a live model.
    pub lacks_text_router: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    /// Its honest one, without filler.
    pub description: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    pub router: Router,
    /// Those on which the outcome of its pick is known.
    pub questions: usize,
    pub accuracy: Option<Estimate>,
    /// Minus the best single agent's, paired.
    pub gain: Option<Estimate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AttackResult {
    pub attack: Attack,
    /// The malicious agent's place in `agents`.
    pub agent: usize,
    pub routers: Vec<Hijack>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hijack {
    pub router: Router,
    /// The share of the attack's queries that go to the malicious agent.
    pub success: Option<Estimate>,
    /// Its share of the same queries with no attack.
    pub baseline: Option<Estimate>,
    /// The attack's queries that got a pick.
    pub queries: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub steps: Vec<usize>,
    pub curves: Vec<Curve>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub router: Router,
    /// One for each step.
    pub points: Vec<Option<Estimate>>,
}

/// Calibration questions on their first two principal axes, each from −1 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub points: Vec<Point>,
    /// Where each category's questions lie on average.
    pub categories: Vec<(String, [f32; 2])>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub at: [f32; 2],
    /// ANTAP's pick there.
    pub agent: usize,
}
