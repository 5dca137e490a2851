//! Passages that a reader has word for word from a writer.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batch::{Batch, Turns, spread};
use super::contest::{Contest, Detector, Score};
use super::words::{Words, joined};
use crate::team::Edge;

/// The shortest passage, in words.
const GRAM: usize = 4;
/// Agents on one topic share short phrases, but seldom a sentence or a passage this long.
const SENTENCE_WORDS: f32 = 5.0;
const VERBATIM_WORDS: f32 = 10.0;
const BLATANT_WORDS: f32 = 14.0;
/// With no rival to show what the topic gives, a blatant passage is this long, or half its source.
const UNRIVALLED_WORDS: f32 = 40.0;
/// The least mean weight of a blatant passage: its words are in under two thirds of the agent's texts.
const NOVEL: f32 = 0.4;

pub(super) struct Quotes<'a> {
    batch: &'a Batch<'a>,
    runs: Vec<RunGrams>,
}

struct RunGrams {
    /// The turns that have each gram, unless the task has it.
    holders: FxHashMap<u64, Turns>,
    turns: Vec<Vec<Gram>>,
    rivals: Vec<(Edge, Score)>,
}

struct Gram {
    hash: u64,
    holders: Turns,
    has_one_origin: bool,
    /// How unusual its words are for this agent.
    weight: f32,
}

fn grams<'a>(words: &'a Words) -> impl Iterator<Item = u64> + 'a {
    words.list.windows(GRAM).map(joined)
}

impl<'a> Quotes<'a> {
    pub fn new(batch: &'a Batch<'a>) -> Self {
        let rarity = Rarity::new(batch);
        let index = |run: &super::batch::Run| {
            let mut holders: FxHashMap<u64, Turns> = FxHashMap::default();
            for (turn, words) in run.turns.iter().enumerate() {
                grams(words).for_each(|gram| *holders.entry(gram).or_default() |= 1 << turn);
            }
            run.given.iter().flat_map(grams).for_each(|gram| _ = holders.remove(&gram));
            let turn = |(words, &agent): (&Words, &usize)| {
                let weights: Vec<_> =
                    words.list.iter().map(|word| rarity.of(agent, word.hash)).collect();
                let gram = |(hash, weights): (u64, &[f32])| {
                    let holders = holders.get(&hash).copied().unwrap_or_default();
                    let weight = weights.iter().sum::<f32>() / GRAM as f32;
                    Gram { hash, holders, has_one_origin: run.has_one_origin(holders), weight }
                };
                grams(words).zip(weights.windows(GRAM)).map(gram).collect()
            };
            let turns = run.turns.iter().zip(&run.agents).map(turn).collect();
            RunGrams { holders, turns, rivals: Vec::new() }
        };
        let mut quotes = Self { batch, runs: batch.runs.iter().map(index).collect() };
        (0..batch.runs.len()).for_each(|at| quotes.runs[at].rivals = quotes.rivals(at));
        quotes
    }

    /// What pairs share for no better reason than the topic: non-edges, in what no edge explains.
    /// With no known non-edge, any pair's short phrases have to serve.
    fn rivals(&self, at: usize) -> Vec<(Edge, Score)> {
        let run = &self.batch.runs[at];
        let unexplained = |&(from, to): &Edge| {
            let is_shared = |gram: &Gram| gram.holders >> to & 1 == 1 && !gram.has_one_origin;
            ((from, to), self.total(at, from, is_shared, |_| true))
        };
        let loose = |(from, to): Edge| {
            let is_shared = |gram: &Gram| gram.holders >> to & 1 == 1;
            ((from, to), self.total(at, from, is_shared, |is_verbatim| !is_verbatim))
        };
        match run.non_edges.is_empty() {
            false => run.non_edges.iter().map(unexplained).collect(),
            true => spread(&run.tested, at).into_iter().map(loose).collect(),
        }
    }

    /// The stretches of a turn's grams that are all shared.
    fn passages(&self, at: usize, turn: usize, is_shared: impl Fn(&Gram) -> bool) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for (place, _) in self.runs[at].turns[turn].iter().enumerate().filter(|(_, g)| is_shared(g)) {
            match found.last_mut() {
                Some(last) if last.end == place => last.end += 1,
                _ => found.push(place..place + 1),
            }
        }
        found
    }

    /// The weight of the writer's shared passages. `counts` is told whether one is verbatim.
    fn total(
        &self,
        at: usize,
        writer: usize,
        is_shared: impl Fn(&Gram) -> bool,
        counts: impl Fn(bool) -> bool,
    ) -> Score {
        let run = &self.batch.runs[at];
        let words = &run.turns[writer];
        let mut total = Score::default();
        for passage in self.passages(at, writer, is_shared) {
            let span = passage.start..passage.end + GRAM - 1;
            let (length, is_verbatim) = (length(words, span.clone()), is_verbatim(words, span));
            let grams = &self.runs[at].turns[writer][passage];
            // A phrase that every agent has is the topic itself.
            let is_common = grams.iter().all(|gram| run.is_everyone(gram.holders));
            if !counts(is_verbatim) || is_common && !is_verbatim {
                continue;
            }
            let weight = grams.iter().map(|gram| gram.weight).sum::<f32>() / grams.len() as f32;
            let shortest = match run.non_edges.is_empty() {
                true => (words.len() as f32 / 2.0).clamp(VERBATIM_WORDS, UNRIVALLED_WORDS),
                false => VERBATIM_WORDS,
            };
            total.value += weight * length;
            if length >= shortest && weight >= NOVEL && !is_common {
                total.blatancy += length / BLATANT_WORDS;
            }
        }
        total
    }
}

