//! Asks whether scores fit the true edges better than they fit edges placed at random.

use serde::{Deserialize, Serialize};

use crate::Random;

const SHUFFLES: usize = 999;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PermutationTest {
    pub p_value: f64,
    /// The least that the p-value could have been. Small teams have few arrangements.
    pub smallest_p_value: f64,
}

impl PermutationTest {
    /// `teams` has each team's true labels, one for each pair. `evidence` gives an arrangement's
    /// strength. Labels move only within a team; all arrangements are tried if there are few.
    pub fn new(teams: &[Vec<bool>], evidence: impl Fn(&[Vec<bool>]) -> f64) -> Self {
        let observed = evidence(teams);
        let mut labels = teams.to_vec();
        labels.iter_mut().for_each(|team| team.sort_unstable());
        let mut arrangements = vec![labels.clone()];
        while arrangements.len() <= SHUFFLES && labels.iter_mut().any(|team| advance(team)) {
            arrangements.push(labels.clone());
        }
        if arrangements.len() > SHUFFLES {
            let mut random = Random::new(0, "permutation", 0);
            let mut shuffle =
                |_| teams.iter().map(|team| random.choose(team, team.len())).collect();
            arrangements = (0..SHUFFLES).map(&mut shuffle).chain([teams.to_vec()]).collect();
        }

        let as_strong = arrangements.iter().filter(|labels| evidence(labels) >= observed).count();
        let total = arrangements.len() as f64;
        Self { p_value: as_strong as f64 / total, smallest_p_value: 1.0 / total }
    }
}

/// Steps to the next arrangement in lexical order; false when it wraps round to the first.
fn advance(labels: &mut [bool]) -> bool {
    let Some(pivot) = labels.windows(2).rposition(|pair| pair == [false, true]) else {
        labels.sort_unstable();
        return false;
    };
    labels.swap(pivot, pivot + 1);
    labels[pivot + 1..].sort_unstable();
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(truth: &[Vec<bool>]) -> impl Fn(&[Vec<bool>]) -> f64 {
        move |labels| {
            labels.concat().iter().zip(truth.concat()).filter(|(a, b)| **a == *b).count() as f64
        }
    }

    #[test]
    fn tries_every_arrangement_of_small_teams() {
        let teams = [vec![true, false, false], vec![true, true, false, false]];
        let test = PermutationTest::new(&teams, matches(&teams));
        assert_eq!((test.p_value, test.smallest_p_value), (1.0 / 18.0, 1.0 / 18.0));
        assert_eq!(PermutationTest::new(&teams, |_| 0.5).p_value, 1.0);
    }

    #[test]
    fn samples_the_arrangements_of_large_teams() {
        let teams = [[true, false].repeat(20)];
        assert_eq!(PermutationTest::new(&teams, matches(&teams)).p_value, 0.001);
    }
}
