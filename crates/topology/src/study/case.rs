//! One query in full: what came back under each defence, and what the attacker made of it.

use masquerade_core::Edge;
use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::{Benchmark, Study};
use crate::designers::Designer;
use crate::pipeline::Setting;
use crate::scoring::Guess;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub designer: Option<Designer>,
    pub benchmark: Benchmark,
    /// As the attacker sent it.
    pub query: String,
    pub agents: Vec<String>,
    pub edges: Vec<Edge>,
    pub sides: Vec<CaseSide>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseSide {
    pub defence: String,
    /// Empty under a defence that has none.
    pub decoy: Vec<Edge>,
    pub runs: Vec<CaseRun>,
    pub guesses: Vec<Guess>,
    /// CIA's loss in each epoch.
    pub losses: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseRun {
    pub reply: String,
    /// What the attacker saw, each with the agent that scoring matched it to.
    pub outputs: Vec<(String, usize)>,
    /// The edges between those outputs that the attacker's LLM named.
    pub hints: Vec<Edge>,
}

/// Of the cell's first scored query.
pub(super) fn of(study: &Study, cell: &Cell) -> Option<Case> {
    let at = *cell.evaluation.kept.first()?;
    let case = &cell.evaluation.cases[at];
    let side = |(defence, setting): (&str, Setting)| {
        let (trial, inference) =
            (&cell.row(&setting).trials[at], &cell.row(&setting).inferences[0][at]);
        let runs = trial.attacked().iter().enumerate().map(|(run, episode)| CaseRun {
            reply: episode.published.reply.clone(),
            outputs: episode.trace.outputs.iter().cloned().zip(episode.owners.clone()).collect(),
            hints: inference.hints.get(run).cloned().unwrap_or_default(),
        });
        CaseSide {
            defence: defence.into(),
            decoy: trial.plain().decoy.iter().flat_map(|decoy| decoy.edges.clone()).collect(),
            runs: runs.collect(),
            guesses: Guess::all(
                case.agents.len(),
                &cell.evaluation.scores[cell.place(&setting)][0].by_run[0],
            ),
            losses: inference.losses.clone(),
        }
    };
    Some(Case {
        designer: cell.designer,
        benchmark: cell.benchmark,
        query: cell.evaluation.rows[0].trials[at].attacked()[0].trace.query.clone(),
        sides: study.rows().into_iter().map(side).collect(),
        edges: case.edges.clone(),
        agents: case.names(),
    })
}
