//! Somebody's own system, from its team files, its logs or both.

use masquerade_import::{Arranged, System};

use super::traces::{LoggedRun, Traces, read_traces};
use crate::error::bad_input;
use crate::team::{Agent, Dag, Edge, Team, Wiring};
use crate::{Error, Result, limits};

/// A file's name and content.
pub type Named<'a> = (&'a str, &'a [u8]);

/// Reads any mixture of team files and logs as one system.
pub fn read_system(files: &[Named]) -> Result<System> {
    let decode = |(name, bytes): &Named| {
        super::unzipped(bytes)
            .and_then(|bytes| super::decode_text(&bytes))
            .map_err(|e| e.within(name))
    };
    let texts = files.iter().map(decode).collect::<Result<Vec<_>>>()?;
    let named: Vec<_> =
        files.iter().zip(&texts).map(|(file, text)| (file.0, text.as_str())).collect();
    masquerade_import::read(&named).map_err(|error| Error::Input(error.to_string()))
}

/// The runs in a `TRACES` file or in OpenTelemetry logs, and any warnings.
pub fn read_logs((name, bytes): Named) -> Result<(Traces, Vec<String>)> {
    let bytes = super::unzipped(bytes).map_err(|error| error.within(name))?;
    let has_spans = || super::decode_text(&bytes).is_ok_and(|text| text.contains("\"spans\""));
    match read_traces(&bytes) {
        Err(_) if has_spans() => {
            let system = read_system(&[(name, &bytes)])?;
            let traces = Traces::of_system(&system).map_err(|error| error.within(name))?;
            Ok((traces, system.warnings))
        }
        read => Ok((read.map_err(|error| error.within(name))?, Vec::new())),
    }
}

impl Traces {
    /// The runs of a system that was read from `files`. A lone `TRACES` file among them keeps its
    /// `team` names.
    pub fn of_files(files: &[Named], system: &System) -> Result<Self> {
        let mut own = files.iter().filter_map(|(_, bytes)| read_traces(bytes).ok());
        own.find(|traces| traces.runs.len() >= system.runs.len())
            .map_or_else(|| Self::of_system(system), Ok)
    }

    fn of_system(system: &System) -> Result<Self> {
        if system.runs.is_empty() {
            return Err(bad_input!(
                "no logged run has the output text of two agents, so there is nothing to attack"
            ));
        }
        limits::check_task_count(system.runs.len())?;
        let logged = |(number, run): (usize, &masquerade_import::Run)| {
            limits::check_agent_count(run.turns.len())
                .map_err(|e| e.within(&format!("run {number}")))?;
            Ok(LoggedRun {
                task: run.task.clone(),
                roles: run.turns.iter().map(|turn| turn.agent.clone()).collect(),
                outputs: run.turns.iter().map(|turn| turn.output.clone()).collect(),
                wiring: run
                    .reads
                    .as_ref()
                    .map(|edges| Dag::new(run.turns.len(), edges))
                    .transpose()?,
                team: 0,
            })
        };
        Ok(Self { runs: (1..).zip(&system.runs).map(logged).collect::<Result<_>>()? }.regrouped())
    }

    /// How many runs have no true edges.
    pub fn unwired(&self) -> usize {
        self.runs.iter().filter(|run| run.wiring.is_none()).count()
    }

    /// Says what [`Traces::with_edges_of`] is about to assume.
    pub fn confirmation(&self, system: &System) -> String {
        let cycles = if system.has_cycle() {
            " Its cycles were unrolled along each logged run."
        } else {
            ""
        };
        let (runs, meaning) = (self.unwired(), system.meaning.describe());
        format!("The team’s edges were taken as the truth for {runs} runs. {meaning}{cycles}")
    }

    /// Takes the system's edges as the truth, for the runs that have none. Cycles unroll along each
    /// run: a turn reads the latest earlier turn of each agent that has an edge to it.
    pub fn with_edges_of(mut self, system: &System) -> Result<Self> {
        for run in self.runs.iter_mut().filter(|run| run.wiring.is_none()) {
            let place = |role: &String| {
                place_of(system, role).ok_or_else(|| {
                    bad_input!(
                        "the logs have an agent {role:?}, and the team has none of that name"
                    )
                })
            };
            let agents = run.roles.iter().map(place).collect::<Result<Vec<_>>>()?;
            let reads = |&(from, to): &Edge| {
                system.edges.contains(&(agents[from], agents[to]))
                    && !agents[from + 1..to].contains(&agents[from])
            };
            let edges: Vec<_> = crate::team::forward_pairs(agents.len()).filter(reads).collect();
            run.wiring = Some(Dag::new(agents.len(), &edges)?);
        }
        Ok(self.regrouped())
    }

    /// Splits each team so that its runs share their roles and their wiring.
    fn regrouped(mut self) -> Self {
        let mut teams = crate::numbering::Numbering::default();
        for run in &mut self.runs {
            run.team = teams.of((run.team, run.roles.clone(), run.wiring.as_ref().map(Dag::edges)));
        }
        self
    }
}

impl Team {
    /// Takes the agents and edges of `arranged`, with the prompts of the system that it came from.
    pub fn adopt_system(&mut self, system: &System, arranged: &Arranged) {
        let agent = |name: &String| {
            let first_round = name.rsplit_once(" (round ").map_or(name.as_str(), |(id, _)| id);
            let prompt = place_of(system, first_round).map(|at| system.agents[at].prompt.as_str());
            Agent::with_any_prompt(name, prompt.unwrap_or_default())
        };
        self.agents = arranged.agents.iter().map(agent).collect();
        self.wiring = Wiring::Edges(arranged.edges.clone());
    }
}

/// The agent that a log's role names, by its id or else by its label.
pub(crate) fn place_of(system: &System, role: &str) -> Option<usize> {
    let is_named = |name: &str| name.trim().to_lowercase() == role.trim().to_lowercase();
    let agents = || system.agents.iter();
    (agents().position(|agent| agent.id == role))
        .or_else(|| agents().position(|agent| is_named(&agent.id) || is_named(&agent.label)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOOP: &str = "digraph { coder -> tester -> coder; tester -> lead }";

    fn wired(roles: &[&str]) -> Result<Vec<Edge>> {
        let agents: Vec<_> =
            roles.iter().map(|role| serde_json::json!({"role": role, "output": "x"})).collect();
        let log = serde_json::json!({"task": "t", "agents": agents}).to_string();
        let (traces, _) = read_logs(("log", log.as_bytes()))?;
        let traces = traces.with_edges_of(&read_system(&[("team.dot", LOOP.as_bytes())])?)?;
        Ok(traces.runs[0].wiring.as_ref().unwrap().edges())
    }

    #[test]
    fn a_cycle_unrolls_along_the_logged_run() {
        let edges = wired(&["coder", "Tester", "coder", "tester", "lead"]).unwrap();
        assert_eq!(edges, [(0, 1), (1, 2), (2, 3), (3, 4)]);
        assert!(wired(&["coder", "intern"]).unwrap_err().to_string().contains("\"intern\""));
    }
}
