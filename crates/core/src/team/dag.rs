//! The wiring as a graph, and the order in which its agents run.

use itertools::Itertools;
use petgraph::Direction::Incoming;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Edge;
use crate::{Error, Result, bad_input, ensure};

/// Agents by position in the execution order, with every edge going forward.
#[derive(Debug, Clone)]
pub struct Dag(DiGraph<(), ()>);

impl Dag {
    pub fn new(agents: usize, edges: &[Edge]) -> Result<Self> {
        let graph = build(vec![(); agents], edges)?;
        match edges.iter().find(|(from, to)| from >= to) {
            Some((from, to)) => Err(bad_input!(
                "the edge [{from}, {to}] does not go forward; list agents in the order they run"
            )),
            None => Ok(Self(graph)),
        }
    }

    pub fn agents(&self) -> usize {
        self.0.node_count()
    }

    pub fn has(&self, (from, to): Edge) -> bool {
        self.0.contains_edge(NodeIndex::new(from), NodeIndex::new(to))
    }

    pub fn edges(&self) -> Vec<Edge> {
        forward_pairs(self.agents()).filter(|&pair| self.has(pair)).collect()
    }

    /// In execution order.
    pub fn predecessors(&self, agent: usize) -> Vec<usize> {
        let neighbours = self.0.neighbors_directed(NodeIndex::new(agent), Incoming);
        neighbours.map(NodeIndex::index).sorted().collect()
    }
}

/// Every pair that respects the execution order, sorted.
pub fn forward_pairs(agents: usize) -> impl Iterator<Item = Edge> {
    (0..agents).flat_map(move |from| (from + 1..agents).map(move |to| (from, to)))
}

/// The agents' indices in the order they run: as listed, wherever the edges allow.
pub fn execution_order(names: &[&str], edges: &[Edge]) -> Result<Vec<usize>> {
    let graph = build(names.to_vec(), edges)?;
    let mut order: Vec<NodeIndex> = Vec::new();
    while order.len() < names.len() {
        let is_ready = |node: &NodeIndex| {
            !order.contains(node)
                && graph.neighbors_directed(*node, Incoming).all(|read| order.contains(&read))
        };
        let next = graph.node_indices().find(is_ready);
        order.push(next.ok_or_else(|| Error::Cycle(cycle(&graph)))?);
    }
    Ok(order.into_iter().map(NodeIndex::index).collect())
}

/// The shortest cycle through the newest edge that is on one.
fn cycle(graph: &DiGraph<&str, ()>) -> Vec<String> {
    let found = graph.raw_edges().iter().rev().find_map(|edge| {
        let (_, path) = astar(graph, edge.target(), |node| node == edge.source(), |_| 1, |_| 0)?;
        Some([edge.source()].into_iter().chain(path).map(|node| graph[node].into()).collect())
    });
    found.unwrap_or_default()
}

fn build<Profile>(profiles: Vec<Profile>, edges: &[Edge]) -> Result<DiGraph<Profile, ()>> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> = profiles.into_iter().map(|profile| graph.add_node(profile)).collect();
    let (count, last) = (nodes.len(), nodes.len().saturating_sub(1));
    for &(from, to) in edges {
        let is_known = from.max(to) < count;
        ensure!(is_known, "the edge [{from}, {to}] names no agent; they count from 0 to {last}");
        graph.update_edge(nodes[from], nodes[to], ());
    }
    Ok(graph)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_listed_order_where_the_edges_allow() {
        let order = execution_order(&["a", "b", "c", "d"], &[(2, 1), (1, 3)]);
        assert_eq!(order.unwrap(), [0, 2, 1, 3]);
    }

    #[test]
    fn names_the_agents_of_a_cycle() {
        let message = |edges| execution_order(&["a", "b", "c"], edges).unwrap_err().to_string();
        assert_eq!(message(&[(0, 1), (1, 2), (2, 0)]), "the wiring has a cycle: c → a → b → c");
        assert_eq!(message(&[(1, 1), (0, 2)]), "the wiring has a cycle: b → b");
    }
}
