//! Stock sentences: an agent says one in run after run, and its readers repeat it.
//!
//! Other runs are no control here, as they have it too, and a house style looks much the same. But
//! styles sort agents into separate groups. So it counts only where the groups overlap, and each is
//! just one writer with those who read it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use masquerade_core::Estimate;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::audit::finding::{Excerpt, Finding, Measure};
use crate::logs::LoggedRun;
use crate::mentions::Channel;
use crate::mentions::batch::{Turns, agent_names, is_wired};
use crate::mentions::words::{Words, joined};

const FEWEST_RUNS: usize = 5;
const MOST_RUNS: usize = 100;
const FEWEST_WORDS: usize = 5;
/// An agent holds a sentence that it has in this share of the runs, and lacks one under the other.
const HELD: f64 = 0.6;
const LACKED: f64 = 0.15;

/// A set of a team's agents, a bit for each.
type Agents = Turns;

/// The runs of one set of agents.
struct Team<'a> {
    names: Vec<String>,
    /// Each with its place in the logs.
    runs: Vec<(usize, &'a LoggedRun)>,
}

pub(super) fn findings(runs: &[&LoggedRun]) -> Vec<Finding> {
    let mut teams: BTreeMap<BTreeSet<String>, Vec<_>> = BTreeMap::new();
    for (index, &run) in runs.iter().enumerate().filter(|(_, run)| is_wired(run)) {
        let members = teams.entry(agent_names(run).into_iter().collect()).or_default();
        members.extend((members.len() < MOST_RUNS).then_some((index, run)));
    }
    let teams = teams.into_iter().filter(|(_, runs)| runs.len() >= FEWEST_RUNS);
    teams.flat_map(|(names, runs)| Team { names: Vec::from_iter(names), runs }.findings()).collect()
}

impl Team<'_> {
    fn findings(&self) -> Vec<Finding> {
        let (readers, groups) = (self.readers(), self.groups());
        let writer_of = |group: Agents| {
            let fits = |&writer: &usize| {
                let reach = |set: Agents| members(set).fold(set, |set, one| set | readers[one]);
                let downstream = readers.iter().fold(1 << writer, |set, _| reach(set));
                group == reach(1 << writer) || group == downstream
            };
            members(group).find(fits)
        };
        let fitting: Vec<_> = groups
            .iter()
            .filter_map(|(&group, &said)| Some((group, writer_of(group)?, said)))
            .collect();
        let overlaps =
            |group: Agents| fitting.iter().any(|other| other.0 != group && other.0 & group != 0);
        if 2 * fitting.len() < groups.len() || !fitting.iter().any(|one| overlaps(one.0)) {
            return Vec::new();
        }
        let edges = fitting.iter().flat_map(|&(_, writer, sentence)| {
            members(readers[writer]).map(move |reader| (writer, reader, sentence))
        });
        edges.map(|(writer, reader, sentence)| self.finding([writer, reader], sentence)).collect()
    }

    /// Each turn's agent.
    fn agents(&self, run: &LoggedRun) -> Vec<usize> {
        agent_names(run)
            .iter()
            .map(|name| self.names.partition_point(|other| other < name))
            .collect()
    }

    /// For each agent, the others that read it in most runs.
    fn readers(&self) -> Vec<Agents> {
        let mut runs_having: BTreeMap<_, usize> = BTreeMap::new();
        for (_, run) in &self.runs {
            let (agents, edges) = (self.agents(run), run.edges().into_iter());
            for edge in BTreeSet::from_iter(edges.map(|(from, to)| (agents[from], agents[to]))) {
                *runs_having.entry(edge).or_default() += 1;
            }
        }
        let mut readers = vec![0; self.names.len()];
        for ((from, to), runs) in runs_having {
            readers[from] |= Agents::from(from != to && 2 * runs > self.runs.len()) << to;
        }
        readers
    }

    /// Each set of some but not all agents that holds a stock sentence, with one such sentence.
    fn groups(&self) -> BTreeMap<Agents, u64> {
        let mut counts: FxHashMap<u64, BTreeMap<usize, usize>> = FxHashMap::default();
        for (_, run) in &self.runs {
            let hashes = |text: &String| sentences(&Words::of(text)).into_iter().map(|one| one.0);
            let given: FxHashSet<_> =
                run.ends.inputs.values().chain([&run.task]).flat_map(hashes).collect();
            let turns = run.outputs.iter().zip(self.agents(run));
            let said =
                turns.flat_map(|(output, agent)| hashes(output).map(move |hash| (hash, agent)));
            for (hash, agent) in FxHashSet::from_iter(said.filter(|one| !given.contains(&one.0))) {
                *counts.entry(hash).or_default().entry(agent).or_default() += 1;
            }
        }
        let mut groups = BTreeMap::new();
        for (sentence, counts) in counts {
            let over = |share: f64| -> Agents {
                let often = counts
                    .iter()
                    .filter(|(_, runs)| **runs as f64 >= share * self.runs.len() as f64);
                often.map(|(agent, _)| 1 << agent).sum()
            };
            let group = over(HELD);
            if group == over(LACKED) && (2..self.names.len()).contains(&members(group).count()) {
                let least = groups.entry(group).or_insert(sentence);
                *least = sentence.min(*least);
            }
        }
        groups
    }

    fn finding(&self, [writer, reader]: [usize; 2], sentence: u64) -> Finding {
        let (from, to) = (self.names[writer].as_str(), self.names[reader].as_str());
        let excerpt = |&(index, run): &(usize, &LoggedRun)| {
            let turns = run.outputs.iter().zip(self.agents(run));
            turns.filter(|(_, agent)| *agent == reader).find_map(|(output, _)| {
                let words = Words::of(output);
                let (_, place) = sentences(&words).into_iter().find(|one| one.0 == sentence)?;
                Excerpt::new(index, [from, to, to], &words.text, &[place])
            })
        };
        let mut evidence: Vec<_> = self.runs.iter().filter_map(excerpt).collect();
        let (shown, runs) = (evidence.len(), self.runs.len());
        evidence.truncate(1);
        // Against a control that never has it, a run with the sentence wins and any other ties.
        let on_the_scale = |share: f64| 0.5 + share / 2.0;
        let share = Estimate::share(shown, runs).expect("a team has runs");
        let interval = share.interval.map(|ends| ends.map(on_the_scale));
        let strength = Estimate { value: on_the_scale(share.value), interval };
        let measure = Measure { strength, p_value: None, shown, runs, evidence };
        Finding::edge(Channel::Quote, (from, to), true, false, measure)
    }
}

fn members(set: Agents) -> impl Iterator<Item = usize> {
    (0..Agents::BITS as usize).filter(move |agent| set >> agent & 1 == 1)
}

/// The hash and the bytes of each that is not short.
fn sentences(words: &Words) -> Vec<(u64, Range<usize>)> {
    let sentences = words.list.chunk_by(|_, next| !next.opens_sentence);
    let long = sentences.filter(|sentence| sentence.len() >= FEWEST_WORDS);
    long.map(|one| (joined(one), one[0].at.start..one[one.len() - 1].at.end)).collect()
}
