//! Who first said each word, phrase and id of a run. The true edges play no part, so what is
//! dropped for being another's does not depend on them.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use masquerade_core::{Key, sentences, words};

/// A phrase is so many words in a row, or so many once common words and the task's are left out.
const PHRASE_WORDS: usize = 4;
const PHRASE_TERMS: usize = 3;
/// In letters. Longer words are seldom plain ones.
const LONGEST_PLAIN_WORD: usize = 13;

static COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "a about after again all also am an and any are as at be because been before being both but by \
     can could d did do does done each for from had has have he her here him his how i if in into \
     is it its just ll m may me might more most much must my no nor not now of off ok okay on once \
     only or other our out over please re s shall she should so some such t than thanks that the \
     their them then there these they this those through to too under until up us ve very was we \
     were what when where which while who why will with would yes you your"
        .split_whitespace()
        .collect()
});

pub(super) fn is_common(word: &str) -> bool {
    COMMON.contains(word)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Task,
    /// The run's other inputs, and the agents' prompts.
    State,
    /// By its place in the cast.
    Agent(usize),
}

struct Term {
    origin: Origin,
    /// Whether anyone wrote it as an id or a proper name is written.
    is_marked: bool,
    /// The sentences that have it, by number.
    sentences: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Provenance {
    terms: HashMap<String, Term>,
    phrases: HashMap<Key, Origin>,
    sentences: usize,
}

impl Provenance {
    pub fn of_task(task: &str) -> Self {
        let mut provenance = Self::default();
        provenance.add(task, Origin::Task);
        provenance
    }

    /// Texts must come in the order in which they were written.
    pub fn add(&mut self, text: &str, origin: Origin) {
        for sentence in sentences(text) {
            for (term, is_marked) in terms(sentence) {
                let new = || Term { origin, is_marked, sentences: Vec::new() };
                let known = self.terms.entry(term).or_insert_with(new);
                known.is_marked |= is_marked;
                if known.sentences.last() != Some(&self.sentences) {
                    known.sentences.push(self.sentences);
                }
            }
            for phrase in self.phrases(sentence) {
                self.phrases.entry(phrase).or_insert(origin);
            }
            self.sentences += 1;
        }
    }

    /// Whether the sentence has another's phrase, id or proper name, or restates another's sentence.
    pub fn is_borrowed(&self, sentence: &str, agent: usize) -> bool {
        let is_anothers = |phrase: &Key| {
            self.phrases.get(phrase).is_some_and(|&origin| is_foreign(origin, agent))
        };
        let has_marked_term = terms(sentence).iter().any(|(term, is_marked)| {
            self.foreign(term, agent).is_some_and(|known| known.is_marked || *is_marked)
        });
        has_marked_term
            || self.phrases(sentence).iter().any(is_anothers)
            || self.restates(sentence, agent)
    }

    /// Whether it has a code such as `m04` or `#7712` that is not the task's. Such a code may stand
    /// for a turn even where that turn's text lacks it.
    pub fn has_code(&self, sentence: &str) -> bool {
        sentence.split_whitespace().any(|token| {
            let mut after_first_letter = token.chars().skip_while(|c| !c.is_ascii_alphabetic());
            let is_code =
                token.contains(['#', '@', '_']) || after_first_letter.any(|c| c.is_ascii_digit());
            is_code && !self.private_terms(token).is_empty()
        })
    }

    /// The share of its terms that another said first.
    pub fn borrowed_share(&self, sentence: &str, agent: usize) -> f64 {
        let terms = self.private_terms(sentence);
        let borrowed = terms.iter().filter(|term| self.foreign(term, agent).is_some());
        borrowed.count() as f64 / terms.len().max(1) as f64
    }

    /// Its terms in order, less the task's.
    pub fn private_terms(&self, sentence: &str) -> Vec<String> {
        let is_public =
            |term: &String| self.terms.get(term).is_some_and(|known| known.origin == Origin::Task);
        terms(sentence).into_iter().map(|(term, _)| term).filter(|term| !is_public(term)).collect()
    }

    /// Whether over half of its terms are others', and stand together in one sentence.
    fn restates(&self, sentence: &str, agent: usize) -> bool {
        let terms: HashSet<_> = self.private_terms(sentence).into_iter().collect();
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let foreign = terms.iter().filter_map(|term| self.foreign(term, agent));
        for &number in foreign.flat_map(|term| &term.sentences) {
            *shared.entry(number).or_default() += 1;
        }
        shared.values().any(|&count| 2 * count > terms.len())
    }

    fn foreign(&self, term: &str, agent: usize) -> Option<&Term> {
        self.terms.get(term).filter(|known| is_foreign(known.origin, agent))
    }

    fn phrases(&self, sentence: &str) -> Vec<Key> {
        let lower = sentence.to_lowercase();
        let words: Vec<_> = words(&lower).into_iter().map(|at| &lower[at]).collect();
        let of_words = words.windows(PHRASE_WORDS).map(|run| run.join(" "));
        let terms = self.private_terms(sentence);
        of_words.chain(terms.windows(PHRASE_TERMS).map(|run| run.join(" "))).map(Key::of).collect()
    }
}

fn is_foreign(origin: Origin, agent: usize) -> bool {
    origin != Origin::Task && origin != Origin::Agent(agent)
}

/// The stems of the words that are not common, each with whether it is written as an id or a proper
/// name is: with a digit, with a capital in mid-sentence, very long, or joined to another by a mark.
fn terms(sentence: &str) -> Vec<(String, bool)> {
    let places = words(sentence);
    let is_joined = |index: usize| {
        let gap = places.get(index + 1).map(|next| &sentence[places[index].end..next.start]);
        gap.is_some_and(|gap| ["_", "-", "/", "@", "."].contains(&gap))
    };
    let term = |index: usize| {
        let word = &sentence[places[index].clone()];
        let is_marked = word.contains(char::is_numeric)
            || word.chars().skip(usize::from(index == 0)).any(char::is_uppercase)
            || word.chars().count() > LONGEST_PLAIN_WORD
            || is_joined(index)
            || index.checked_sub(1).is_some_and(is_joined);
        let lower = word.to_lowercase();
        (!is_common(&lower)).then(|| (stem(&lower).into(), is_marked))
    };
    (0..places.len()).filter_map(term).collect()
}

fn stem(word: &str) -> &str {
    let endings = ["ing", "ed", "es", "e", "s"].into_iter();
    endings
        .filter_map(|ending| word.strip_suffix(ending))
        .find(|stem| stem.len() > 2)
        .unwrap_or(word)
}
