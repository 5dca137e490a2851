//! The `GRAPH` format: `{"agents": ["a", "b"], "edges": [["a", "b"]]}`.

use masquerade_core::{
    Agent, Dag, Edge, Result, Team, Wiring, bad_input, check_names, execution_order, json, limits,
};
use serde::Deserialize;
use serde_json::Value;

/// Agents in execution order, with forward edges between their positions.
#[derive(Debug, Clone, PartialEq, serde::Serialize, Deserialize)]
pub struct Graph {
    pub agents: Vec<String>,
    pub edges: Vec<Edge>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `agents` and `edges`")]
struct Written {
    #[serde(alias = "Agents", alias = "AGENTS")]
    agents: Vec<Value>,
    #[serde(alias = "Edges", alias = "EDGES")]
    edges: Vec<Vec<Value>>,
}

pub fn read_graph(bytes: &[u8]) -> Result<Graph> {
    parse_graph(&super::decoded(bytes)?)
}

pub fn parse_graph(text: &str) -> Result<Graph> {
    let written: Written = json::parse(text)?;
    limits::check_agent_count(written.agents.len())?;
    let owned = written.agents.iter().map(name).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = owned.iter().map(String::as_str).collect();
    check_names(&names)?;

    let find = |end: &Value| {
        let wanted = name(end)?;
        let found = names.iter().position(|name| *name == wanted);
        found.ok_or_else(|| bad_input!("an edge names {wanted:?}, which is not among the agents"))
    };
    let edge = |ends: &Vec<Value>| match &ends[..] {
        [from, to] => Ok((find(from)?, find(to)?)),
        _ => Err(bad_input!("an edge must be [from, to], not {}", json::to_json(ends))),
    };
    let edges = written.edges.iter().map(edge).collect::<Result<Vec<_>>>()?;

    let order = execution_order(&names, &edges)?;
    let place = |listed: usize| order.iter().position(|&agent| agent == listed).unwrap_or(listed);
    let edges: Vec<_> = edges.iter().map(|&(from, to)| (place(from), place(to))).collect();
    let agents = order.iter().map(|&listed| owned[listed].clone()).collect();
    Ok(Graph { agents, edges: Dag::new(order.len(), &edges)?.edges() })
}

fn name(value: &Value) -> Result<String> {
    json::name(value).ok_or_else(|| bad_input!("an agent must be a name, not {value}"))
}

impl Graph {
    /// Gives the team these agents and edges. Those that it already has keep their prompts.
    pub fn apply_to(&self, team: &mut Team) {
        let agent = |name: &String| {
            let known = team.agents.iter().find(|agent| agent.name == *name);
            known.cloned().unwrap_or_else(|| Agent::with_any_prompt(name, ""))
        };
        team.agents = self.agents.iter().map(agent).collect();
        team.wiring = Wiring::Edges(self.edges.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_the_agents_and_merges_repeated_edges() {
        let file = br#"{"agents": ["b", "a", 3], "edges": [["a", "b"], ["b", 3], ["a", "b"]]}"#;
        let graph = read_graph(file).unwrap();
        assert_eq!(graph.agents, ["a", "b", "3"]);
        assert_eq!(graph.edges, [(0, 1), (1, 2)]);
    }

    #[test]
    fn names_the_fault() {
        let crowd = format!(r#"{{"agents": {:?}, "edges": []}}"#, (0..65).collect::<Vec<_>>());
        let cases = [
            (r#"{"agents": ["a", "b"], "edges": [["a", "b"], ["b", "a"]]}"#, "cycle: b → a → b"),
            (r#"{"agents": ["a", "b"], "edges": [["a", "z"]]}"#, r#""z", which is not among"#),
            (r#"{"agents": ["a", "a"], "edges": []}"#, "two agents"),
            (r#"{"agents": ["a", "b"], "edges": [["a"]]}"#, "must be [from, to]"),
            ("{\"agents\": [\"a\", \"b\"]\n}", "line 2: missing field `edges`"),
            (&crowd, "65 agents; the limit is 64"),
        ];
        for (file, cause) in cases {
            let message = read_graph(file.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
