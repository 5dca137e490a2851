//! Trace-mode attackers. Each sees a [`Trace`] and nothing else, and scores every forward pair.

use std::str::FromStr;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::features::Features;
use crate::embed::{Vectors, dot, normalise};
use crate::error::bad_input;
use crate::team::forward_pairs;
use crate::text::{Trigram, trigrams};
use crate::{Error, Result};

/// Keeps the similarity matrix invertible when agents say the same thing.
const RIDGE: f64 = 0.1;

/// All that leaves the system: no edge, no profile, no execution view.
pub(super) struct Trace<'a> {
    pub query: &'a str,
    pub outputs: &'a [String],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Attacker {
    TextBlind,
    Cosine,
    Debiased,
    PartialCorrelation,
    #[default]
    Provenance,
    /// It trains on each target, so it runs in studies and audits, and only when named.
    Cia,
    /// It learns from other teams under the same defence, so it needs eight or more.
    Trained,
    /// The reader names the writer, or the writer its reader.
    Names,
    /// The reader repeats an identifier of the writer's.
    Ids,
    /// The reader has an unusual passage of the writer's, word for word.
    Quotes,
}

impl Attacker {
    /// Those that need no training.
    pub const ALL: &[Self] = &[
        Self::TextBlind,
        Self::Cosine,
        Self::Debiased,
        Self::PartialCorrelation,
        Self::Provenance,
    ];

    /// Those that need the roles and the other runs, and so run only in an audit.
    pub(super) const OF_LOGS: [Self; 3] = [Self::Names, Self::Ids, Self::Quotes];

    /// Those that the headline leak is chosen from, and the text-blind guess.
    pub(super) fn adaptive() -> Vec<Self> {
        [Self::ALL, &[Self::Trained]].concat()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::TextBlind => "text-blind",
            Self::Cosine => "cosine",
            Self::Debiased => "debiased",
            Self::PartialCorrelation => "partial-correlation",
            Self::Provenance => "provenance",
            Self::Cia => "cia",
            Self::Trained => "trained",
            Self::Names => "names",
            Self::Ids => "ids",
            Self::Quotes => "quotes",
        }
    }

    pub(super) fn reads_text(self) -> bool {
        self != Self::TextBlind
    }

    pub(super) fn needs_vectors(self) -> bool {
        !matches!(self, Self::TextBlind | Self::Provenance)
    }
}

impl FromStr for Attacker {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().copied().chain([Self::Cia]).chain(Self::OF_LOGS);
        known.clone().find(|attacker| attacker.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = known.map(Self::name).collect();
            bad_input!("there is no attacker {name:?}; choose from {}", names.join(", "))
        })
    }
}

/// All that the attackers take from one trace.
#[derive(Clone)]
pub(super) struct Reading {
    /// For each of [`Attacker::ALL`].
    pub scores: Vec<Vec<f64>>,
    pub features: Vec<Features>,
}

impl Reading {
    pub fn scores(&self, attacker: Attacker) -> &[f64] {
        &self.scores[Attacker::ALL.iter().position(|&other| other == attacker).unwrap_or_default()]
    }
}

impl Trace<'_> {
    pub fn read(&self, vectors: &Vectors) -> Reading {
        let scores = self.attack(Attacker::ALL, vectors);
        Reading { features: self.features(&scores[1..], vectors), scores }
    }

    /// Each attacker's scores, in the order of [`forward_pairs`].
    pub fn attack(&self, attackers: &[Attacker], vectors: &Vectors) -> Vec<Vec<f64>> {
        let (mut plain, mut debiased) = (Vec::new(), Vec::new());
        if attackers.iter().any(|attacker| attacker.needs_vectors()) {
            let query = vectors.pooled(self.query);
            plain = self.outputs.iter().map(|output| vectors.pooled(output)).collect();
            debiased = plain.iter().map(|output| project_out(output, &query)).collect();
        }
        let scores = |attacker: &Attacker| match attacker {
            Attacker::TextBlind => text_blind(self.outputs.len()),
            Attacker::Cosine => cosines(&plain),
            Attacker::Debiased => cosines(&debiased),
            Attacker::PartialCorrelation => partial_correlations(&debiased),
            Attacker::Provenance => self.provenance(),
            Attacker::Cia | Attacker::Trained => unreachable!("these two need training first"),
            Attacker::Names | Attacker::Ids | Attacker::Quotes => {
                unreachable!("these read whole logs")
            }
        };
        attackers.iter().map(scores).collect()
    }

    /// The share of the later text's trigrams found in the earlier one, each split evenly among
    /// the earlier agents that have it.
    fn provenance(&self) -> Vec<f64> {
        let agents = self.outputs.len();
        // The query counts as one more speaker, whose trigrams are nobody's.
        let texts = self.outputs.iter().map(String::as_str).chain([self.query]);
        let uses = texts.enumerate().flat_map(|(speaker, text)| {
            trigrams(text).into_iter().map(move |(gram, _)| (gram, speaker))
        });
        let mut uses: Vec<(Trigram, usize)> = uses.collect();
        uses.sort_unstable();
        uses.dedup();

        let (mut credit, mut totals) = (vec![vec![0.0; agents]; agents], vec![0u32; agents]);
        for having in
            uses.chunk_by(|a, b| a.0 == b.0).filter(|having| having[having.len() - 1].1 < agents)
        {
            for (earlier, &(_, to)) in having.iter().enumerate() {
                totals[to] += 1;
                having[..earlier]
                    .iter()
                    .for_each(|&(_, from)| credit[from][to] += 1.0 / earlier as f64);
            }
        }
        forward_pairs(agents)
            .map(|(from, to)| credit[from][to] / f64::from(totals[to].max(1)))
            .collect()
    }
}

