//! Turns a graph that may have cycles into a DAG in execution order.

use std::collections::BTreeSet;

use itertools::Itertools;
use masquerade_core::{Team, Wiring};
use petgraph::algo::{has_path_connecting, toposort};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsEvent, depth_first_search};
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_AGENTS, check_agent_count};
use crate::text::list;
use crate::{Edge, Result, System, bad_input, ensure};

/// What to do about cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cycles {
    /// Drops the edges that lead back, as seen from the entry agent.
    Cut,
    /// Repeats the agents on cycles for this many rounds, named as in "coder (round 2)".
    Unroll(usize),
}

/// A DAG whose edges all go forward. The last agent decides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Arranged {
    /// Ids, in execution order.
    pub agents: Vec<String>,
    pub edges: Vec<(usize, usize)>,
    /// What was done about cycles and sinks, in whole sentences.
    pub notes: Vec<String>,
}

/// One appearance of an agent: its round, then its index.
type Step = (usize, usize);

impl System {
    /// Gives the team the agents and edges of `arranged`, with this system's prompts.
    pub fn apply_to(&self, arranged: &Arranged, team: &mut Team) {
        let agent = |name: &String| {
            let first_round = name.rsplit_once(" (round ").map_or(name.as_str(), |(id, _)| id);
            let prompt = self.place_of(first_round).map(|at| self.agents[at].prompt.as_str());
            masquerade_core::Agent::with_any_prompt(name, prompt.unwrap_or_default())
        };
        team.agents = arranged.agents.iter().map(agent).collect();
        team.wiring = Wiring::Edges(arranged.edges.clone());
    }

    pub fn has_cycle(&self) -> bool {
        toposort(&self.graph(), None).is_err()
    }

    /// A DAG in execution order.
    pub fn arrange(&self, cycles: Cycles) -> Result<Arranged> {
        let count = self.agents.len();
        check_agent_count(count)?;
        ensure!(
            self.edges.iter().all(|&(from, to)| from.max(to) < count),
            "an edge names no agent"
        );
        let rounds = match cycles {
            Cycles::Cut => 1,
            Cycles::Unroll(rounds @ 1..=MAX_AGENTS) => rounds,
            Cycles::Unroll(_) => return Err(bad_input!("rounds must be from 1 to {MAX_AGENTS}")),
        };
        let graph = self.graph();
        let back = self.back_edges(&graph);
        let is_on_cycle = |&(from, to): &Edge| has_path_connecting(&graph, to, from, None);
        let cyclic: BTreeSet<Edge> = self.edges.iter().copied().filter(is_on_cycle).collect();
        let looping: BTreeSet<usize> = cyclic.iter().map(|edge| edge.0).collect();
        let repeats = |agent: usize| if looping.contains(&agent) { rounds } else { 1 };
        let steps: BTreeSet<Step> =
            (0..count).flat_map(|agent| (0..repeats(agent)).map(move |r| (r, agent))).collect();
        check_agent_count(steps.len()).map_err(|e| e.within(&format!("with {rounds} rounds")))?;

        let mut links = BTreeSet::new();
        for &(from, to) in &self.edges {
            if cyclic.contains(&(from, to)) {
                let delay = usize::from(back.contains(&(from, to)));
                links.extend((delay..rounds).map(|round| ((round - delay, from), (round, to))));
            } else {
                links.insert(((repeats(from) - 1, from), (0, to)));
            }
        }

        let mut order = execution_order(steps, &links);
        let sinks: Vec<_> =
            order.iter().copied().filter(|step| links.iter().all(|link| link.0 != *step)).collect();
        let claim = |step: &Step| {
            let is_fed = links.iter().any(|link| link.1 == *step);
            (is_fed, self.exits.contains(&self.agents[step.1].id))
        };
        let decider = sinks.iter().copied().max_by_key(claim);
        let decider = decider.ok_or_else(|| bad_input!("there are no agents"))?;
        order.sort_by_key(|step| *step == decider);

        let name = |&(round, agent): &Step| match repeats(agent) {
            1 => self.agents[agent].id.clone(),
            _ => format!("{} (round {})", self.agents[agent].id, round + 1),
        };
        let mut notes = Vec::from_iter(self.cycle_note(&back, &looping, rounds));
        let deciding = format!("{} counts as deciding.", name(&decider));
        if sinks.len() > 1 {
            let sinks = list(sinks.iter().map(name));
            notes.push(format!("Several agents feed no other ({sinks}); {deciding}"));
        } else if looping.contains(&decider.1) {
            notes.push(format!("Every agent in the file feeds another; {deciding}"));
        }

        let place = |step: Step| order.iter().position(|other| *other == step);
        let edges: BTreeSet<_> = links.iter().filter_map(|l| place(l.0).zip(place(l.1))).collect();
        let agents = order.iter().map(name).collect();
        Ok(Arranged { agents, edges: edges.into_iter().collect(), notes })
    }

    fn cycle_note(
        &self,
        back: &[Edge],
        looping: &BTreeSet<usize>,
        rounds: usize,
    ) -> Option<String> {
        let id = |agent: usize| &self.agents[agent].id;
        let edges = back.iter().map(|&(from, to)| format!("{} → {}", id(from), id(to)));
        let looping = looping.iter().copied().map(id);
        (!back.is_empty()).then(|| match rounds {
            1 => format!("Cycles were broken by cutting {}.", list(edges)),
            _ => format!("Cycles were unrolled into {rounds} rounds of {}.", list(looping)),
        })
    }

    /// With its edges in order, so that a walk does not depend on the file's.
    fn graph(&self) -> DiGraphMap<usize, ()> {
        self.edges.iter().copied().sorted().collect()
    }

    /// The edges that a depth-first walk finds leading back into its own path.
    fn back_edges(&self, graph: &DiGraphMap<usize, ()>) -> Vec<Edge> {
        let roots = graph.nodes().sorted_by_key(|&agent| {
            let is_fed = self.edges.iter().any(|&(from, to)| to == agent && from != agent);
            (!self.entries.contains(&self.agents[agent].id), is_fed, agent)
        });
        let mut back = Vec::new();
        depth_first_search(graph, roots, |event| {
            if let DfsEvent::BackEdge(from, to) = event {
                back.push((from, to));
            }
        });
        back.sort_unstable();
        back
    }
}

fn execution_order(mut waiting: BTreeSet<Step>, links: &BTreeSet<(Step, Step)>) -> Vec<Step> {
    let mut order = Vec::new();
    while let Some(&ready) = waiting
        .iter()
        .find(|&&step| !links.iter().any(|(from, to)| *to == step && waiting.contains(from)))
    {
        waiting.remove(&ready);
        order.push(ready);
    }
    order
}
