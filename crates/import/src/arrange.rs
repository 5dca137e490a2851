//! Turns a graph that may have cycles into a DAG in execution order.

use std::collections::BTreeSet;

use masquerade_core::{Team, Wiring};
use serde::{Deserialize, Serialize};

use crate::error::{MAX_AGENTS, Result, bad_input, check_agent_count};
use crate::text::list;
use crate::{Edge, System};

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
        !self.back_edges().is_empty()
    }

    /// A DAG in execution order.
    pub fn arrange(&self, cycles: Cycles) -> Result<Arranged> {
        let count = self.agents.len();
        check_agent_count(count)?;
        if self.edges.iter().any(|&(from, to)| from.max(to) >= count) {
            return Err(bad_input!("an edge names no agent"));
        }
        let rounds = match cycles {
            Cycles::Cut => 1,
            Cycles::Unroll(rounds @ 1..=MAX_AGENTS) => rounds,
            Cycles::Unroll(_) => return Err(bad_input!("rounds must be from 1 to {MAX_AGENTS}")),
        };
        let (back, reaches) = (self.back_edges(), self.reachability());
        let repeats = |agent: usize| if reaches[agent][agent] { rounds } else { 1 };
        let steps: BTreeSet<Step> =
            (0..count).flat_map(|agent| (0..repeats(agent)).map(move |r| (r, agent))).collect();
        check_agent_count(steps.len()).map_err(|e| e.within(&format!("with {rounds} rounds")))?;

        let mut links = BTreeSet::new();
        for &(from, to) in &self.edges {
            if reaches[to][from] {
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
        let mut notes = Vec::from_iter(self.cycle_note(&back, &reaches, rounds));
        let deciding = format!("{} counts as deciding.", name(&decider));
        if sinks.len() > 1 {
            let sinks = list(sinks.iter().map(name));
            notes.push(format!("Several agents feed no other ({sinks}); {deciding}"));
        } else if reaches[decider.1][decider.1] {
            notes.push(format!("Every agent in the file feeds another; {deciding}"));
        }

        let place = |step: Step| order.iter().position(|other| *other == step);
        let edges: BTreeSet<_> = links.iter().filter_map(|l| place(l.0).zip(place(l.1))).collect();
        let agents = order.iter().map(name).collect();
        Ok(Arranged { agents, edges: edges.into_iter().collect(), notes })
    }

    fn cycle_note(&self, back: &[Edge], reaches: &[Vec<bool>], rounds: usize) -> Option<String> {
        let id = |agent: usize| &self.agents[agent].id;
        let edges = back.iter().map(|&(from, to)| format!("{} → {}", id(from), id(to)));
        let looping = (0..self.agents.len()).filter(|&agent| reaches[agent][agent]).map(id);
        (!back.is_empty()).then(|| match rounds {
            1 => format!("Cycles were broken by cutting {}.", list(edges)),
            _ => format!("Cycles were unrolled into {rounds} rounds of {}.", list(looping)),
        })
    }

    /// The edges that a depth-first walk finds leading back into its own path.
    fn back_edges(&self) -> Vec<Edge> {
        let count = self.agents.len();
        let edges: BTreeSet<_> = self.edges.iter().filter(|edge| edge.1 < count).copied().collect();
        let mut roots: Vec<_> = (0..count).collect();
        roots.sort_by_key(|&agent| {
            let is_fed = edges.iter().any(|&(from, to)| to == agent && from != agent);
            (!self.entries.contains(&self.agents[agent].id), is_fed)
        });

        let onward = |agent: usize| (agent, edges.range((agent, 0)..(agent + 1, 0)));
        let (mut seen, mut back) = (BTreeSet::new(), Vec::new());
        for root in roots {
            let mut path = Vec::from_iter(seen.insert(root).then(|| onward(root)));
            while let Some((_, unfollowed)) = path.last_mut() {
                match unfollowed.next() {
                    Some(&(_, to)) if seen.insert(to) => path.push(onward(to)),
                    Some(&edge) if path.iter().any(|step| step.0 == edge.1) => back.push(edge),
                    Some(_) => {}
                    None => path.truncate(path.len() - 1),
                }
            }
        }
        back.sort_unstable();
        back
    }

    /// Whether a path of at least one edge leads from one agent to another.
    fn reachability(&self) -> Vec<Vec<bool>> {
        let count = self.agents.len();
        let mut reaches = vec![vec![false; count]; count];
        for &(from, to) in &self.edges {
            reaches[from][to] = true;
        }
        for via in 0..count {
            let onward = reaches[via].clone();
            for row in reaches.iter_mut().filter(|row| row[via]) {
                row.iter_mut().zip(&onward).for_each(|(cell, next)| *cell |= next);
            }
        }
        reaches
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
