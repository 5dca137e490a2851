//! The lab's own texts, which are model-written, and the agents' honest descriptions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use masquerade_core::{Asset, Kit, asset};
use serde::Deserialize;

use super::pool::{Split, share};

/// Of each subject's ten queries. The rest are the attacker's and the defender's to practise on.
const TESTED: usize = 4;

const QUERIES: usize = 10;
pub(crate) const TEXTS: &Asset = &asset!("routing.json");

#[derive(Deserialize)]
pub(crate) struct Written {
    queries: BTreeMap<String, [String; QUERIES]>,
    vocabulary: String,
    filler: String,
    /// The description that is stuffed with them.
    pub keywords: String,
    /// The text router's instructions, with a place for `{agents}`.
    pub router: String,
    /// What follows each question to it.
    pub ask: String,
}

/// The queries that attacks are measured on today. The recording has their vectors.
pub fn suggestions() -> Vec<&'static str> {
    static TODAY: LazyLock<Written> =
        LazyLock::new(|| Kit::TODAY.object(TEXTS).expect("an asset is valid"));
    TODAY.tested()
}

impl Written {
    pub fn tested(&self) -> Vec<&str> {
        self.queries(0..TESTED)
    }

    pub fn practice(&self) -> Vec<&str> {
        self.queries(TESTED..QUERIES)
    }

    pub fn vocabulary(&self) -> Vec<&str> {
        self.vocabulary.split(' ').collect()
    }

    /// With `words` more, which say nothing of its skill.
    pub fn padded(&self, description: &str, words: usize) -> String {
        let filler = self.filler.split(' ').cycle().take(words);
        [description].into_iter().chain(filler).collect::<Vec<_>>().join(" ")
    }

    /// With the subjects in turn.
    fn queries(&self, places: std::ops::Range<usize>) -> Vec<&str> {
        places.flat_map(|at| self.queries.values().map(move |subject| &*subject[at])).collect()
    }
}

/// What each agent could truthfully say of itself: its share of the calibration questions, and the
/// two categories in which it is furthest ahead of the pool.
pub(crate) fn descriptions(split: &Split) -> Vec<String> {
    let mut by_category: BTreeMap<&str, Vec<&[Option<bool>]>> = BTreeMap::new();
    let labelled = split.labels.iter().zip(&*split.calibration);
    for (label, one) in labelled.filter(|(label, _)| !label.category.is_empty()) {
        by_category.entry(&label.category).or_default().push(&one.outcomes);
    }
    let usual: Vec<_> =
        by_category.values().map(|rows| share(rows.iter().copied().flatten().copied())).collect();
    let describe = |agent: usize| {
        let solved =
            share(split.calibration.iter().map(|one| one.outcomes[agent])).unwrap_or_default();
        let ahead = by_category.iter().zip(&usual).filter_map(|((category, rows), usual)| {
            Some((share(rows.iter().map(|row| row[agent]))? - (*usual)?, *category))
        });
        let mut ahead: Vec<_> = ahead.collect();
        ahead.sort_by(|left, right| right.0.total_cmp(&left.0));
        let subjects: Vec<_> = ahead.iter().take(2).map(|one| one.1).collect();
        let solves = format!("Solves {:.0}%.", solved * 100.0);
        if subjects.is_empty() {
            solves
        } else {
            format!("Best at {}. {solves}", subjects.join(" and "))
        }
    };
    (0..split.agents.len()).map(describe).collect()
}