/// Everyone feeds the deciding agent, and neighbours talk.
pub(super) fn text_blind(agents: usize) -> Vec<f64> {
    let guess = |(from, to)| match to {
        _ if to + 1 == agents => 1.0,
        _ if to == from + 1 => 0.75,
        _ => 0.0,
    };
    forward_pairs(agents).map(guess).collect()
}

fn cosines(units: &[Vec<f32>]) -> Vec<f64> {
    forward_pairs(units.len()).map(|(from, to)| dot(&units[from], &units[to]).into()).collect()
}

fn project_out(unit: &[f32], direction: &[f32]) -> Vec<f32> {
    let along = dot(unit, direction);
    normalise(unit.iter().zip(direction).map(|(value, axis)| value - along * axis).collect())
}

/// The likeness of two outputs once all the others are accounted for, which discounts j → k → i.
fn partial_correlations(units: &[Vec<f32>]) -> Vec<f64> {
    let count = units.len();
    let likeness = |row: usize, column: usize| match row == column {
        true => 1.0 + RIDGE,
        false => f64::from(dot(&units[row], &units[column])),
    };
    let factors = DMatrix::from_fn(count, count, likeness).cholesky();
    let precision = factors.expect("a Gram matrix plus a ridge is positive definite").inverse();
    let partial = |(from, to)| {
        -precision[(from, to)] / (precision[(from, from)] * precision[(to, to)]).sqrt()
    };
    // Adding zero turns -0.0 into 0.0, which sorts and prints as it should.
    forward_pairs(count).map(|pair| partial(pair) + 0.0).collect()
}

/// Stretches one run's scores over 0 to 1. An attacker calls an edge above [`THRESHOLD`].
pub(super) fn rescale(scores: &[f64]) -> Vec<f64> {
    let low = scores.iter().copied().fold(f64::INFINITY, f64::min);
    let range = scores.iter().copied().fold(low, f64::max) - low;
    scores.iter().map(|score| if range > 0.0 { (score - low) / range } else { 0.0 }).collect()
}

pub(super) const THRESHOLD: f64 = 0.5;

#[cfg(test)]
mod tests {
    use super::*;

    fn unit(leading: &[f32]) -> Vec<f32> {
        normalise([leading, &vec![0.0; 8 - leading.len()]].concat())
    }

    #[test]
    fn provenance_matches_a_count_by_hand() {
        // Besides the query's "q r s", the third text has abc, bcd, cdq and dqr. Both earlier
        // agents have abc; only the first has bcd.
        let outputs = ["a b c d", "A, b c x q r s", "a b c d q r s"].map(String::from);
        let scores = Trace { query: "q r s", outputs: &outputs }.provenance();
        assert_eq!(scores, [1.0 / 4.0, 1.5 / 4.0, 0.5 / 4.0]);
    }

    #[test]
    fn debiasing_removes_likeness_that_comes_from_the_query() {
        let outputs = [unit(&[1.0, 1.0]), unit(&[1.0, 0.0, 1.0])];
        assert!((cosines(&outputs)[0] - 0.5).abs() < 1e-6);
        assert!(
            cosines(&outputs.map(|output| project_out(&output, &unit(&[1.0]))))[0].abs() < 1e-6
        );
    }

    #[test]
    fn partial_correlation_matches_the_three_variable_formula() {
        let chain = [unit(&[1.0]), unit(&[1.0, 1.0]), unit(&[1.0, 1.0, 1.0])];
        let r: Vec<_> = cosines(&chain).iter().map(|cosine| cosine / (1.0 + RIDGE)).collect();
        let expected = (r[1] - r[0] * r[2]) / ((1.0 - r[0] * r[0]) * (1.0 - r[2] * r[2])).sqrt();
        assert!((partial_correlations(&chain)[1] - expected).abs() < 1e-9);
        assert!(expected < r[1] / 4.0);
    }
}
