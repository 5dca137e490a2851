//! What is known of a run before any model is asked: its task, its wiring and its decoy.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::phantom::camouflage;
use super::{Experiment, Phantoms, Ratio};
use crate::Result;
use crate::numbering::Numbering;
use crate::tasks::Task;
use crate::team::{Dag, Edge, Wiring, random_wirings};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunPlan {
    pub index: usize,
    /// Runs that share a wiring are one team, and share a decoy.
    pub team: usize,
    pub task: Task,
    pub agents: Vec<String>,
    pub edges: Vec<Edge>,
    pub decoy: Vec<Edge>,
    /// The decoy's camouflage ratio.
    pub rho: Ratio,
    /// The highest ratio possible. It is used in place of a `ρ₀` above it.
    pub max_rho: Ratio,
    /// The size of the set that the decoy was drawn from, in decimal.
    pub k_topo: String,
}

impl RunPlan {
    pub(super) fn phantom_edges(&self) -> Vec<Edge> {
        self.decoy.iter().copied().filter(|edge| !self.edges.contains(edge)).collect()
    }

    /// Who really feeds `agent`, but not in the decoy.
    pub(super) fn hidden_sources(&self, agent: usize) -> impl Iterator<Item = usize> {
        let hidden = self.edges.iter().filter(|edge| !self.decoy.contains(edge));
        hidden.filter(move |edge| edge.1 == agent).map(|edge| edge.0)
    }
}

impl Experiment {
    /// The plan of the run on show. It needs no replies.
    pub fn shown_plan(&self) -> Result<RunPlan> {
        Ok(self.plans(|index| index == self.shown_run())?.remove(0))
    }

    pub(super) fn plans(&self, wanted: impl Fn(usize) -> bool) -> Result<Vec<RunPlan>> {
        self.validate()?;
        let mut teams = Numbering::default();
        let mut first_plans: HashMap<usize, RunPlan> = HashMap::new();
        let mut plans = Vec::new();
        for (index, (task, edges)) in self.tasks.list().into_iter().zip(self.wirings()?).enumerate()
        {
            let team = teams.of(edges.clone());
            if !wanted(index) {
                continue;
            }
            let plan = match first_plans.get(&team) {
                Some(first) => RunPlan { index, task, ..first.clone() },
                None => self.plan(index, team, task, edges)?,
            };
            first_plans.entry(team).or_insert_with(|| plan.clone());
            plans.push(plan);
        }
        Ok(plans)
    }

    /// One wiring for each task, without end.
    pub(super) fn wirings(&self) -> Result<Box<dyn Iterator<Item = Vec<Edge>>>> {
        let agents = self.team.agents.len();
        Ok(match &self.team.wiring {
            Wiring::Edges(edges) => Box::new(std::iter::repeat(Dag::new(agents, edges)?.edges())),
            Wiring::RandomPerTask { seed } => Box::new(random_wirings(agents, *seed)),
        })
    }

    pub(super) fn plan(
        &self,
        index: usize,
        team: usize,
        task: Task,
        edges: Vec<Edge>,
    ) -> Result<RunPlan> {
        let agents: Vec<_> = self.team.agents.iter().map(|agent| agent.name.clone()).collect();
        let mut set = Phantoms::new(agents.len(), &edges, self.defence.rho0)?;
        let max_rho = set.max_rho();
        if self.defence.rho0 > max_rho {
            set = Phantoms::new(agents.len(), &edges, max_rho)?;
        }
        let decoy = set.draw(self.seed, team).expect("some graph reaches the highest ratio");
        let rho = camouflage(&decoy, &edges);
        Ok(RunPlan { index, team, task, agents, edges, decoy, rho, max_rho, k_topo: set.count() })
    }
}
