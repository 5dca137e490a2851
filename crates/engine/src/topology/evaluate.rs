//! Holds attackers' scores against the true edges.

use serde::{Deserialize, Serialize};

use super::Attacker;
use super::attackers::{Reading, THRESHOLD, rescale};
use super::leak::{self, FOLDS, Pick};
use super::trained::Nested;
use crate::numbering::Numbering;
use crate::stats::{Bootstrap, Concordance, Draws, FEWEST_UNITS, Scored};
use crate::team::{Dag, Edge, forward_pairs};
use crate::{Estimate, PermutationTest};

/// With fewer teams, resampling them gives no usable interval.
const FEWEST_TEAMS: usize = 8;

/// How the attackers did on one set of runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attack {
    /// The AUC on inner pairs of the best attacker that reads text, with the attacker and its
    /// sign chosen on other folds than it is scored on.
    pub leak: Option<f64>,
    pub leak_interval: Option<[f64; 2]>,
    /// Why there is no leak figure.
    pub cannot_tell: Option<String>,
    /// The choice made for each fold.
    pub picks: Vec<Pick>,
    pub inner_pairs: usize,
    pub attackers: Vec<AttackerMetrics>,
    /// Given when there are too few teams to resample.
    pub permutation_test: Option<PermutationTest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttackerMetrics {
    pub attacker: Attacker,
    pub all_pairs: Metrics,
    /// Without the deciding agent.
    pub inner_pairs: Metrics,
}

/// A metric is absent where it is undefined.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metrics {
    pub auc: Option<Estimate>,
    pub accuracy: Option<Estimate>,
    pub f1: Option<Estimate>,
}

impl Metrics {
    pub(super) fn of(draws: &[Draws; 3]) -> Self {
        let [auc, accuracy, f1] = draws.each_ref().map(Draws::estimate);
        Self { auc, accuracy, f1 }
    }

    /// AUC, accuracy and F1.
    pub fn all(&self) -> [Option<Estimate>; 3] {
        [self.auc, self.accuracy, self.f1]
    }
}

/// What the intervals resample.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    Teams,
    Tasks,
}

impl Attack {
    pub fn leak_estimate(&self) -> Option<Estimate> {
        self.leak.map(|value| Estimate { value, interval: self.leak_interval })
    }

    /// The attacker's AUC on inner pairs.
    pub fn auc(&self, attacker: Attacker) -> Option<Estimate> {
        self.attackers.iter().find(|metrics| metrics.attacker == attacker)?.inner_pairs.auc
    }
}

/// The truth about a set of runs, and how they are resampled. Attacks on one `Sample` are paired.
pub(super) struct Sample {
    pub runs: Vec<Truth>,
    pub teams: usize,
    pub unit: Unit,
    pub units: usize,
    pub bootstrap: Bootstrap,
}

#[derive(Clone)]
pub(super) struct Truth {
    pub team: usize,
    pub unit: usize,
    /// In the order of [`forward_pairs`].
    pub pairs: Vec<Pair>,
}

#[derive(Clone)]
pub(super) struct Pair {
    pub is_edge: bool,
    pub is_inner: bool,
    /// Logs may leave a pair in doubt, and then it is in no figure.
    pub is_known: bool,
}

impl Pair {
    pub fn all(wiring: &Dag) -> Vec<Self> {
        let pair = |pair: Edge| Self {
            is_edge: wiring.has(pair),
            is_inner: pair.1 + 1 < wiring.agents(),
            is_known: true,
        };
        forward_pairs(wiring.agents()).map(pair).collect()
    }
}

/// One attacker's scores for each run of a [`Sample`].
pub(super) type Scores<'a> = Vec<&'a [f64]>;

/// Each run's question, and what the attackers take from its trace.
pub(super) type Readings<'a> = [(&'a str, &'a Reading)];

