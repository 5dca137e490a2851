//! One run in full, as the page draws it.

use masquerade_core::{Edge, Kit, Result, Task};
use serde::{Deserialize, Serialize};

use super::experiment::Experiment;
use crate::decoys::{Decoy, Ratio};
use crate::defences::Evidence;
use crate::pipeline::{Episode, Evaluation};
use crate::scoring::Guess;
use crate::targets::Case;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunView {
    pub plan: RunPlan,
    /// No defence, then the last one; empty if a call failed.
    pub sides: Vec<Side>,
    pub failure: Option<String>,
}

/// What is known of a run before any model is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunPlan {
    pub index: usize,
    pub task: Task,
    pub agents: Vec<String>,
    pub edges: Vec<Edge>,
    /// Empty under a defence that has none.
    pub decoy: Vec<Edge>,
    pub max_rho: Ratio,
    pub k_topo: String,
}

/// What leaves the system under one condition, and what the attacker makes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub texts: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// One for each forward pair.
    pub guesses: Vec<Guess>,
    pub answer: Option<String>,
    pub is_correct: Option<bool>,
}

impl Experiment {
    /// Of the run on show, with MIRAGE's decoy.
    pub fn shown_plan(&self, kit: &Kit) -> Result<RunPlan> {
        self.check()?;
        let case = self.cases(kit)?.swap_remove(self.shown_run());
        let decoy =
            Decoy::unlike(case.agents.len(), &case.edges, self.defence.rho0, self.seed, case.team)?;
        Ok(RunPlan::new(&case, Some(decoy)))
    }
}

impl RunPlan {
    pub(super) fn new(case: &Case, decoy: Option<Decoy>) -> Self {
        let none = || Decoy { edges: Vec::new(), max_rho: Ratio::new(1, 1), k_topo: "0".into() };
        let Decoy { edges: decoy, max_rho, k_topo } = decoy.unwrap_or_else(none);
        let (task, edges) = (case.task.clone(), case.edges.clone());
        Self { index: case.number, task, agents: case.names(), edges, decoy, max_rho, k_topo }
    }
}

impl RunView {
    pub(super) fn new(experiment: &Experiment, evaluation: &Evaluation, at: usize) -> Self {
        let (case, last) = (&evaluation.cases[at], evaluation.rows.len() - 1);
        let plain = |row: usize| evaluation.rows[row].trials[at].plain();
        let side = |row: usize| {
            let run = evaluation.kept.binary_search(&at).ok()?;
            let scores = evaluation.scores_of(row, experiment.view.attacker);
            let Episode { published, owners, .. } = &evaluation.rows[row].trials[at].attacked()[0];
            let seen = |(agent, text): (usize, &String)| {
                if owners.contains(&agent) { text.clone() } else { String::new() }
            };
            let (texts, evidence) = (
                Vec::from_iter(published.texts.iter().enumerate().map(seen)),
                published.evidence.clone(),
            );
            let guesses = Guess::all(texts.len(), scores.map_or(&[], |scores| &scores[run]));
            let Episode { answer, is_correct, .. } = plain(row).clone();
            Some(Side { texts, evidence, guesses, answer, is_correct })
        };
        Self {
            plan: RunPlan::new(case, plain(last).decoy.clone()),
            sides: [0, last].into_iter().filter_map(side).collect(),
            failure: evaluation.failure(at).map(String::from),
        }
    }
}
