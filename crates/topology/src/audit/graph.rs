//! The wiring that the findings recover, beside the true one.

use std::collections::BTreeMap;

use masquerade_core::Numbering;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::logs::LoggedRun;
use crate::mentions::batch::{agent_names, is_wired};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recovered {
    /// In the order that they first speak.
    pub agents: Vec<String>,
    pub edges: Vec<RecoveredEdge>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RecoveredEdge {
    pub from: usize,
    pub to: usize,
    /// Whether some run's true edges have it.
    pub is_real: bool,
    /// Whether some finding shows it.
    pub is_found: bool,
}

impl Recovered {
    pub(super) fn new(runs: &[&LoggedRun], findings: &[Finding]) -> Self {
        let mut agents = Numbering::default();
        let mut edges: BTreeMap<_, RecoveredEdge> = BTreeMap::new();
        for run in runs {
            let turns: Vec<_> = agent_names(run).into_iter().map(|name| agents.of(name)).collect();
            for (from, to) in run.edges().into_iter().filter(|_| is_wired(run)) {
                edges.entry((turns[from], turns[to])).or_default().is_real = true;
            }
        }
        let shown = findings.iter().filter(|finding| finding.strength.is_some());
        for excerpt in shown.flat_map(|finding| &finding.evidence) {
            let ends = (agents.of(excerpt.from.clone()), agents.of(excerpt.to.clone()));
            edges.entry(ends).or_default().is_found = true;
        }
        let edges = edges.into_iter().filter(|((from, to), _)| from != to);
        let edges = edges.map(|((from, to), edge)| RecoveredEdge { from, to, ..edge }).collect();
        Self { agents: agents.into_list(), edges }
    }
}
