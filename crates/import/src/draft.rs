//! Collects agents and edges as a reader meets them.

use std::collections::{HashMap, HashSet};

use crate::error::{MAX_AGENTS, Result, bad_input, check_agent_count};
use crate::{Agent, Edge, Meaning, System};

/// Markers and groups are not agents, so the exact count has to wait for the end.
pub(crate) const MAX_BOXES: usize = 4 * MAX_AGENTS;

pub(crate) struct Draft {
    pub system: System,
    places: HashMap<String, usize>,
    joined: HashSet<Edge>,
    /// Logs may hold many teams, so for them the limit on agents is each run's.
    is_one_team: bool,
}

impl Draft {
    pub fn new(format: &str, meaning: Meaning) -> Self {
        let system = System {
            formats: vec![format.into()],
            agents: Vec::new(),
            edges: Vec::new(),
            meaning,
            warnings: Vec::new(),
            runs: Vec::new(),
            nothing_to_attack: None,
            entries: Vec::new(),
            exits: Vec::new(),
        };
        Self { system, places: HashMap::new(), joined: HashSet::new(), is_one_team: true }
    }

    pub fn of_logs(formats: &[&str]) -> Self {
        let mut draft = Self { is_one_team: false, ..Self::new("", Meaning::Reads) };
        draft.system.formats = formats.iter().map(|format| format.to_string()).collect();
        draft
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    /// The agent's index; it is added if it is new.
    pub fn agent(&mut self, id: &str) -> Result<usize> {
        if let Some(known) = self.find(id) {
            return Ok(known);
        }
        let index = self.system.agents.len();
        if id.trim().is_empty() {
            return Err(bad_input!("an agent has an empty name"));
        }
        if index == MAX_BOXES && self.is_one_team {
            return Err(bad_input!("there are over {index} agents; the limit is {MAX_AGENTS}"));
        }
        self.places.insert(id.into(), index);
        self.system.agents.push(Agent { id: id.into(), label: id.into(), prompt: String::new() });
        Ok(index)
    }

    /// For formats that list each agent once.
    pub fn new_agent(&mut self, id: &str) -> Result<usize> {
        match self.find(id) {
            Some(_) => Err(bad_input!("two agents are called {id:?}")),
            None => self.agent(id),
        }
    }

    /// For formats whose edges may only name listed agents.
    pub fn edge_end(&self, id: &str) -> Result<usize> {
        let unknown = || bad_input!("an edge names {id:?}, which is not among the agents");
        self.find(id).ok_or_else(unknown)
    }

    /// Empty text leaves what is already known.
    pub fn describe(&mut self, agent: usize, label: &str, prompt: &str) {
        let agent = &mut self.system.agents[agent];
        for (field, text) in [(&mut agent.label, label.trim()), (&mut agent.prompt, prompt.trim())]
        {
            if !text.is_empty() {
                *field = text.into();
            }
        }
    }

    pub fn edge(&mut self, from: usize, to: usize) {
        if self.joined.insert((from, to)) {
            self.system.edges.push((from, to));
        }
    }

    /// Every edge from one group to another.
    pub fn join(&mut self, sources: &[usize], targets: &[usize]) {
        for &from in sources {
            targets.iter().for_each(|&to| self.edge(from, to));
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.system.warnings.contains(&warning) {
            self.system.warnings.push(warning);
        }
    }

    /// Drops LangGraph's start and end markers, which survive conversion to other formats too.
    pub fn finish(self) -> Result<System> {
        self.finish_with(Ok)
    }

    /// `regroup` turns the boxes that are left into the agents.
    pub fn finish_with(self, regroup: impl FnOnce(System) -> Result<System>) -> Result<System> {
        let mut system = self.system;
        system.entries.push("__start__".into());
        system.exits.push("__end__".into());
        while let Some(marker) = system.agents.iter().position(|agent| is_marker(&agent.id)) {
            system.remove(marker);
        }
        let mut system = regroup(system)?;
        let is_agent = |id: &String| system.agents.iter().any(|agent| agent.id == *id);
        system.entries.retain(is_agent);
        system.exits.retain(is_agent);

        if self.is_one_team {
            check_agent_count(system.agents.len())?;
        }
        if system.agents.is_empty() {
            return Err(bad_input!("there are no agents"));
        }
        Ok(system)
    }
}

pub(crate) fn is_marker(id: &str) -> bool {
    matches!(id.rsplit(':').next(), Some("__start__" | "__end__"))
}
