//! The graph editor's operations. Each leaves a valid team, or refuses and changes nothing.

use super::{Agent, Edge, Team, Wiring, check_names, execution_order};
use crate::{Result, bad_input, ensure, limits};

impl Team {
    /// Adds the edge or takes it away, reordering the agents if the new edge needs it.
    pub fn toggle_edge(&mut self, edge: Edge) -> Result<()> {
        let Wiring::Edges(edges) = &self.wiring else {
            return Err(bad_input!("the wiring is random; fix it before drawing edges"));
        };
        let mut edges = edges.clone();
        if edges.contains(&edge) {
            edges.retain(|&other| other != edge);
        } else {
            edges.push(edge);
        }
        let order = execution_order(&self.names(), &edges)?;
        let decides = edge.0 + 1 == self.agents.len();
        ensure!(
            !decides,
            "{} decides, so it speaks last and nobody reads it",
            self.agents[edge.0].name
        );
        self.wiring = Wiring::Edges(edges);
        self.rearrange(&order);
        Ok(())
    }

    /// Adds an agent that reports to the deciding one.
    pub fn add_agent(&mut self) -> Result<()> {
        let count = self.agents.len();
        limits::check_agent_count(count + 1)?;
        let mut names = (count..).map(|number| format!("Adviser {number}"));
        let name = names.find(|name| !self.names().contains(&name.as_str())).unwrap_or_default();
        self.agents.push(Agent::new(&name, "Add a point that nobody has made."));
        if let Wiring::Edges(edges) = &mut self.wiring {
            edges.push((count, count - 1));
        }
        self.rearrange(&(0..count - 1).chain([count, count - 1]).collect::<Vec<_>>());
        Ok(())
    }

    pub fn remove_agent(&mut self, agent: usize) -> Result<()> {
        let others: Vec<_> = (0..self.agents.len()).filter(|&other| other != agent).collect();
        limits::check_agent_count(others.len())?;
        self.rearrange(&others);
        Ok(())
    }

    pub fn rename_agent(&mut self, agent: usize, name: &str) -> Result<()> {
        let mut names = self.names();
        *names.get_mut(agent).ok_or_else(|| bad_input!("there is no agent {}", agent + 1))? =
            name.trim();
        check_names(&names)?;
        self.agents[agent].name = name.trim().into();
        Ok(())
    }

    /// Keeps the agents in `order`, and the edges between them.
    fn rearrange(&mut self, order: &[usize]) {
        self.agents = order.iter().map(|&old| self.agents[old].clone()).collect();
        if let Wiring::Edges(edges) = &mut self.wiring {
            let place = |old: usize| order.iter().position(|&agent| agent == old);
            *edges = edges.iter().filter_map(|&(from, to)| place(from).zip(place(to))).collect();
            edges.sort_unstable();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::team::Style;

    fn team(names: &str, edges: &[Edge]) -> Team {
        let agents = names.split(',').map(|name| Agent::new(name, "")).collect();
        Team { agents, wiring: Wiring::Edges(edges.to_vec()), style: Style::BuildOn }
    }

    #[test]
    fn a_backward_edge_reorders_the_agents() {
        let mut edited = team("a,b,c", &[(0, 2)]);
        edited.toggle_edge((1, 0)).unwrap();
        assert_eq!(edited, team("b,a,c", &[(0, 1), (1, 2)]));
    }

    #[test]
    fn a_refused_edit_changes_nothing() {
        let mut edited = team("a,b,c", &[(0, 1)]);
        assert!(edited.toggle_edge((1, 0)).unwrap_err().to_string().ends_with("b → a → b"));
        assert!(edited.toggle_edge((2, 0)).unwrap_err().to_string().starts_with("c decides"));
        assert!(edited.rename_agent(0, "b").unwrap_err().to_string().contains("two agents"));
        assert_eq!(edited, team("a,b,c", &[(0, 1)]));
    }

    #[test]
    fn adding_and_removing_agents_keeps_the_other_edges() {
        let mut edited = team("a,b,c", &[(0, 1), (1, 2)]);
        edited.add_agent().unwrap();
        assert_eq!(edited.names(), ["a", "b", "Adviser 3", "c"]);
        assert_eq!(edited.wiring, Wiring::Edges(vec![(0, 1), (1, 3), (2, 3)]));
        edited.remove_agent(0).unwrap();
        assert_eq!(edited.wiring, Wiring::Edges(vec![(0, 2), (1, 2)]));
    }
}
