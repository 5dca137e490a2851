//! CrewAI's `crew.jsonc` and `agents/*.jsonc`, or `agents.yaml` and `tasks.yaml`; together or alone.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use serde_json::Value;

use crate::draft::Draft;
use crate::json::{self, any_field, any_text, field, items};
use crate::text::{list, one_line};
use crate::yaml::Document;
use crate::{Agent, Meaning, Result, System, bad_input};

#[derive(Default)]
pub(crate) struct Crew {
    agents: Vec<Agent>,
    tasks: Vec<Task>,
    is_json: bool,
    /// The agents that `crew.jsonc` names.
    listed: Vec<String>,
    /// In a hierarchical crew, it takes every task and hands it on.
    manager: Option<String>,
}

/// CrewAI's name for the manager that it makes itself.
const DEFAULT_MANAGER: &str = "Crew Manager";
/// Anything larger is a log, and is not parsed twice.
const LARGEST_JSON: usize = 1_000_000;

struct Task {
    name: String,
    line: Option<usize>,
    agent: String,
    /// `None` stands for all earlier tasks, unless it is asynchronous.
    context: Option<Vec<String>>,
    is_async: bool,
}

impl Task {
    fn new(name: &str, line: Option<usize>, entry: &Value) -> Result<Self> {
        let flag = field(entry, "async_execution");
        // Python reads YAML 1.1, in which these words are true as well.
        let is_yes = |word: &str| ["true", "yes", "on"].contains(&word.to_lowercase().as_str());
        Ok(Self {
            name: name.into(),
            line,
            agent: any_text(entry, &["agent"]).into(),
            context: context(field(entry, "context"))?,
            is_async: *flag == true || flag.as_str().is_some_and(is_yes),
        })
    }
}

fn agent(name: &str, entry: &Value) -> Agent {
    let parts = ["role", "goal", "backstory"].map(|key| any_text(entry, &[key]));
    let prompt = parts.into_iter().filter(|part| !part.is_empty()).join("\n");
    Agent { id: name.into(), label: one_line(any_text(entry, &["role"])), prompt }
}

