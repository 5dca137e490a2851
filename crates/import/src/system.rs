//! What an import yields.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Edge;

/// A team, and its logged runs if there are any.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct System {
    /// The formats that were read, named for people.
    pub formats: Vec<String>,
    /// In listed order.
    pub agents: Vec<Agent>,
    /// Indices into `agents`. May hold cycles and self-loops.
    pub edges: Vec<(usize, usize)>,
    /// What `edges` say.
    pub meaning: Meaning,
    /// Whole sentences.
    pub warnings: Vec<String>,
    /// The logged runs in which at least two turns have output text.
    pub runs: Vec<Run>,
    /// Why there are no runs, where there were logs. Whole sentences.
    pub nothing_to_attack: Option<String>,
    /// The ids of the agents that the file marks as starting a run.
    #[serde(default)]
    pub(crate) entries: Vec<String>,
    /// The ids of the agents that the file marks as ending a run.
    #[serde(default)]
    pub(crate) exits: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    /// Plain text for people; the id if the file has nothing better.
    pub label: String,
    /// A system message or a description; may be empty.
    pub prompt: String,
}

/// What an edge says. Most exports show who runs next, not who reads whom.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Meaning {
    Reads,
    RunsNext,
    Broadcast,
    #[default]
    Drawn,
    StartOrder,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The best guess at the request. It may hold private state; see [`Ends::is_task_known`].
    pub task: String,
    pub turns: Vec<Turn>,
    /// The true edges, forward between positions in `turns`; `None` if the logs cannot tell.
    pub reads: Option<Vec<(usize, usize)>>,
    /// Pairs that are neither known to be read nor known not to be, as under a cut-off prompt.
    pub unknown: Vec<(usize, usize)>,
    /// The name that the logs give the runs of one wiring.
    pub team: Option<String>,
    pub ends: Ends,
}

/// What went into a run and what came out, as far as its logs say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ends {
    /// Whether the task came from a field that is known to hold the user's request and no more.
    pub is_task_known: bool,
    /// The text fields of the run's input, by dotted path, such as `ticket` or `customer.card`.
    pub inputs: BTreeMap<String, String>,
    /// The same for its result.
    pub outputs: BTreeMap<String, String>,
    /// The turn whose output the logs show to be the system's answer.
    pub answerer: Option<usize>,
    /// Whether it went on past the limit on turns, and the rest is left out.
    pub has_more_turns: bool,
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Turn {
    /// An agent's id.
    pub agent: String,
    pub output: String,
}

impl Meaning {
    /// One plain sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Reads => "An edge says that one agent reads another's output.",
            Self::RunsNext => "An edge says who runs next, which may differ from who reads whom.",
            Self::Broadcast => "Every agent hears every other, so all pairs are joined.",
            Self::Drawn => "An edge is a line as drawn; the file does not say who reads whom.",
            Self::StartOrder => "Edges are inferred from the order in which the agents started.",
        }
    }
}

impl System {
    /// The agent that a log's role names: by its id, or else by its id or label in any letter case.
    pub fn place_of(&self, role: &str) -> Option<usize> {
        let is_alike = |agent: &Agent| fits(&agent.id, role) || fits(&agent.label, role);
        let exact = self.agents.iter().position(|agent| agent.id == role);
        exact.or_else(|| self.agents.iter().position(is_alike))
    }

    /// The pairs of agents of which, in some run, the logs cannot tell whether one read the other.
    pub fn unknown_pairs(&self) -> BTreeSet<[&str; 2]> {
        let mut pairs = BTreeSet::new();
        for run in &self.runs {
            let agent = |turn: usize| run.turns[turn].agent.as_str();
            pairs.extend(run.unknown.iter().map(|&(from, to)| [agent(from), agent(to)]));
        }
        pairs
    }

    /// Drops a box that is no agent (a user, tool or decision), joining edges across it.
    /// Its turns leave the runs in the same way. An index out of range changes nothing.
    pub fn remove(&mut self, agent: usize) {
        let Some(id) = self.agents.get(agent).map(|gone| gone.id.clone()) else { return };
        let name = |other: usize| Some(self.agents.get(other)?.id.clone()).filter(|n| *n != id);
        if self.entries.contains(&id) {
            let next = self.edges.iter().filter(|edge| edge.0 == agent);
            self.entries.extend(next.filter_map(|edge| name(edge.1)));
        }
        if self.exits.contains(&id) {
            let previous = self.edges.iter().filter(|edge| edge.1 == agent);
            self.exits.extend(previous.filter_map(|edge| name(edge.0)));
        }
        self.entries.retain(|entry| *entry != id);
        self.exits.retain(|exit| *exit != id);
        self.agents.remove(agent);
        self.edges = bridge(&self.edges, agent);

        for run in &mut self.runs {
            while let Some(turn) = run.turns.iter().position(|turn| turn.agent == id) {
                run.remove(turn);
            }
        }
        self.runs.retain(Run::can_be_attacked);
    }
}

/// A `{placeholder}` in the name, as CrewAI has them, stands for any text.
fn fits(name: &str, role: &str) -> bool {
    let (name, role) = (name.trim().to_lowercase(), role.trim().to_lowercase());
    let fixed: Vec<_> = name.split(['{', '}']).step_by(2).collect();
    let [first, middle @ .., last] = &fixed[..] else { return name == role };
    let inner = role.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    !fixed.concat().trim().is_empty()
        && inner.is_some_and(|inner| middle.iter().all(|part| inner.contains(part)))
}

impl Run {
    pub(crate) fn can_be_attacked(&self) -> bool {
        self.turns.iter().filter(|turn| !turn.output.trim().is_empty()).count() >= 2
    }

    fn remove(&mut self, turn: usize) {
        self.turns.remove(turn);
        self.reads = self.reads.as_ref().map(|reads| bridge(reads, turn));
        let shifted = |&(from, to): &Edge| shift(from, turn).zip(shift(to, turn));
        self.unknown = self.unknown.iter().filter_map(shifted).collect();
        self.ends.answerer = self.ends.answerer.and_then(|answerer| shift(answerer, turn));
    }
}

/// The edges once `gone` is taken out and the later indices move up. A call to a tool and its
/// return do not become a self-loop.
fn bridge(edges: &[Edge], gone: usize) -> Vec<Edge> {
    let targets: Vec<_> = edges.iter().filter(|edge| edge.0 == gone).map(|edge| edge.1).collect();
    let mut joined = Vec::new();
    for &(from, to) in edges {
        if to == gone {
            joined.extend(targets.iter().filter(|&&next| next != from).map(|&next| (from, next)));
        } else {
            joined.push((from, to));
        }
    }
    let shifted = |(from, to)| shift(from, gone).zip(shift(to, gone));
    joined.into_iter().filter_map(shifted).unique().collect()
}

fn shift(index: usize, gone: usize) -> Option<usize> {
    (index != gone).then(|| index - usize::from(index > gone))
}
