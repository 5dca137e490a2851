//! CrewAI's `agents.yaml` and `tasks.yaml`, together or alone.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::draft::Draft;
use crate::error::{Result, bad_input};
use crate::json::{any_field, any_text, field};
use crate::text::{list, one_line};
use crate::yaml::Document;
use crate::{Agent, Meaning, System};

#[derive(Default)]
pub(crate) struct Crew {
    agents: Vec<Agent>,
    tasks: Vec<Task>,
}

struct Task {
    name: String,
    line: usize,
    agent: String,
    /// `None` stands for all earlier tasks.
    context: Option<Vec<String>>,
}

pub(crate) fn is_crew(document: &Document) -> bool {
    let entries = document.value.as_object();
    entries.is_some_and(|entries| entries.values().any(|entry| is_agent(entry) || is_task(entry)))
}

fn is_agent(entry: &Value) -> bool {
    !any_field(entry, &["role", "goal", "backstory"]).is_null()
}

fn is_task(entry: &Value) -> bool {
    !any_field(entry, &["expected_output", "agent"]).is_null()
}

impl Crew {
    pub fn add(&mut self, document: &Document) -> Result<()> {
        let has_agents = document.keys.iter().any(|(name, _)| is_agent(&document.value[name]));
        for (name, line) in &document.keys {
            let entry = &document.value[name];
            if is_agent(entry) {
                let parts = ["role", "goal", "backstory"].map(|key| any_text(entry, &[key]));
                let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
                let label = one_line(any_text(entry, &["role"]));
                self.agents.push(Agent { id: name.clone(), label, prompt: parts.join("\n") });
            } else if is_task(entry) || !has_agents && !field(entry, "description").is_null() {
                let context = context(field(entry, "context")).map_err(|e| e.on_line(*line))?;
                let agent = any_text(entry, &["agent"]).into();
                self.tasks.push(Task { name: name.clone(), line: *line, agent, context });
            } else if !document.anchored.contains(name) {
                return Err(bad_input!("line {line}: {name:?} is neither an agent nor a task"));
            }
        }
        Ok(())
    }

    /// `None` if no file was CrewAI's.
    pub fn finish(self) -> Result<Option<System>> {
        let mut draft = Draft::new("CrewAI YAML", Meaning::Reads);
        match (self.agents.is_empty(), self.tasks.is_empty()) {
            (true, true) => return Ok(None),
            (true, false) => draft.warn("Add agents.yaml to give the agents their prompts."),
            (false, true) => draft.warn("Add tasks.yaml to get the edges; agents.yaml has none."),
            (false, false) => {}
        }
        for agent in &self.agents {
            let index = draft.new_agent(&agent.id)?;
            draft.describe(index, &agent.label, &agent.prompt);
        }
        let mut owners = HashMap::new();
        for task in &self.tasks {
            owners.insert(task.name.as_str(), self.owner(task, &mut draft)?);
        }

        let mut earlier = BTreeSet::new();
        for task in &self.tasks {
            let owner = owners[task.name.as_str()];
            let source = |name: &String| {
                let unknown = || bad_input!("the context of {} names no task: {name:?}", task.name);
                owners.get(name.as_str()).copied().ok_or_else(|| unknown().on_line(task.line))
            };
            let sources = match &task.context {
                Some(names) => names.iter().map(source).collect::<Result<_>>()?,
                None => earlier.clone(),
            };
            sources
                .into_iter()
                .filter(|&from| from != owner)
                .for_each(|from| draft.edge(from, owner));
            earlier.insert(owner);
        }

        let unowned = self.tasks.iter().filter(|task| task.agent.is_empty());
        let unowned = list(unowned.map(|task| &task.name));
        if !unowned.is_empty() {
            draft.warn(format!("No agent is named for {unowned}; each stands as its own agent."));
        }
        if self.tasks.iter().skip(1).any(|task| task.context.is_none()) {
            draft.warn("A task with no context reads all earlier tasks, taken in file order.");
        }
        draft.finish().map(Some)
    }

    fn owner(&self, task: &Task, draft: &mut Draft) -> Result<usize> {
        if task.agent.is_empty() {
            return draft.agent(&task.name);
        }
        let by_role = || self.agents.iter().position(|agent| agent.label == task.agent);
        if let Some(known) = draft.find(&task.agent).or_else(by_role) {
            return Ok(known);
        }
        if !self.agents.is_empty() {
            draft.warn(format!("A task names the agent {}, which agents.yaml lacks.", task.agent));
        }
        draft.agent(&task.agent)
    }
}

fn context(listed: &Value) -> Result<Option<Vec<String>>> {
    let names = match listed {
        Value::Null => return Ok(None),
        Value::Array(names) => names.iter().map(|name| name.as_str().map(String::from)).collect(),
        other => other.as_str().map(|name| vec![name.into()]),
    };
    names.map(Some).ok_or_else(|| bad_input!("`context` must be a list of task names"))
}
