//! Tells each file's format from its content, and makes one system of them all.

use serde_json::Value;

use crate::draft::Draft;
use crate::logs::Logs;
use crate::logs::containers::{console, protobuf};
use crate::teams::crewai::{self, Crew};
use crate::teams::{self, dot, graphml, mermaid};
use crate::text::list;
use crate::{Error, Result, System, bad_input, ensure, json, yaml};

/// Where APIs and people wrap a list of records or teams.
const WRAPPERS: &[&str] = &["runs", "agents", "data", "traces", "items", "results", "post"];

const UNKNOWN_FORMAT: &str = "this is not a known team or log format (LangGraph, AutoGen, CrewAI, \
    Mermaid, DOT, GraphML, node-link JSON, A2A card, GRAPH, OpenTelemetry, Langfuse, LangSmith, \
    MLflow, Phoenix, OpenAI Agents SDK or TRACES)";

/// Whether the file is no team and no log, as against a damaged one.
pub(crate) fn is_unknown_format(error: &Error) -> bool {
    error.to_string().ends_with(UNKNOWN_FORMAT)
}

/// Takes files one by one, and long logs piece by piece.
#[derive(Default)]
pub(crate) struct Reader {
    teams: Vec<System>,
    crew: Crew,
    logs: Logs,
    names: Vec<String>,
    /// Whether the current file has had a log or a team in it, so that it cannot just be skipped.
    pub has_taken_part: bool,
}

impl Reader {
    /// A whole file, whose lines end in `\n`.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let start = text.trim_start();
        ensure!(!start.is_empty(), "the file is empty");
        let team = if let Some(added) = self.crew.add_jsonc(name, text) {
            return added;
        } else if let printed @ [_, ..] = &console::blocks(text)[..] {
            return printed.iter().try_for_each(|&(line, block)| self.add_lines(block, line));
        } else if start.starts_with('<') && text.contains("graphml") && !mermaid::is_fenced(text) {
            graphml::read(text)?
        } else if dot::is_dot(text) {
            dot::read(text)?
        } else if mermaid::is_flowchart(text) {
            mermaid::read(text)?
        } else if start.starts_with(['{', '[']) && !mermaid::is_fenced(text) {
            return self.add_lines(text, 1);
        } else {
            return self.add_yaml_or_markdown(text);
        };
        self.teams.push(team);
        Ok(())
    }

    /// Whole lines of JSON Lines, of which the first has this number in its file.
    pub fn add_lines(&mut self, text: &str, first_line: usize) -> Result<()> {
        json::for_each_document(text, first_line, |document| self.add_value(document))
    }

    /// A whole file for which [`protobuf::is_protobuf`] holds.
    pub fn add_protobuf(&mut self, bytes: &[u8]) -> Result<()> {
        self.has_taken_part = true;
        protobuf::for_each_request(bytes, |request| {
            self.logs.add(request, Some(protobuf::NAME)).unwrap_or(Ok(()))
        })
    }

    pub fn end_file(&mut self, name: &str) {
        self.logs.end_file(name);
        self.names.push(name.into());
        self.has_taken_part = false;
    }

    pub fn finish(mut self) -> Result<System> {
        let names = list(std::mem::take(&mut self.names));
        ensure!(!names.is_empty(), "no file is a team or a log");
        self.combine().map_err(|error| error.within(&names))
    }

    fn add_value(&mut self, value: &Value) -> Result<()> {
        let team = || teams::read_value(value).map(|team| team.map(|team| self.teams.push(team)));
        if let Some(added) = self.logs.add(value, None).or_else(team) {
            self.has_taken_part = true;
            return added;
        }
        let listed = if value.is_array() { value } else { json::any_field(value, WRAPPERS) };
        // The last page of an export may be empty.
        let is_list = !json::items(listed).is_empty() || listed.is_array() && self.has_taken_part;
        ensure!(is_list, "{UNKNOWN_FORMAT}");
        for (number, item) in (1..).zip(json::items(listed)) {
            self.add_value(item).map_err(|error| error.within(&format!("item {number}")))?;
        }
        Ok(())
    }

    /// A prompt in YAML may quote a diagram, so YAML has the first try.
    fn add_yaml_or_markdown(&mut self, text: &str) -> Result<()> {
        match yaml::parse(text) {
            Ok(document) if teams::read_value(&document.value).is_some() => {
                self.add_value(&document.value)
            }
            Ok(document) if crewai::is_crew(&document) => self.crew.add(&document),
            _ if mermaid::is_fenced(text) => {
                mermaid::read_markdown(text).map(|team| self.teams.push(team))
            }
            Err(error) if yaml::opens_with_key(text) => Err(error),
            _ => Err(bad_input!("{UNKNOWN_FORMAT}")),
        }
    }

    fn combine(mut self) -> Result<System> {
        self.teams.extend(self.crew.finish()?);
        let mut system = match self.logs.finish()? {
            None => merge(self.teams)?,
            Some(logs) if self.teams.is_empty() => return Ok(logs),
            Some(logs) => attach(merge(self.teams)?, logs)?,
        };
        warn_of_isolated_agents(&mut system);
        Ok(system)
    }
}