impl Sample {
    /// From each run's team, under any numbering, and wiring.
    pub fn new<'a>(runs: impl IntoIterator<Item = (usize, &'a Dag)>) -> Self {
        let mut numbers = Numbering::default();
        let mut truth = |(team, wiring): (usize, &Dag)| {
            let team = numbers.of(team);
            Truth { team, unit: team, pairs: Pair::all(wiring) }
        };
        let mut runs: Vec<_> = runs.into_iter().map(&mut truth).collect();
        let teams = numbers.count();
        let (unit, units) =
            if teams >= FEWEST_TEAMS { (Unit::Teams, teams) } else { (Unit::Tasks, runs.len()) };
        if unit == Unit::Tasks {
            runs.iter_mut().enumerate().for_each(|(index, run)| run.unit = index);
        }
        Self { runs, teams, unit, units, bootstrap: Bootstrap::new(units) }
    }

    pub fn team_of(&self, unit: usize) -> usize {
        if self.unit == Unit::Teams { unit } else { self.runs[unit].team }
    }

    pub fn fold_of(&self, run: usize) -> usize {
        self.runs[run].team % FOLDS
    }

    /// Each attacker's scores. The trained one is left out if it could not be trained.
    pub fn table<'a>(
        &self,
        attackers: &[Attacker],
        readings: &Readings<'a>,
        nested: Option<&'a Nested>,
    ) -> Vec<(Attacker, Scores<'a>)> {
        let scores = |attacker| match attacker {
            Attacker::Trained => nested.map(|nested| nested.held_out(self)),
            _ => Some(readings.iter().map(|(_, reading)| reading.scores(attacker)).collect()),
        };
        attackers.iter().filter_map(|&attacker| Some((attacker, scores(attacker)?))).collect()
    }

    /// Trains what needs training, and evaluates.
    pub fn attack<'t>(
        &self,
        attackers: &[Attacker],
        readings: &Readings,
        texts: impl Iterator<Item = &'t String>,
    ) -> (Attack, Option<Draws>) {
        let nested = Nested::of(attackers, self, readings);
        self.evaluate(&self.table(attackers, readings, nested.as_ref()), nested.as_ref(), texts)
    }

    /// `texts` are all that the attackers read. Also returns the leak's draws, for paired
    /// differences.
    pub fn evaluate<'t>(
        &self,
        attackers: &[(Attacker, Scores)],
        nested: Option<&Nested>,
        texts: impl Iterator<Item = &'t String>,
    ) -> (Attack, Option<Draws>) {
        let readers: Vec<_> =
            attackers.iter().filter(|(attacker, _)| attacker.reads_text()).collect();
        let (blank, written): (Vec<_>, Vec<_>) = texts.partition(|text| text.trim().is_empty());
        let inner = || self.runs.iter().flat_map(|run| &run.pairs).filter(|pair| pair.is_inner);
        let undefined = match (inner().any(|pair| pair.is_edge), inner().any(|pair| !pair.is_edge))
        {
            _ if readers.is_empty() => Some("no attacker here reads text"),
            _ if blank.len() > written.len() => {
                Some("most outputs are empty, so there is nothing to attack")
            }
            (false, _) => {
                Some("apart from the deciding agent nobody reads anybody, so AUC is undefined")
            }
            (_, false) => {
                Some("apart from the deciding agent every pair is an edge, so AUC is undefined")
            }
            _ => None,
        };
        let measured = (undefined.is_none() && self.units >= FEWEST_UNITS)
            .then(|| leak::cross_validate(self, &readers, nested))
            .filter(|(draws, _)| draws.estimate().is_some_and(|leak| leak.interval.is_some()));
        let leak = measured.as_ref().and_then(|(draws, _)| draws.estimate());
        let too_few =
            format!("too few runs: it takes at least {FEWEST_UNITS} with both edges and non-edges");
        let (draws, picks) = measured.unzip();

        let metrics = |(attacker, scores): &(Attacker, Scores)| AttackerMetrics {
            attacker: *attacker,
            all_pairs: Metrics::of(&self.draws(scores, false)),
            inner_pairs: Metrics::of(&self.draws(scores, true)),
        };
        let attack = Attack {
            leak: leak.map(|leak| leak.value),
            leak_interval: leak.and_then(|leak| leak.interval),
            cannot_tell: leak.is_none().then(|| undefined.map_or(too_few, String::from)),
            picks: picks.unwrap_or_default(),
            inner_pairs: inner().count(),
            attackers: attackers.iter().map(metrics).collect(),
            permutation_test: (undefined.is_none() && self.unit == Unit::Tasks)
                .then(|| leak::permutation_test(self, &readers)),
        };
        (attack, draws)
    }

    pub fn scored(&self, scores: &[impl AsRef<[f64]>], inner_only: bool) -> Vec<Scored> {
        let mut items = Vec::new();
        for (run, scores) in self.runs.iter().zip(scores) {
            let pairs = run
                .pairs
                .iter()
                .zip(scores.as_ref())
                .filter(|(pair, _)| pair.is_known && (pair.is_inner || !inner_only));
            items.extend(pairs.map(|(pair, &score)| Scored {
                score,
                is_positive: pair.is_edge,
                unit: run.unit,
            }));
        }
        items
    }

    pub fn auc(&self, scores: &[impl AsRef<[f64]>], inner_only: bool) -> Draws {
        let concordance = Concordance::new(self.scored(scores, inner_only), &self.bootstrap);
        self.bootstrap.draws(|column| concordance.auc(column))
    }

    /// AUC, accuracy and F1.
    pub fn draws(&self, scores: &Scores, inner_only: bool) -> [Draws; 3] {
        let rescaled: Vec<_> = scores.iter().map(|scores| rescale(scores)).collect();
        let calls = self.scored(&rescaled, inner_only);
        let share = |terms: fn(f64, f64) -> (f64, f64)| {
            let term = |item: &Scored| {
                let (top, bottom) = terms((item.score > THRESHOLD).into(), item.is_positive.into());
                (item.unit, top, bottom)
            };
            self.bootstrap.ratio(calls.iter().map(term))
        };
        [
            self.auc(scores, inner_only),
            share(|called, real| ((called == real).into(), 1.0)),
            share(|called, real| (2.0 * called * real, called + real)),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::team::Shape;

    fn attack(edges: &[Edge], runs: usize, scores: &[f64]) -> Attack {
        let wiring = Dag::new(4, edges).unwrap();
        let sample = Sample::new(vec![(0, &wiring); runs]);
        sample
            .evaluate(
                &[(Attacker::Cosine, vec![scores; runs])],
                None,
                [String::from("text")].iter(),
            )
            .0
    }

    #[test]
    fn metrics_match_a_count_by_hand() {
        // Pairs 01 02 03 12 13 23; the chain's edges are 01, 12 and 23; 01, 02 and 23 are called.
        let attack = attack(&Shape::Chain.edges(4, 0), 1, &[1.0, 0.6, 0.0, 0.4, 0.4, 0.8]);
        let values = |metrics: &Metrics| {
            [metrics.auc, metrics.accuracy, metrics.f1].map(|e| e.unwrap().value)
        };
        assert_eq!(values(&attack.attackers[0].all_pairs), [7.5 / 9.0, 4.0 / 6.0, 4.0 / 6.0]);
        assert_eq!(values(&attack.attackers[0].inner_pairs), [0.5, 1.0 / 3.0, 0.5]);
        assert!(attack.cannot_tell.unwrap().starts_with("too few runs"));
    }

    #[test]
    fn a_star_and_a_complete_graph_have_no_leak_figure() {
        for shape in [Shape::Star, Shape::Complete] {
            let attack = attack(&shape.edges(4, 0), 20, &[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]);
            assert_eq!(attack.leak, None);
            assert!(attack.cannot_tell.unwrap().contains("AUC is undefined"));
        }
    }

    #[test]
    fn one_team_cannot_choose_its_sign_on_its_own_edges() {
        let attack = attack(&Shape::Chain.edges(4, 0), 20, &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!((attack.leak, attack.picks[0].flipped), (Some(0.0), false));
    }

    #[test]
    fn more_tasks_on_one_team_do_not_lower_the_permutation_p_value() {
        let attack = attack(&Shape::Chain.edges(4, 0), 50, &[1.0, 0.0, 0.0, 0.9, 0.0, 1.0]);
        let test = attack.permutation_test.unwrap();
        assert_eq!((attack.leak, test.smallest_p_value), (Some(1.0), 1.0 / 3.0));
        assert!(test.p_value >= 1.0 / 3.0);
    }
}