fn parse_jsonc(text: &str) -> Result<Value> {
    let mut text = text.to_string();
    json_strip_comments::strip(&mut text).map_err(|_| bad_input!("a comment is left open"))?;
    // A log has many values, and need not be read to its end here.
    let mut only = None;
    json::for_each_document(&text, 1, |value| match only.replace(value.clone()) {
        Some(_) => Err(bad_input!("it holds more than one JSON value")),
        None => Ok(()),
    })?;
    only.ok_or_else(|| bad_input!("it holds no JSON value"))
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
    /// Nothing if the file is neither a `crew.jsonc` nor one of its agents, which its name names.
    pub fn add_jsonc(&mut self, path: &str, text: &str) -> Option<Result<()>> {
        if text.len() > LARGEST_JSON || !text.trim_start().starts_with(['{', '/']) {
            return None;
        }
        let value = match parse_jsonc(text) {
            Ok(value) => value,
            Err(error) => return path.ends_with(".jsonc").then_some(Err(error)),
        };
        let is_crew = items(field(&value, "tasks")).iter().any(is_task)
            && items(field(&value, "agents")).iter().all(Value::is_string);
        if is_crew {
            return Some(self.add_project(&value));
        }
        ["role", "goal"].iter().all(|key| field(&value, key).is_string()).then(|| {
            let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
            self.is_json = true;
            self.agents.push(agent(file.split(".json").next().unwrap_or(file), &value));
            Ok(())
        })
    }

    fn add_project(&mut self, crew: &Value) -> Result<()> {
        self.is_json = true;
        self.listed.extend(items(field(crew, "agents")).iter().filter_map(json::name));
        if any_text(crew, &["process"]) == "hierarchical" {
            self.manager =
                Some(field(crew, "manager_agent").as_str().unwrap_or(DEFAULT_MANAGER).into());
        }
        for (number, entry) in (1..).zip(items(field(crew, "tasks"))) {
            let name = json::name(field(entry, "name")).unwrap_or_else(|| format!("task {number}"));
            self.tasks.push(Task::new(&name, None, entry).map_err(|error| error.within(&name))?);
        }
        Ok(())
    }

    pub fn add(&mut self, document: &Document) -> Result<()> {
        let has_agents = document.keys.iter().any(|(name, _)| is_agent(&document.value[name]));
        for (name, line) in &document.keys {
            let entry = &document.value[name];
            if is_agent(entry) {
                self.agents.push(agent(name, entry));
            } else if is_task(entry) || !has_agents && !field(entry, "description").is_null() {
                self.tasks.push(Task::new(name, Some(*line), entry).map_err(|e| e.on_line(*line))?);
            } else if !document.anchored.contains(name) {
                return Err(bad_input!("line {line}: {name:?} is neither an agent nor a task"));
            }
        }
        Ok(())
    }

    /// `None` if no file was CrewAI's.
    pub fn finish(self) -> Result<Option<System>> {
        let (format, agents_file, tasks_file) = self.names();
        let mut draft = Draft::new(format, Meaning::Reads);
        if self.agents.is_empty() && self.tasks.is_empty() {
            return Ok(None);
        } else if self.agents.is_empty() {
            draft.warn(format!("Add {agents_file} to give the agents their prompts."));
        } else if self.tasks.is_empty() {
            draft.warn(format!("Add {tasks_file} to get the edges; {agents_file} has none."));
        }
        for name in self.manager.iter().chain(&self.listed) {
            draft.agent(name)?;
        }
        for agent in &self.agents {
            let index = match draft.find(&agent.id) {
                Some(listed) if self.is_json => listed,
                // CrewAI loads only the agents that the crew names.
                None if !self.listed.is_empty() => continue,
                _ => draft.new_agent(&agent.id)?,
            };
            draft.describe(index, &agent.label, &agent.prompt);
        }
        match self.manager.as_ref().and_then(|name| draft.find(name)) {
            Some(manager) => self.delegate(manager, &mut draft)?,
            None => self.chain(&mut draft)?,
        }
        draft.finish().map(Some)
    }

    /// Of the format, and of the files that hold its agents and its tasks.
    fn names(&self) -> (&'static str, &'static str, &'static str) {
        match self.is_json {
            true => ("CrewAI JSON", "agents/*.jsonc", "crew.jsonc"),
            false => ("CrewAI YAML", "agents.yaml", "tasks.yaml"),
        }
    }

    /// The manager may hand a task to its agent or, if it names none, to anyone.
    fn delegate(&self, manager: usize, draft: &mut Draft) -> Result<()> {
        for task in &self.tasks {
            let workers: Vec<_> = match task.agent.is_empty() {
                true => (0..draft.system.agents.len()).collect(),
                false => vec![self.owner(task, draft)?],
            };
            for worker in workers.into_iter().filter(|&worker| worker != manager) {
                draft.edge(manager, worker);
                draft.edge(worker, manager);
            }
        }
        draft.warn("The crew is hierarchical: all work goes through its manager.");
        Ok(())
    }

    fn chain(&self, draft: &mut Draft) -> Result<()> {
        let mut owners = HashMap::new();
        for task in &self.tasks {
            owners.insert(task.name.as_str(), self.owner(task, draft)?);
        }

        let mut earlier = BTreeSet::new();
        for task in &self.tasks {
            let owner = owners[task.name.as_str()];
            let source = |name: &String| {
                let unknown = || {
                    let error = bad_input!("the context of {} names no task: {name:?}", task.name);
                    task.line.into_iter().fold(error, |error, line| error.on_line(line))
                };
                owners.get(name.as_str()).copied().ok_or_else(unknown)
            };
            let sources = match &task.context {
                Some(names) => names.iter().map(source).collect::<Result<_>>()?,
                None if task.is_async => BTreeSet::new(),
                None => earlier.clone(),
            };
            for from in sources.into_iter().filter(|&from| from != owner) {
                draft.edge(from, owner);
            }
            earlier.insert(owner);
        }

        let unowned = self.tasks.iter().filter(|task| task.agent.is_empty());
        let unowned = list(unowned.map(|task| &task.name));
        if !unowned.is_empty() {
            draft.warn(format!("No agent is named for {unowned}; each stands as its own agent."));
        }
        if self.tasks.iter().skip(1).any(|task| task.context.is_none() && !task.is_async) {
            draft.warn("A task with no context reads all earlier tasks, taken in file order.");
        }
        Ok(())
    }

    fn owner(&self, task: &Task, draft: &mut Draft) -> Result<usize> {
        if task.agent.is_empty() {
            return draft.agent(&task.name);
        }
        let by_role = || draft.system.agents.iter().position(|agent| agent.label == task.agent);
        if let Some(known) = draft.find(&task.agent).or_else(by_role) {
            return Ok(known);
        }
        if !self.agents.is_empty() {
            let (agent, (_, file, _)) = (&task.agent, self.names());
            draft.warn(format!("A task names the agent {agent}, which {file} lacks."));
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