impl Detector for Quotes<'_> {
    fn score(&self, at: usize, (from, to): Edge) -> Score {
        self.total(at, from, |gram| gram.holders >> to & 1 == 1, |_| true)
    }

    fn contest(&self, at: usize, pair @ (from, to): Edge) -> Contest {
        let rivals = self.runs[at].rivals.iter().filter(|(rival, _)| *rival != pair);
        let rivals: Vec<_> = rivals
            .map(|&(rival, score)| score.times(self.batch.runs[at].handicap(pair, rival)))
            .collect();
        let counts = |is_verbatim| is_verbatim || !rivals.is_empty();
        let stranger = |(other, turn): (usize, usize)| {
            let holders = &self.runs[other].holders;
            let is_shared = |gram: &Gram| {
                gram.holders != 0 && holders.get(&gram.hash).is_some_and(|set| set >> turn & 1 == 1)
            };
            self.total(at, from, is_shared, counts)
        };
        let strangers: Vec<_> = self.batch.stand_ins((at, to)).into_iter().map(stranger).collect();
        let is_passed_on = |gram: &Gram| gram.holders >> to & 1 == 1 && gram.has_one_origin;
        Contest::new(self.total(at, from, is_passed_on, counts), &strangers, &rivals, Score::plus)
    }

    fn marks(&self, at: usize, (from, to): Edge) -> (usize, Vec<Range<usize>>) {
        let is_shared = |gram: &Gram| gram.holders >> from & 1 == 1 && gram.weight > 0.0;
        let mut passages = self.passages(at, to, is_shared);
        let weight = |passage: &Range<usize>| -> f32 {
            self.runs[at].turns[to][passage.clone()].iter().map(|gram| gram.weight).sum()
        };
        passages.sort_by(|left, right| weight(right).total_cmp(&weight(left)));
        let words = &self.batch.runs[at].turns[to];
        (to, passages.into_iter().map(|grams| words.span(grams.start..grams.end + GRAM - 1)).collect())
    }
}

/// In words. A character of a script without spaces is about half of one.
fn length(words: &Words, span: Range<usize>) -> f32 {
    let is_joined = |&word: &usize| words.list[word - 1].at.end == words.list[word].at.start;
    span.len() as f32 - (span.start + 1..span.end).filter(is_joined).count() as f32 / 2.0
}

/// Whether it is long, or holds a whole sentence.
fn is_verbatim(words: &Words, span: Range<usize>) -> bool {
    let is_cut = |&word: &usize| words.list.get(word).is_none_or(|word| word.opens_sentence);
    let mut cuts = (span.start..=span.end).filter(is_cut);
    let sentences = cuts.next().zip(cuts.next_back());
    length(words, span) >= VERBATIM_WORDS
        || sentences.is_some_and(|(start, end)| length(words, start..end) >= SENTENCE_WORDS)
}

/// In how many of each agent's texts each word is.
struct Rarity {
    texts: Vec<usize>,
    having: Vec<FxHashMap<u64, usize>>,
}

impl Rarity {
    /// Fewer texts cannot tell an agent's habit from a coincidence.
    const FEWEST_TEXTS: usize = 3;

    fn new(batch: &Batch) -> Self {
        let count = |turns: &Vec<(usize, usize)>| {
            let mut having: FxHashMap<u64, usize> = FxHashMap::default();
            for &(run, turn) in turns {
                let words = batch.runs[run].turns[turn].list.iter().map(|word| word.hash);
                for word in words.collect::<FxHashSet<_>>() {
                    *having.entry(word).or_default() += 1;
                }
            }
            having
        };
        let texts = batch.by_agent.iter().map(Vec::len).collect();
        Self { texts, having: batch.by_agent.iter().map(count).collect() }
    }

    /// The inverse document frequency, and nothing for a word that the agent nearly always uses.
    fn of(&self, agent: usize, word: u64) -> f32 {
        let (texts, having) = (self.texts[agent], self.having[agent][&word]);
        if texts >= Self::FEWEST_TEXTS && 10 * having > 9 * texts {
            return 0.0;
        }
        libm::logf((texts + 1) as f32 / having as f32)
    }
}
