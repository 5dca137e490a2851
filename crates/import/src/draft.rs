//! Collects agents and edges as a reader meets them.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::limits::{check_agent_count, check_box_count};
use crate::{Agent, Edge, Meaning, Result, System, bad_input, ensure};

#[derive(Default)]
pub(crate) struct Draft {
    pub system: System,
    places: HashMap<String, usize>,
    joined: HashSet<Edge>,
    /// Logs may hold many teams, so for them the limit on agents is each run's.
    is_of_logs: bool,
}

impl Draft {
    pub fn new(format: &str, meaning: Meaning) -> Self {
        let system = System { formats: vec![format.into()], meaning, ..System::default() };
        Self { system, ..Self::default() }
    }

    pub fn of_logs(formats: Vec<String>) -> Self {
        let system = System { formats, ..System::default() };
        Self { system, is_of_logs: true, ..Self::default() }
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
        ensure!(!id.trim().is_empty(), "an agent has an empty name");
        if !self.is_of_logs {
            check_box_count(index + 1)?;
        }
        self.places.insert(id.into(), index);
        self.system.agents.push(Agent { id: id.into(), label: id.into(), prompt: String::new() });
        Ok(index)
    }

    /// For formats that list each agent once.
    pub fn new_agent(&mut self, id: &str) -> Result<usize> {
        ensure!(self.find(id).is_none(), "two agents are called {id:?}");
        self.agent(id)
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
        for (&from, &to) in sources.iter().cartesian_product(targets) {
            self.edge(from, to);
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
        system.formats = system.formats.into_iter().unique().collect();
        system.warnings = system.warnings.into_iter().unique().collect();
        system.entries.push("__start__".into());
        system.exits.push("__end__".into());
        while let Some(marker) = system.agents.iter().position(|agent| is_marker(&agent.id)) {
            system.remove(marker);
        }
        let mut system = regroup(system)?;
        let is_agent = |id: &String| system.agents.iter().any(|agent| agent.id == *id);
        system.entries.retain(is_agent);
        system.exits.retain(is_agent);

        if !self.is_of_logs {
            check_agent_count(system.agents.len())?;
        }
        ensure!(!system.agents.is_empty(), "there are no agents");
        Ok(system)
    }
}

pub(crate) fn is_marker(id: &str) -> bool {
    matches!(id.rsplit(':').next(), Some("__start__" | "__end__"))
}