/// The team's edges and prompts win over those inferred from its logs.
fn attach(mut team: System, mut logs: System) -> Result<System> {
    let mut unlisted = Vec::new();
    for agent in &mut logs.agents {
        let Some(listed) = team.place_of(&agent.id).map(|place| &team.agents[place]) else {
            unlisted.push(agent.id.clone());
            continue;
        };
        (agent.id, agent.label) = (listed.id.clone(), listed.id.clone());
        if !listed.prompt.is_empty() {
            agent.prompt.clear();
        }
    }
    if !unlisted.is_empty() {
        logs.warnings.push(format!("The logs name {}, which the team file lacks.", list(unlisted)));
    }
    if team.edges.is_empty() {
        team.meaning = logs.meaning;
    } else {
        logs.edges.clear();
    }
    let (runs, nothing_to_attack) = (std::mem::take(&mut logs.runs), logs.nothing_to_attack.take());
    Ok(System { runs, nothing_to_attack, ..merge(vec![team, logs])? })
}

/// Agents with one id are one agent.
fn merge(teams: Vec<System>) -> Result<System> {
    let wired: Vec<_> = teams.iter().filter(|team| !team.edges.is_empty()).collect();
    let meaning = wired.first().copied().or(teams.first()).map(|team| team.meaning);
    let mut draft = Draft::default();
    draft.system.meaning = meaning.unwrap_or_default();
    if wired.len() > 1 {
        draft.warn("Several files hold edges; they were merged by the agents' names.");
    }
    for team in teams {
        let mut places = Vec::new();
        for agent in &team.agents {
            let place = draft.agent(&agent.id)?;
            let label = if agent.label == agent.id { "" } else { &agent.label };
            draft.describe(place, label, &agent.prompt);
            places.push(place);
        }
        team.edges.iter().for_each(|&(from, to)| draft.edge(places[from], places[to]));
        draft.system.warnings.extend(team.warnings);
        draft.system.formats.extend(team.formats);
        draft.system.entries.extend(team.entries);
        draft.system.exits.extend(team.exits);
    }
    draft.finish()
}

fn warn_of_isolated_agents(system: &mut System) {
    let is_joined =
        |agent| system.edges.iter().any(|&(from, to)| from != to && (from == agent || to == agent));
    let isolated = system.agents.iter().enumerate().filter(|(index, _)| !is_joined(*index));
    let names = list(isolated.map(|(_, agent)| &agent.id));
    if system.agents.len() > 1 && !names.is_empty() {
        system.warnings.push(format!(
            "No edge joins {names} to another agent. Isolated agents usually mean that routes \
             set in code are missing from the file."
        ));
    }
}
