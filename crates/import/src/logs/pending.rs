//! Holds each trace's spans until it is complete, in bounded memory.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::UnGraphMap;

use super::conventions::Kind;
use super::record::Record;
use super::span::Span;
use crate::{Result, bad_input};

/// Past this many bytes, the traces that have been quiet longest count as complete.
const MOST_HELD: usize = 96_000_000;

#[derive(Default)]
pub(super) struct Pending {
    traces: HashMap<String, Trace>,
    held: usize,
    /// What `held` must pass for the next release.
    next_release: usize,
    arrivals: usize,
    /// A hash of each trace that has been given out, and of each of its spans.
    released: HashSet<u64>,
}

#[derive(Default)]
struct Trace {
    spans: HashMap<String, Span>,
    links: Vec<String>,
    weight: usize,
    last_arrival: usize,
}

/// The spans of one trace, or of several that AutoGen's runtime has linked, in start order.
pub(super) type Complete = Vec<Span>;

impl Pending {
    pub fn add(&mut self, mut record: Record) -> Result<()> {
        let name = std::mem::take(&mut record.trace);
        if self.released.contains(&hash(&name)) {
            let is_new = !self.released.contains(&hash(&(&name, &record.id)));
            if is_new && matches!(Span::new(record).kind, Kind::Call | Kind::Agent) {
                return Err(bad_input!(
                    "the spans of trace {name} lie too far apart to be held in memory; sort the lines by trace"
                ));
            }
            return Ok(());
        }
        let trace = self.traces.entry(name).or_default();
        if record.name.starts_with("autogen ") {
            trace.links.append(&mut record.linked_traces);
        }
        let span = Span::new(record);
        self.arrivals += 1;
        self.held += span.weight();
        trace.weight += span.weight();
        trace.last_arrival = self.arrivals;
        match trace.spans.entry(span.id.clone()) {
            Entry::Occupied(known) => known.into_mut().absorb(span),
            Entry::Vacant(place) => drop(place.insert(span)),
        }
        Ok(())
    }

    /// Nothing until too much is held. Then the older half, but for traces that still lack their
    /// outermost span or their text, which may come in a later file.
    pub fn release_older(&mut self) -> Vec<Complete> {
        if self.held <= self.next_release.max(MOST_HELD) {
            return Vec::new();
        }
        let is_urgent = self.held > 2 * MOST_HELD;
        let mut groups = self.linked_groups();
        groups.truncate(groups.len() / 2);
        groups.retain(|group| {
            let spans = || group.iter().flat_map(|name| self.traces[name].spans.values());
            let has_root = spans().any(|span| !span.is_addition && span.parent.is_empty());
            (has_root || is_urgent) && spans().any(Span::has_text)
        });
        let released = groups.into_iter().map(|group| self.release(group)).collect();
        self.next_release = self.held + self.held / 4;
        released
    }

    pub fn release_all(&mut self) -> Vec<Complete> {
        self.linked_groups().into_iter().map(|group| self.release(group)).collect()
    }

    fn release(&mut self, traces: Vec<String>) -> Complete {
        let mut spans = Vec::new();
        for name in &traces {
            let trace = self.traces.remove(name).unwrap_or_default();
            self.held -= trace.weight;
            self.released.insert(hash(name));
            self.released.extend(trace.spans.keys().map(|id| hash(&(name, id))));
            spans.extend(trace.spans.into_values().filter(|span| !span.is_addition));
        }
        spans.sort_by(|a, b| (a.start, b.end, &a.id).cmp(&(b.start, a.end, &b.id)));
        spans
    }

    /// The names of the traces that belong together, the group that has been quiet longest first.
    fn linked_groups(&self) -> Vec<Vec<String>> {
        let mut links = UnGraphMap::<&String, ()>::new();
        for (name, trace) in &self.traces {
            let held = trace.links.iter().filter(|linked| self.traces.contains_key(*linked));
            links.add_node(name);
            links.extend(held.map(|linked| (name, linked)));
        }
        let groups = kosaraju_scc(&links).into_iter().map(|group| group.into_iter().cloned());
        let last_arrival = |name: &String| self.traces[name].last_arrival;
        groups
            .map(Vec::from_iter)
            .sorted_by_cached_key(|group| group.iter().map(last_arrival).max())
            .collect()
    }
}

pub(super) fn hash(value: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
