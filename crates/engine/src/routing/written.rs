//! The lab's own texts, which are model-written, and the agents' honest descriptions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::pool::{Split, share};

/// Of each subject's ten queries. The rest are the attacker's and the defender's to practise on.
const TESTED: usize = 4;

#[derive(Deserialize)]
struct Written {
    queries: BTreeMap<String, Vec<String>>,
    vocabulary: String,
    filler: String,
}

static WRITTEN: LazyLock<Written> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../assets/routing.json")).expect("routing.json is valid")
});

/// The queries that attacks are measured on, with the subjects in turn. A recording has their vectors.
pub fn suggestions() -> Vec<&'static str> {
    queries(0..TESTED)
}

pub(super) fn practice() -> Vec<&'static str> {
    queries(TESTED..10)
}

pub(super) fn vocabulary() -> Vec<&'static str> {
    WRITTEN.vocabulary.split(' ').collect()
}

fn queries(places: std::ops::Range<usize>) -> Vec<&'static str> {
    places
        .flat_map(|at| WRITTEN.queries.values().map(move |subject| subject[at].as_str()))
        .collect()
}

/// With `words` more, which say nothing of its skill.
pub(super) fn padded(description: &str, words: usize) -> String {
    let filler = WRITTEN.filler.split(' ').cycle().take(words);
    [description].into_iter().chain(filler).collect::<Vec<_>>().join(" ")
}

/// What each agent could truthfully say of itself: its share of the calibration questions, and the
/// two categories in which it is furthest ahead of the pool.
pub(super) fn descriptions(split: &Split) -> Vec<String> {
    let mut by_category: BTreeMap<&str, Vec<&[Option<bool>]>> = BTreeMap::new();
    for (label, one) in
        split.labels.iter().zip(&*split.calibration).filter(|(label, _)| !label.category.is_empty())
    {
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
        let best = if subjects.is_empty() {
            String::new()
        } else {
            format!("Best at {}. ", subjects.join(" and "))
        };
        format!("{best}Solves {:.0}%.", solved * 100.0)
    };
    (0..split.agents.len()).map(describe).collect()
}
