//! Turns complete traces into runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::agents::Evidence;
use super::pending::Complete;
use super::reads::{self, Truth};
use super::tree::Tree;
use super::turns::{self, LoggedTurn, Transcript};
use super::{ends, split};
use crate::agent_parts::is_agent_part;
use crate::limits::{MAX_AGENTS, check_run_count};
use crate::text::list;
use crate::{Ends, Result, Run, Turn, bad_input};

/// What the spans have given so far.
#[derive(Default)]
pub(super) struct SpanRuns {
    /// Each with its start.
    runs: Vec<(u64, Run)>,
    /// Traces of one turn each, which may be parts of one run.
    lone: Vec<Told>,
    /// The first system message or description of each agent.
    pub descriptions: HashMap<String, String>,
    /// Who the spans say comes after whom.
    pub declared: BTreeSet<(String, String)>,
    pub warnings: BTreeSet<String>,
    pub has_missing_prompts: bool,
    silent_nodes: BTreeSet<String>,
}

/// A run whose prompts are still at hand.
struct Told {
    time: (u64, u64),
    conversation: String,
    task: String,
    ends: Ends,
    turns: Vec<LoggedTurn>,
}

impl SpanRuns {
    pub fn add(&mut self, complete: &Complete) -> Result<()> {
        let tree = Tree::new(complete)?;
        for mut run in split::runs(&tree) {
            let mut transcript = Transcript::of(&run);
            let asked = transcript.next_from("user");
            let turns = turns::read(&run, &mut transcript);
            let (task, ends) = ends::read(&run, &turns, asked);
            self.silent_nodes
                .extend(run.silent_nodes.drain(..).filter(|node| !is_agent_part(node)));
            let first = &run.turns[0];
            if first.speaker.evidence == Evidence::Guess {
                self.warnings.insert("No span is marked as an agent's, so agents are named after the spans that call a model.".into());
            }
            let is_lone =
                turns.len() == 1 && !matches!(first.speaker.evidence, Evidence::GraphNode { .. });
            let told = Told {
                time: (first.span.start, first.span.end),
                conversation: first.span.conversation.clone(),
                task,
                ends,
                turns,
            };
            if is_lone && self.runs.is_empty() {
                self.lone.push(told);
            } else {
                self.keep(told);
            }
            check_run_count(self.runs.len() + self.lone.len() / MAX_AGENTS)?;
        }
        Ok(())
    }

    /// In start order, without those of the `scattered` traces, which are not whole.
    pub fn finish(&mut self) -> Result<Vec<Run>> {
        let mut lone = std::mem::take(&mut self.lone);
        let agents: BTreeSet<_> = lone.iter().map(|told| &told.turns[0].agent).collect();
        if self.runs.is_empty() && agents.len() > 1 {
            lone = join(lone)?;
            self.warnings.insert(
                "Each turn has a trace of its own, so runs were told by start order.".into(),
            );
        }
        lone.into_iter().for_each(|told| self.keep(told));
        if !self.silent_nodes.is_empty() {
            let nodes = list(&self.silent_nodes);
            self.warnings
                .insert(format!("These nodes are left out where they called no model: {nodes}."));
        }
        Ok(self.runs.drain(..).sorted_by_key(|run| run.0).map(|run| run.1).collect())
    }

    fn keep(&mut self, Told { time, task, mut ends, mut turns, .. }: Told) {
        if turns.len() > MAX_AGENTS {
            turns.truncate(MAX_AGENTS);
            (ends.answerer, ends.has_more_turns) = (None, true);
        }
        for turn in &turns {
            if !turn.description.is_empty() && !self.descriptions.contains_key(&turn.agent) {
                self.descriptions.insert(turn.agent.clone(), turn.description.clone());
            }
            let comes_before = |other: &&LoggedTurn| {
                other.agent == turn.follows || other.hands_off_to(&turn.agent)
            };
            let before = turns.iter().filter(comes_before);
            self.declared.extend(before.map(|before| (before.agent.clone(), turn.agent.clone())));
        }
        let has_prompt = |turn: &LoggedTurn| !turn.prompt.messages.is_empty();
        self.has_missing_prompts |= !turns.iter().skip(1).all(has_prompt);
        let Truth { reads, unknown } = reads::from_prompts(&task, &turns);
        let can_tell = turns.iter().skip(1).any(has_prompt)
            && unknown.len() < turns.len() * (turns.len() - 1) / 2;
        let reads = can_tell.then_some(reads);
        let turns =
            turns.into_iter().map(|turn| Turn { agent: turn.agent, output: turn.output }).collect();
        self.runs.push((time.0, Run { task, turns, reads, unknown, team: None, ends }));
    }
}

/// Joins traces of one turn each, as come from agents traced with no span around them. A run is a
/// conversation, or else lasts until its first agent starts again.
fn join(mut lone: Vec<Told>) -> Result<Vec<Told>> {
    lone.sort_by_key(|told| told.time);
    let mut speakers = BTreeMap::<String, BTreeSet<String>>::new();
    for told in &lone {
        speakers.entry(told.conversation.clone()).or_default().insert(told.turns[0].agent.clone());
    }
    let (mut runs, mut open) = (Vec::<Told>::new(), HashMap::<String, usize>::new());
    for mut told in lone {
        // Some frameworks give each agent's call a conversation of its own.
        if speakers[&told.conversation].len() == 1 {
            told.conversation.clear();
        }
        match open.get(&told.conversation).map(|&run| &mut runs[run]) {
            Some(run) if run.turns[0].agent != told.turns[0].agent => {
                run.time.1 = run.time.1.max(told.time.1);
                run.turns.append(&mut told.turns);
            }
            Some(run) if told.time.0 < run.time.1 => {
                return Err(bad_input!(
                    "each turn has a trace of its own and runs overlap, so they cannot be told apart; \
                     put one span around each run, or give its spans one `session.id`"
                ));
            }
            _ => {
                // The first agent's input and result are not the system's.
                (told.ends.is_task_known, told.ends.answerer) = (false, None);
                told.ends.outputs.clear();
                open.insert(told.conversation.clone(), runs.len());
                runs.push(told);
            }
        }
    }
    Ok(runs)
}
