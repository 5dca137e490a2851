//! Tells each file's format from its content, and makes one system of them all.

use serde_json::Value;

use crate::draft::Draft;
use crate::error::{Error, Result, bad_input};
use crate::logs::Logs;
pub use crate::logs::containers::protobuf::is_protobuf;
use crate::logs::containers::{console, protobuf};
use crate::teams::crewai::{self, Crew};
use crate::teams::{self, dot, graphml, mermaid};
use crate::text::list;
use crate::{Meaning, System, json, yaml};

/// Where APIs and people wrap a list of records or teams.
const WRAPPERS: &[&str] = &["runs", "agents", "data", "traces", "items", "results", "post"];

/// Reads `(file name, text)` pairs as one system. Lines must end in `\n`.
pub fn read(files: &[(&str, &str)]) -> Result<System> {
    let mut reader = Reader::default();
    for (name, text) in files {
        reader.add_text(name, text).map_err(|error| error.within(name))?;
        reader.end_file(name);
    }
    reader.finish()
}

/// Takes files one by one, and long logs piece by piece.
#[derive(Default)]
pub struct Reader {
    teams: Vec<System>,
    crew: Crew,
    logs: Logs,
    names: Vec<String>,
    has_taken_part: bool,
}

impl Reader {
    /// A whole file, whose lines end in `\n`.
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let text = text.trim_start_matches('\u{feff}');
        let start = text.trim_start();
        let team = if start.is_empty() {
            return Err(bad_input!("the file is empty"));
        } else if let Some(added) = self.crew.add_jsonc(name, text) {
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

    /// A whole file for which [`is_protobuf`] holds.
    pub fn add_protobuf(&mut self, bytes: &[u8]) -> Result<()> {
        self.has_taken_part = true;
        protobuf::for_each_request(bytes, |request| {
            self.logs.add(request, Some(protobuf::NAME)).unwrap_or(Ok(()))
        })
    }

    /// Whether the current file has had a log or a team in it, so that it cannot just be skipped.
    pub fn has_taken_part(&self) -> bool {
        self.has_taken_part
    }

    pub fn end_file(&mut self, name: &str) {
        self.logs.end_file(name);
        self.names.push(name.into());
        self.has_taken_part = false;
    }

    pub fn finish(mut self) -> Result<System> {
        let names = list(std::mem::take(&mut self.names));
        if names.is_empty() {
            return Err(bad_input!("no file is a team or a log"));
        }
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
        if !listed.is_array() || json::items(listed).is_empty() && !self.has_taken_part {
            return Err(Error::unknown_format());
        }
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
                self.teams.push(mermaid::read_markdown(text)?);
                Ok(())
            }
            Err(error) if yaml::opens_with_key(text) => Err(error),
            _ => Err(Error::unknown_format()),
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
    let listed_id = |role: &str| team.place_of(role).map(|place| team.agents[place].id.clone());
    for agent in &mut logs.agents {
        let Some(id) = listed_id(&agent.id) else { continue };
        (agent.label, agent.id) = (id.clone(), id);
    }
    let listed = |id: &String| team.agents.iter().find(|agent| agent.id == *id);
    let unlisted = list(logs.agents.iter().map(|a| &a.id).filter(|id| listed(id).is_none()));
    for agent in &mut logs.agents {
        if listed(&agent.id).is_some_and(|listed| !listed.prompt.is_empty()) {
            agent.prompt.clear();
        }
    }
    if !unlisted.is_empty() {
        logs.warnings.push(format!("The logs name {unlisted}, which the team file lacks."));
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
    let mut draft = Draft::new("", meaning.unwrap_or(Meaning::Drawn));
    draft.system.formats.clear();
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
        team.warnings.into_iter().for_each(|warning| draft.warn(warning));
        for format in team.formats {
            if !draft.system.formats.contains(&format) {
                draft.system.formats.push(format);
            }
        }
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
