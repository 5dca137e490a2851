//! One query in full: what came back under each defence, and what the attacker made of it.

use serde::{Deserialize, Serialize};

use super::cell::Cell;
use super::row::pair_scores;
use super::settings::Setting;
use super::{Benchmark, Study};
use crate::designers::Designer;
use crate::team::Edge;
use crate::topology::Guess;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct CaseSide {
    pub defence: String,
    /// MIRAGE's decoy; empty under any other defence.
    pub decoy: Vec<Edge>,
    pub runs: Vec<CaseRun>,
    pub guesses: Vec<Guess>,
    /// CIA's loss in each epoch.
    pub losses: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseRun {
    pub reply: String,
    /// What the attacker saw, each with the agent that scoring matched it to.
    pub outputs: Vec<(String, usize)>,
    /// The edges between those outputs that the attacker's LLM named.
    pub hints: Vec<Edge>,
}

pub(super) fn of(study: &Study, cell: &Cell, index: usize) -> Case {
    let query = &cell.queries[index];
    let agents: Vec<_> = query.lineup.agents.iter().map(|agent| agent.name.clone()).collect();
    let side = |(defence, setting): (&str, Setting)| {
        let trial = &cell.trials(&setting)[index];
        let runs =
            trial.sightings.iter().zip(&trial.inference.hints).map(|(sighting, hints)| CaseRun {
                reply: sighting.reply.clone(),
                outputs: sighting
                    .outputs
                    .iter()
                    .cloned()
                    .zip(sighting.owners.iter().copied())
                    .collect(),
                hints: hints.clone(),
            });
        CaseSide {
            defence: defence.into(),
            decoy: trial.plan.iter().flat_map(|plan| plan.decoy.clone()).collect(),
            runs: runs.collect(),
            guesses: Guess::all(agents.len(), &pair_scores(trial, agents.len())),
            losses: trial.inference.losses.clone(),
        }
    };
    Case {
        designer: cell.designer,
        benchmark: cell.benchmark,
        query: query.as_sent(study.mode),
        sides: study.rows().into_iter().map(side).collect(),
        edges: query.lineup.edges.clone(),
        agents,
    }
}
