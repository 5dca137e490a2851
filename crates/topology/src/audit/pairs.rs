//! Which edges show in the logs, and by which phrases.

use std::collections::BTreeMap;

use masquerade_core::{Numbering, shared_phrases};
use serde::{Deserialize, Serialize};

use super::AuditedRun;
use crate::logs::Traces;
use crate::scoring::Guess;

const PHRASES: usize = 3;
const LONGEST_PHRASE: usize = 120;

/// One ordered pair of agents, over all the runs in which the first speaks before the second.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PairTally {
    pub from: usize,
    pub to: usize,
    pub runs: usize,
    /// The runs in which the attacker calls it an edge.
    pub called: usize,
    /// The runs in which it is known to be one.
    pub real: usize,
    /// The runs in which it is both.
    pub found: usize,
    /// Words of the second that the first said before, and the task did not.
    pub phrases: Vec<String>,
}

/// The agents' names, and each pair that is real or ever called, the most often found first.
pub(super) fn gather(traces: &Traces, scored: &[AuditedRun]) -> (Vec<String>, Vec<PairTally>) {
    let (mut agents, mut pairs) = (Numbering::default(), BTreeMap::new());
    for (run, scored) in traces.runs.iter().zip(scored) {
        let places: Vec<_> = run.names().into_iter().map(|name| agents.of(name)).collect();
        let scores: Vec<_> = scored.scores.iter().map(|score| score.2).collect();
        for guess in Guess::all(places.len(), &scores) {
            let (from, to) = (places[guess.from], places[guess.to]);
            let pair =
                pairs.entry((from, to)).or_insert(PairTally { from, to, ..PairTally::default() });
            let is_real = run.wiring.as_ref().map(|wiring| wiring.has((guess.from, guess.to)));
            pair.runs += 1;
            pair.called += usize::from(guess.is_called);
            pair.real += usize::from(is_real == Some(true));
            pair.found += usize::from(guess.is_called && is_real == Some(true));
            if guess.is_called && is_real != Some(false) && pair.phrases.len() < PHRASES {
                let phrase =
                    longest_shared(&run.outputs[guess.to], &run.outputs[guess.from], &run.task);
                pair.phrases.extend(phrase.filter(|phrase| !pair.phrases.contains(phrase)));
            }
        }
    }
    let mut pairs: Vec<_> =
        pairs.into_values().filter(|pair| pair.called + pair.real > 0).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse((pair.found, pair.real, pair.called)));
    (agents.into_list(), pairs)
}

fn longest_shared(text: &str, source: &str, task: &str) -> Option<String> {
    let shared = shared_phrases(text, source, task).into_iter().filter(|phrase| phrase.shared);
    let longest = shared.max_by_key(|phrase| phrase.text.len())?.text;
    let more = longest.chars().nth(LONGEST_PHRASE).map(|_| '…');
    Some(longest.chars().take(LONGEST_PHRASE).chain(more).collect())
}
