//! LangGraph's x-ray view opens an agent up into its model, tools and hooks. This closes it again.

use crate::agent_parts::{is_agent_part, is_model_node};
use crate::draft::Draft;
use crate::{Result, System};

/// A subgraph is one agent if it holds a model's node, and nothing but the nodes that serve it.
pub(super) fn fold(system: System) -> Result<System> {
    let is_agent = |group: &str| {
        let mut inside =
            system.agents.iter().filter_map(|node| node.id.strip_prefix(group)?.strip_prefix(':'));
        inside.clone().any(is_model_node)
            && inside.all(|name| !name.contains(':') && is_agent_part(name))
    };
    let owner = |id: &str| {
        let group = id.rsplit_once(':').map(|(group, _)| group);
        group.filter(|group| is_agent(group)).unwrap_or(id).to_string()
    };
    let mut draft = Draft::default();
    let mut places = Vec::new();
    for node in &system.agents {
        let id = owner(&node.id);
        let place = draft.agent(&id)?;
        if id == node.id {
            draft.describe(place, &node.label, &node.prompt);
        }
        places.push(place);
    }
    for &(from, to) in &system.edges {
        if places[from] != places[to] || draft.find(&system.agents[from].id).is_some() {
            draft.edge(places[from], places[to]);
        }
    }
    let [entries, exits] =
        [&system.entries, &system.exits].map(|ids| ids.iter().map(|id| owner(id)).collect());
    Ok(System { agents: draft.system.agents, edges: draft.system.edges, entries, exits, ..system })
}
