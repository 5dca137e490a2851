//! The frontier's figures. Intervals resample whole wirings, and differences are paired.

use masquerade_core::{Edge, Estimate};
use serde::{Deserialize, Serialize};

use crate::attackers::AttackerKind;
use crate::defences::DefenceKind;
use crate::scoring::pooling::Pooled;
use crate::scoring::{Guess, Pick};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub model: String,
    pub recording: Option<String>,
    pub teams: usize,
    /// Teams that share a wiring are resampled together.
    pub wirings: usize,
    /// The size of the pools behind each `leak`: the most that every team has.
    pub queries: usize,
    pub scored_runs: usize,
    /// Left out of every row.
    pub failed_runs: usize,
    pub text_blind: Option<Estimate>,
    /// Why there are no leak figures.
    pub cannot_tell: Option<String>,
    /// The first is undefended.
    pub rows: Vec<Row>,
    pub examples: Vec<Example>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub defence: DefenceKind,
    pub leak: Option<Estimate>,
    pub leak_change: Option<Estimate>,
    pub leak_minus_mirage: Option<Estimate>,
    /// The attacker chosen for each fold.
    pub picks: Vec<Pick>,
    pub by_queries: Vec<Pooled>,
    pub attackers: Vec<AttackerRow>,
    /// As a multiple of the team's own.
    pub calls: f64,
    pub task_accuracy: Option<Estimate>,
    pub accuracy_change: Option<Estimate>,
    /// The share of runs whose answer is the undefended one.
    pub same_answer: Option<Estimate>,
    /// The share of runs whose trace ends in the answer that leaves.
    pub trace_agrees: Option<Estimate>,
    /// The mean cosine of an agent's exposed text to its genuine one.
    pub faithfulness: Option<Estimate>,
    /// The share of teams in which the attacker goes after the wrong agent.
    pub key_missed: Option<Estimate>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AttackerRow {
    pub attacker: AttackerKind,
    /// On inner pairs, pooled, and never flipped.
    pub auc: Option<Estimate>,
    pub change: Option<Estimate>,
}

/// One team, and its first query.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub question: String,
    pub agents: Vec<String>,
    pub edges: Vec<Edge>,
    pub key_agents: Vec<usize>,
    /// One for each row.
    pub shown: Vec<Shown>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub texts: Vec<String>,
    pub answer: Option<String>,
    /// The chosen attacker's, from all the team's queries.
    pub guesses: Vec<Guess>,
    pub key_agents: Vec<usize>,
}
