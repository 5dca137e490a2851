//! Runs are compared within batches, so time grows in step with the logs and memory does not grow.

use std::hash::{Hash, Hasher};

use masquerade_core::{Edge, Numbering, forward_pairs};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contest::CONTROLS;
use super::words::Words;
use crate::logs::LoggedRun;

const MOST_RUNS: usize = 256;
const FEWEST_RUNS: usize = 24;
const MOST_BYTES: usize = 2_000_000;
/// A control with fewer members gives way to a looser one.
const FEWEST_CONTROLS: usize = 4;

/// A set of one run's turns, a bit for each.
pub(crate) type Turns = u64;
const _: () = assert!(masquerade_core::limits::AGENTS <= Turns::BITS as usize);

/// A run of the batch, and a turn of that run.
pub(crate) type TurnAt = (usize, usize);

/// A run's place in the logs, and how many runs are the same in every word and edge.
#[derive(Clone, Copy)]
pub(crate) struct Distinct {
    pub index: usize,
    pub copies: usize,
}

pub(crate) struct Batch<'a> {
    pub runs: Vec<Run<'a>>,
    /// The turns of each agent.
    pub by_agent: Vec<Vec<TurnAt>>,
    /// The turns of each agent that are its first, its second and so on in their run.
    by_round: FxHashMap<(usize, usize), Vec<TurnAt>>,
    /// For two agents at two positions, the runs in which they are known not to be joined.
    unjoined: FxHashMap<(Edge, Edge), Vec<usize>>,
}

pub(crate) struct Run<'a> {
    pub source: Distinct,
    pub logged: &'a LoggedRun,
    pub turns: Vec<Words<'a>>,
    /// The task and the other inputs, which any agent may repeat.
    pub given: Vec<Words<'a>>,
    /// Each turn's agent, by name and by its number in the batch.
    pub names: Vec<String>,
    pub agents: Vec<usize>,
    pub is_wired: bool,
    /// The true edges or, where there are none, each pair that may be one.
    pub tested: Vec<Edge>,
    /// Some pairs that are known not to be edges.
    pub non_edges: Vec<Edge>,
    /// The turns that each turn read, or may have read.
    sources: Vec<Turns>,
}

/// The distinct runs, in batches that keep together runs of one team, and then of one task.
pub(crate) fn plan(runs: &[&LoggedRun]) -> Vec<Vec<Distinct>> {
    let order = |(index, run): (usize, &&LoggedRun)| {
        let mut roles: Vec<_> = run.roles.iter().collect();
        roles.sort_unstable();
        roles.dedup();
        let edges = run.wiring.as_ref().map(|wiring| wiring.edges());
        let content = digest((&run.roles, &run.outputs, edges));
        ((digest(roles), digest(&run.task), content), index)
    };
    let mut sorted: Vec<_> = runs.iter().enumerate().map(order).collect();
    sorted.sort_unstable();
    let same = sorted.chunk_by(|left, right| left.0 == right.0);
    split(runs, same.map(|same| Distinct { index: same[0].1, copies: same.len() }))
}

/// Batches of nearly one size.
pub(crate) fn split(
    runs: &[&LoggedRun],
    order: impl Iterator<Item = Distinct>,
) -> Vec<Vec<Distinct>> {
    let distinct: Vec<_> = order.collect();
    let bytes: usize = runs.iter().flat_map(|run| &run.outputs).map(String::len).sum();
    let size = (MOST_BYTES / (bytes / runs.len().max(1)).max(1)).clamp(FEWEST_RUNS, MOST_RUNS);
    let count = distinct.len().div_ceil(size);
    let bound = |batch: usize| batch * distinct.len() / count;
    (0..count).map(|batch| distinct[bound(batch)..bound(batch + 1)].to_vec()).collect()
}

/// The same natively and in wasm, which the standard hashers are not.
fn digest(value: impl Hash) -> u64 {
    struct Fnv(u64);
    impl Hasher for Fnv {
        fn finish(&self) -> u64 {
            self.0
        }
        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
        fn write_usize(&mut self, number: usize) {
            self.write_u64(number as u64);
        }
    }
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    value.hash(&mut hasher);
    hasher.finish()
}

/// Each turn's agent. Where all have one role, the turns are the agents.
pub(crate) fn agent_names(run: &LoggedRun) -> Vec<String> {
    let is_one_role = run.roles.iter().all(|role| *role == run.roles[0]);
    if is_one_role { run.names() } else { run.roles.clone() }
}

/// Whether the logs give true edges. A run whose only possible edges are unknown has none.
pub(crate) fn is_wired(run: &LoggedRun) -> bool {
    run.wiring.as_ref().is_some_and(|wiring| run.unknown.is_empty() || !wiring.edges().is_empty())
}

