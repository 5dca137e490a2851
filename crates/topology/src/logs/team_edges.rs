//! A team file's edges, as the truth for its logs.

use std::collections::BTreeSet;

use masquerade_core::{Dag, Edge, Result, bad_input};
use masquerade_import::{Meaning, System};

use super::{LoggedRun, Traces};

impl Traces {
    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// How many runs have no true edges.
    pub fn unwired(&self) -> usize {
        self.runs.iter().filter(|run| run.wiring.is_none()).count()
    }

    /// The fields of the runs' inputs, if the logs do not say which is the request.
    pub fn task_candidates(&self) -> Vec<String> {
        let unsure = self.runs.iter().filter(|run| !run.ends.is_task_known);
        Vec::from_iter(BTreeSet::from_iter(unsure.flat_map(|run| run.ends.inputs.keys().cloned())))
    }

    /// Sets aside the true edges that the logs show, for a user who knows better.
    pub fn without_edges(mut self) -> Self {
        self.runs.iter_mut().for_each(|run| (run.wiring, run.unknown) = (None, Vec::new()));
        self
    }

    /// Takes the system's edges as the truth for the runs that have none, and says what that assumed.
    pub fn with_edges_of(mut self, system: &System) -> Result<(Self, Vec<String>)> {
        let (mut system, mut notes) = (system.clone(), Vec::new());
        let roles: BTreeSet<_> = self.runs.iter().flat_map(|run| &run.roles).collect();
        let speakers: Vec<_> = roles.into_iter().filter_map(|role| system.place_of(role)).collect();
        for agent in (0..system.agents.len()).rev().filter(|agent| !speakers.contains(agent)) {
            notes.push(format!(
                "{} never speaks in the logs, so the edges were joined across it.",
                system.agents[agent].id
            ));
            system.remove(agent);
        }

        let (unwired, mut differing, mut settled) = (self.unwired(), 0, 0);
        for run in &mut self.runs {
            let edges = match (run.wiring.as_ref().map(Dag::edges), unrolled(&system, run)) {
                (None, listed) => listed?,
                (Some(_), Err(_)) => continue,
                (Some(logged), Ok(listed)) => {
                    let (unknown, known): (Vec<_>, Vec<_>) =
                        listed.into_iter().partition(|edge| run.unknown.contains(edge));
                    differing += usize::from(known != logged);
                    settled += usize::from(!run.unknown.is_empty());
                    [logged, unknown].concat()
                }
            };
            (run.wiring, run.unknown) = (Some(Dag::new(run.roles.len(), &edges)?), Vec::new());
        }
        if settled > 0 {
            notes.push(format!(
                "In {settled} runs the team’s edges settled the pairs that the logs leave unknown."
            ));
        }
        if unwired > 0 {
            let cycles = if system.has_cycle() {
                " Its cycles were unrolled along each logged run."
            } else {
                ""
            };
            notes.push(format!(
                "The team’s edges were taken as the truth for {unwired} runs. {}{cycles}",
                system.meaning.describe()
            ));
        }
        if differing > 0 {
            notes.push(format!("In {differing} runs the logs show other edges than the team’s, and the logs were believed. They miss an output that was reworded before it was passed on."));
        }
        Ok((self.regrouped(), notes))
    }
}

/// A turn reads the latest earlier turn of each agent that has an edge to it. In a group chat it reads
/// all their earlier turns, and its own.
fn unrolled(system: &System, run: &LoggedRun) -> Result<Vec<Edge>> {
    let place = |role: &String| {
        system.place_of(role).ok_or_else(|| {
            bad_input!("the logs have an agent {role:?}, and the team has none of that name")
        })
    };
    let agents = run.roles.iter().map(place).collect::<Result<Vec<_>>>()?;
    let reads = |&(from, to): &Edge| {
        let has_edge = system.edges.contains(&(agents[from], agents[to]));
        match system.meaning {
            Meaning::Broadcast => has_edge || agents[from] == agents[to],
            _ => has_edge && !agents[from + 1..to].contains(&agents[from]),
        }
    };
    Ok(masquerade_core::forward_pairs(agents.len()).filter(reads).collect())
}

#[cfg(test)]
mod tests {
    use masquerade_import::read_system;
    use serde_json::json;

    use super::*;
    use crate::read_traces;

    fn wired(team: &str, roles: &[&str]) -> Result<Vec<Edge>> {
        let agents: Vec<_> =
            roles.iter().map(|role| json!({"role": role, "output": "x"})).collect();
        let log = json!({"task": "t", "agents": agents}).to_string();
        let files = [("team", team.as_bytes()), ("log", log.as_bytes())];
        let edges = |files| -> Result<_> {
            let (traces, _) = read_traces(log.as_bytes())?.with_edges_of(&read_system(files)?)?;
            Ok(traces.runs[0].wiring.as_ref().unwrap().edges())
        };
        // The page reads the team together with its logs, and the command reads it alone.
        let alone = edges(&files[..1])?;
        assert_eq!(edges(&files)?, alone);
        Ok(alone)
    }

    #[test]
    fn a_cycle_unrolls_along_the_logged_run_and_across_a_silent_node() {
        let team = "digraph { coder -> tools -> tester -> coder; tester -> lead }";
        let edges = wired(team, &["coder", "Tester", "coder", "tester", "lead"]).unwrap();
        assert_eq!(edges, [(0, 1), (1, 2), (2, 3), (3, 4)]);
        assert!(wired(team, &["coder", "intern"]).unwrap_err().to_string().contains("\"intern\""));
    }

    #[test]
    fn roles_match_labels_with_placeholders() {
        let team = "graph TD\nA[\"{topic} Researcher\"] --> B[Writer]";
        assert_eq!(wired(team, &["Bee Keeping Researcher", "writer"]).unwrap(), [(0, 1)]);
    }

    #[test]
    fn in_a_group_chat_every_turn_reads_every_earlier_one() {
        let member = |name| json!({"provider": "autogen_agentchat.agents.AssistantAgent", "config": {"name": name}});
        let team = json!({"provider": "autogen_agentchat.teams.RoundRobinGroupChat", "config": {"participants": [member("a"), member("b")]}});
        assert_eq!(wired(&team.to_string(), &["a", "b", "a", "b"]).unwrap().len(), 6);
    }
}
