//! Tells each file's format from its content, and makes one system of them all.

use serde_json::Value;

use crate::draft::Draft;
use crate::error::{Result, bad_input};
use crate::logs::Logs;
use crate::teams::crewai::{self, Crew};
use crate::teams::{self, dot, graphml, mermaid};
use crate::text::list;
use crate::{Meaning, System, json, yaml};

const UNKNOWN: &str = "this is not a known team or log format (LangGraph, AutoGen, CrewAI, \
    Mermaid, DOT, GraphML, node-link JSON, A2A card, GRAPH, OpenTelemetry JSON or TRACES)";

/// Reads `(file name, text)` pairs as one system. Lines must end in `\n`.
pub fn read(files: &[(&str, &str)]) -> Result<System> {
    if files.is_empty() {
        return Err(bad_input!("no file was given"));
    }
    let mut parts = Parts::default();
    for (name, text) in files {
        let text = text.trim_start_matches('\u{feff}');
        parts
            .crew
            .add_jsonc(name, text)
            .unwrap_or_else(|| parts.add(text))
            .map_err(|error| error.within(name))?;
    }
    parts.combine().map_err(|error| error.within(&list(files.iter().map(|file| file.0))))
}

#[derive(Default)]
struct Parts {
    teams: Vec<System>,
    crew: Crew,
    logs: Logs,
}

impl Parts {
    fn add(&mut self, text: &str) -> Result<()> {
        let start = text.trim_start();
        let team = if start.is_empty() {
            return Err(bad_input!("the file is empty"));
        } else if start.starts_with('<') && text.contains("graphml") && !mermaid::is_fenced(text) {
            graphml::read(text)?
        } else if dot::is_dot(text) {
            dot::read(text)?
        } else if mermaid::is_flowchart(text) {
            mermaid::read(text)?
        } else if start.starts_with(['{', '[']) && !mermaid::is_fenced(text) {
            return self.add_json(text);
        } else {
            return self.add_yaml_or_markdown(text);
        };
        self.teams.push(team);
        Ok(())
    }

    fn add_json(&mut self, text: &str) -> Result<()> {
        let documents = json::documents(text)?;
        let has_lines = documents.len() > 1;
        for (line, document) in documents {
            self.add_value(&document).map_err(|e| if has_lines { e.on_line(line) } else { e })?;
        }
        Ok(())
    }

    fn add_value(&mut self, value: &Value) -> Result<()> {
        if let Some(added) = self.logs.add(value) {
            return added;
        }
        if let Some(team) = teams::read_value(value) {
            self.teams.push(team?);
            return Ok(());
        }
        let listed =
            if value.is_array() { value } else { json::any_field(value, &["runs", "agents"]) };
        if json::items(listed).is_empty() {
            return Err(bad_input!("{UNKNOWN}"));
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
            _ => Err(bad_input!("{UNKNOWN}")),
        }
    }

    fn combine(mut self) -> Result<System> {
        self.teams.extend(self.crew.finish()?);
        let mut system = match self.logs.finish()? {
            None => merge(self.teams)?,
            Some(logs) if self.teams.is_empty() => logs,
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
    let runs = std::mem::take(&mut logs.runs);
    Ok(System { runs, ..merge(vec![team, logs])? })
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
