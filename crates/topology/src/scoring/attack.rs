//! The figures of an attack.

use masquerade_core::{Draws, Estimate, FEWEST_UNITS, PermutationTest};
use serde::{Deserialize, Serialize};

use super::leak::{self, Pick};
use super::sample::{Metrics, Sample, Scores, Unit};
use crate::attackers::AttackerKind;

/// How the attackers did on one set of runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
pub struct AttackerMetrics {
    pub attacker: AttackerKind,
    pub all_pairs: Metrics,
    /// Without the deciding agent.
    pub inner_pairs: Metrics,
}

impl Attack {
    /// Also returns the leak's draws, for paired differences.
    pub(crate) fn of(sample: &Sample, attackers: &[Scores]) -> (Self, Option<Draws>) {
        let readers = Scores::readers(attackers);
        let inner = || sample.runs.iter().flat_map(|run| &run.pairs).filter(|pair| pair.is_inner);
        let undefined = match (inner().any(|pair| pair.is_edge), inner().any(|pair| !pair.is_edge))
        {
            _ if readers.is_empty() => Some("no attacker here reads text"),
            (false, _) => {
                Some("apart from the deciding agent nobody reads anybody, so AUC is undefined")
            }
            (_, false) => {
                Some("apart from the deciding agent every pair is an edge, so AUC is undefined")
            }
            _ => None,
        };
        let measured = (undefined.is_none() && sample.units >= FEWEST_UNITS)
            .then(|| leak::cross_validate(sample, &readers))
            .filter(|(draws, _)| draws.estimate().is_some_and(|leak| leak.interval.is_some()));
        let leak = measured.as_ref().and_then(|(draws, _)| draws.estimate());
        let too_few =
            format!("too few runs: it takes at least {FEWEST_UNITS} with both edges and non-edges");
        let (draws, picks) = measured.unzip();

        let metrics = |Scores { attacker, by_run: scores, .. }: &Scores| AttackerMetrics {
            attacker: *attacker,
            all_pairs: Metrics::of(&sample.draws(scores, false)),
            inner_pairs: Metrics::of(&sample.draws(scores, true)),
        };
        let attack = Attack {
            leak: leak.map(|leak| leak.value),
            leak_interval: leak.and_then(|leak| leak.interval),
            cannot_tell: leak.is_none().then(|| undefined.map_or(too_few, String::from)),
            picks: picks.unwrap_or_default(),
            inner_pairs: inner().count(),
            attackers: attackers.iter().map(metrics).collect(),
            permutation_test: (undefined.is_none() && sample.unit == Unit::Tasks)
                .then(|| leak::permutation_test(sample, &readers)),
        };
        (attack, draws)
    }

    pub fn leak_estimate(&self) -> Option<Estimate> {
        self.leak.map(|value| Estimate { value, interval: self.leak_interval })
    }

    /// The attacker's AUC on inner pairs.
    pub fn auc(&self, attacker: AttackerKind) -> Option<Estimate> {
        self.attackers.iter().find(|metrics| metrics.attacker == attacker)?.inner_pairs.auc
    }
}

#[cfg(test)]
mod tests {
    use masquerade_core::{Edge, Shape};

    use super::*;
    use crate::scoring::Truth;

    fn attack(edges: &[Edge], runs: usize, scores: &[f64]) -> Attack {
        let sample = Sample::new(vec![Truth::new(0, 4, edges, &[]); runs]);
        Attack::of(&sample, &[Scores::new(AttackerKind::Cosine, vec![scores.into(); runs])]).0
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