impl<'a> Batch<'a> {
    pub fn new(logs: &[&'a LoggedRun], members: &[Distinct]) -> Self {
        let mut agents = Numbering::default();
        let runs: Vec<_> = members
            .iter()
            .map(|&member| Run::new(logs[member.index], member, &mut agents))
            .collect();
        let mut by_agent = vec![Vec::new(); agents.count()];
        let mut by_round: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut unjoined: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let edges: FxHashSet<_> =
            runs.iter().flat_map(|run| run.tested.iter().map(|&pair| run.place(pair))).collect();
        for (at, run) in runs.iter().enumerate() {
            for (turn, &agent) in run.agents.iter().enumerate() {
                by_agent[agent].push((at, turn));
                by_round.entry((agent, run.round(turn))).or_default().push((at, turn));
            }
            for pair in forward_pairs(run.turns.len()) {
                if !run.may_read(pair) && edges.contains(&run.place(pair)) {
                    unjoined.entry(run.place(pair)).or_default().push(at);
                }
            }
        }
        Self { runs, by_agent, by_round, unjoined }
    }

    /// Turns of other runs that could have stood in this one's place: the same agent's, and on the
    /// same task if it was repeated.
    pub fn stand_ins(&self, (at, turn): TurnAt) -> Vec<TurnAt> {
        let run = &self.runs[at];
        let agent = run.agents[turn];
        let others = |turns: &[TurnAt]| -> Vec<_> {
            turns.iter().copied().filter(|&(other, _)| other != at).collect()
        };
        let mut found = others(&self.by_round[&(agent, run.round(turn))]);
        let is_repeat = |&(other, _): &TurnAt| self.runs[other].logged.task == run.logged.task;
        if found.iter().copied().filter(is_repeat).count() >= FEWEST_CONTROLS {
            found.retain(is_repeat);
        }
        if found.len() < FEWEST_CONTROLS {
            found = others(&self.by_agent[agent]);
        }
        if found.is_empty() {
            let same_position = |other: usize| (other, turn.min(self.runs[other].turns.len() - 1));
            found = (0..self.runs.len()).filter(|&other| other != at).map(same_position).collect();
        }
        let next = found.partition_point(|&(other, _)| other < at);
        spread(&found, next)
    }

    /// Runs in which the same agents at the same positions are not joined, if there are enough.
    pub fn unjoined(&self, at: usize, pair: Edge) -> Option<Vec<usize>> {
        let run = &self.runs[at];
        let found = self.unjoined.get(&run.place(pair)).filter(|_| run.is_wired)?;
        (found.len() >= FEWEST_CONTROLS).then(|| spread(found, at))
    }
}

/// Up to [`CONTROLS`] items, evenly spaced from `start`.
pub(crate) fn spread<T: Copy>(items: &[T], start: usize) -> Vec<T> {
    let count = items.len().min(CONTROLS);
    (0..count).map(|nth| items[(start + nth * items.len() / count) % items.len()]).collect()
}

impl<'a> Run<'a> {
    fn new(logged: &'a LoggedRun, source: Distinct, numbers: &mut Numbering<String>) -> Self {
        let (names, is_wired) = (agent_names(logged), is_wired(logged));
        let agents: Vec<_> = names.iter().map(|name| numbers.of(name.clone())).collect();
        let pairs = || forward_pairs(agents.len());
        let edges: Vec<_> = match logged.wiring.as_ref().filter(|_| is_wired) {
            Some(wiring) => wiring.edges(),
            None => pairs().collect(),
        };
        let mut sources = vec![0; agents.len()];
        edges.iter().chain(&logged.unknown).for_each(|&(from, to)| sources[to] |= 1 << from);

        // An agent that repeats itself shows no wiring. Turns of one role in a row are colleagues.
        let joins_two = |&(from, to): &Edge| {
            agents[from] != agents[to] || agents[from..to].iter().all(|&one| one == agents[to])
        };
        let is_latest = |&(from, to): &Edge| !agents[from + 1..to].contains(&agents[from]);
        let tested = edges.into_iter().filter(joins_two).filter(|pair| is_wired || is_latest(pair));
        let non_edges: Vec<_> =
            pairs().filter(joins_two).filter(|&(from, to)| sources[to] >> from & 1 == 0).collect();
        Self {
            source,
            logged,
            turns: logged.outputs.iter().map(|output| Words::of(output)).collect(),
            given: logged
                .ends
                .inputs
                .values()
                .chain([&logged.task])
                .map(|t| Words::of(t))
                .collect(),
            tested: tested.collect(),
            non_edges: spread(&non_edges, source.index),
            names,
            agents,
            is_wired,
            sources,
        }
    }

    pub fn may_read(&self, (from, to): Edge) -> bool {
        self.sources[to] >> from & 1 == 1
    }

    /// Whether what these turns have in common can have come from the first of them, along edges.
    /// If not, two came to it alone, so it belongs to the topic or the style.
    pub fn has_one_origin(&self, holders: Turns) -> bool {
        let is_origin =
            |&turn: &usize| holders >> turn & 1 == 1 && self.sources[turn] & holders == 0;
        holders.is_power_of_two() || (0..self.turns.len()).filter(is_origin).count() == 1
    }

    pub fn is_everyone(&self, holders: Turns) -> bool {
        holders.count_ones() as usize == self.turns.len()
    }

    fn round(&self, turn: usize) -> usize {
        self.agents[..turn].iter().filter(|&&agent| agent == self.agents[turn]).count()
    }

    fn place(&self, (from, to): Edge) -> (Edge, Edge) {
        ((from, to), (self.agents[from], self.agents[to]))
    }
}
