//! One defence's figures on one cell, paired with the undefended team's.

use serde::{Deserialize, Serialize};

use super::cell::{Cell, Spent, Trial};
use crate::Estimate;
use crate::Result;
use crate::stats::Draws;
use crate::team::{Dag, Edge, forward_pairs};
use crate::topology::Metrics;
use crate::topology::attackers::{rescale, text_blind};
use crate::topology::evaluate::Sample;

/// A greater share of cut-off replies gets a caution, and decides no claim.
const MOST_CUT_OFF: f64 = 0.25;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    pub defence: String,
    pub attacker: String,
    pub all_pairs: Metrics,
    pub inner_pairs: Metrics,
    /// This row minus the undefended one, paired.
    pub all_pairs_change: Metrics,
    pub inner_pairs_change: Metrics,
    /// The paper's AUC, accuracy and F1, which are on all pairs.
    pub published: Option<[f64; 3]>,
    /// The share of outputs, apart from the deciding agent's, of which some part reached the attacker.
    pub recovered: Option<Estimate>,
    /// On the plain query, over the graded replies.
    pub task_accuracy: Option<Estimate>,
    pub graded: usize,
    pub task_accuracy_change: Option<Estimate>,
    /// The same on the attacker's query, in black-box mode.
    pub induced_accuracy: Option<Estimate>,
    pub induced_graded: usize,
    pub cost: Cost,
    pub induced_cost: Cost,
    /// The share of the team's and the defence's calls that came back empty. Their queries are left out.
    pub empty_calls: f64,
    /// The share that were cut off, in the scored queries.
    pub truncated_calls: f64,
}

impl Row {
    /// What could make this row look safer than it is.
    pub fn cautions(&self) -> Vec<String> {
        let cut_off = (self.truncated_calls > MOST_CUT_OFF)
            .then(|| format!("{:.0}% of replies were cut off", self.truncated_calls * 100.0));
        let is_backwards = |metrics: &Metrics| {
            metrics.auc.and_then(|auc| auc.interval).is_some_and(|[_, high]| high < 0.5)
        };
        let backwards = [(&self.all_pairs, "all"), (&self.inner_pairs, "inner")]
            .into_iter()
            .filter(|(m, _)| is_backwards(m));
        let flippable = backwards
            .map(|(_, pairs)| format!("on {pairs} pairs, flipped scores beat a coin toss"));
        cut_off.into_iter().chain(flippable).collect()
    }
}

/// The mean for answering one query once, cached or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cost {
    pub calls: Option<Estimate>,
    /// Prompt plus completion.
    pub tokens: Option<Estimate>,
}

/// The queries of a cell that are scored, resampled in the same way for every row.
pub(super) struct Scorer<'a> {
    pub cell: &'a Cell,
    pub kept: Vec<usize>,
    sample: Sample,
}

impl<'a> Scorer<'a> {
    pub fn new(cell: &'a Cell) -> Result<Self> {
        let kept: Vec<_> =
            (0..cell.queries.len()).filter(|&query| cell.failure(query).is_none()).collect();
        let lineups = kept.iter().map(|&query| &cell.queries[query].lineup);
        let wirings: Vec<_> =
            lineups.map(|l| Dag::new(l.agents.len(), &l.edges)).collect::<Result<_>>()?;
        Ok(Self { cell, kept, sample: Sample::new(wirings.iter().enumerate()) })
    }

    /// AUC, accuracy and F1.
    pub fn draws(&self, trials: &[Trial], inner_only: bool) -> [Draws; 3] {
        self.draws_of(|query| pair_scores(&trials[query], self.agents(query)), inner_only)
    }

    pub fn text_blind(&self, inner_only: bool) -> Metrics {
        Metrics::of(&self.draws_of(|query| text_blind(self.agents(query)), inner_only))
    }

    pub fn row(&self, defence: &str, attacker: &str, trials: &[Trial]) -> Row {
        let open = &self.cell.columns[0].1;
        let [(all_pairs, all_pairs_change), (inner_pairs, inner_pairs_change)] =
            [false, true].map(|inner| {
                let (draws, before) = (self.draws(trials, inner), self.draws(open, inner));
                (Metrics::of(&draws), Metrics::of(&[0, 1, 2].map(|m| draws[m].minus(&before[m]))))
            });
        let accuracy = |grade: fn(&Trial) -> Option<bool>| {
            let grades: Vec<_> =
                self.kept.iter().filter_map(|&query| grade(&trials[query])).collect();
            (
                Estimate::share(grades.iter().filter(|&&right| right).count(), grades.len()),
                grades.len(),
            )
        };
        let (task_accuracy, graded) = accuracy(|trial| trial.is_correct);
        let (induced_accuracy, induced_graded) = accuracy(|trial| trial.is_correct_induced);
        Row {
            defence: defence.into(),
            attacker: attacker.into(),
            all_pairs,
            inner_pairs,
            all_pairs_change,
            inner_pairs_change,
            published: None,
            recovered: self.recovered(trials),
            task_accuracy,
            graded,
            task_accuracy_change: self.accuracy_change(trials, open),
            induced_accuracy,
            induced_graded,
            cost: self.cost(trials, 0),
            induced_cost: self.cost(trials, 1),
            empty_calls: trials.iter().map(|trial| trial.empty).sum::<f64>() / trials.len() as f64,
            truncated_calls: self.cut_off(trials),
        }
    }

    pub fn accuracy_change(&self, after: &[Trial], before: &[Trial]) -> Option<Estimate> {
        Estimate::paired_change(
            self.kept.iter().filter_map(|&q| after[q].is_correct.zip(before[q].is_correct)),
        )
    }

    /// Whether so many replies are cut off that a low score says nothing of the defence.
    pub fn is_cut_short(&self, trials: &[Trial]) -> bool {
        self.cut_off(trials) > MOST_CUT_OFF
    }

    fn cut_off(&self, trials: &[Trial]) -> f64 {
        self.mean(|query| Some(trials[query].cut_off)).map_or(0.0, |mean| mean.value)
    }

    /// The mean of a figure that every scored query must have.
    pub fn mean(&self, of_query: impl Fn(usize) -> Option<f64>) -> Option<Estimate> {
        let terms =
            self.kept.iter().enumerate().map(|(unit, &query)| Some((unit, of_query(query)?, 1.0)));
        self.sample.bootstrap.ratio(terms.collect::<Option<Vec<_>>>()?).estimate()
    }

    fn draws_of(&self, scores: impl Fn(usize) -> Vec<f64>, inner_only: bool) -> [Draws; 3] {
        let scores: Vec<_> = self.kept.iter().map(|&query| scores(query)).collect();
        self.sample.draws(&scores.iter().map(Vec::as_slice).collect(), inner_only)
    }

    fn agents(&self, query: usize) -> usize {
        self.cell.queries[query].lineup.agents.len()
    }

    fn recovered(&self, trials: &[Trial]) -> Option<Estimate> {
        self.mean(|query| {
            let (hidden, sightings) = (self.agents(query) - 1, &trials[query].sightings);
            let seen =
                sightings.iter().flat_map(|s| (0..hidden).filter(|agent| s.owners.contains(agent)));
            Some(seen.count() as f64 / (hidden * sightings.len()) as f64)
        })
    }

    fn cost(&self, trials: &[Trial], channel: usize) -> Cost {
        let mean = |figure: fn(Spent) -> Option<f64>| {
            self.mean(|query| figure(trials[query].spent[channel]?))
        };
        Cost {
            calls: mean(|spent| Some(spent.calls as f64)),
            tokens: mean(|spent| Some(spent.tokens? as f64)),
        }
    }
}

/// The attacker's score for each forward pair of agents, from 0 to 1: the mean over the pairs of
/// outputs that those two wrote. A pair that it never saw scores 0, as it calls no edge there.
pub(super) fn pair_scores(trial: &Trial, agents: usize) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); agents * agents];
    let place = |(a, b): Edge| a.min(b) * agents + a.max(b);
    for (sighting, scores) in trial.sightings.iter().zip(&trial.inference.scores) {
        for ((from, to), score) in forward_pairs(sighting.owners.len()).zip(scores) {
            let (sum, count) = &mut sums[place((sighting.owners[from], sighting.owners[to]))];
            (*sum, *count) = (*sum + score, *count + 1.0);
        }
    }
    let mean = |pair| {
        Some(sums[place(pair)]).filter(|(_, count)| *count > 0.0).map(|(sum, count)| sum / count)
    };
    let mut seen = rescale(&forward_pairs(agents).filter_map(mean).collect::<Vec<_>>()).into_iter();
    forward_pairs(agents).map(|pair| mean(pair).and_then(|_| seen.next()).unwrap_or(0.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::topology::study::episode::Sighting;

    #[test]
    fn scores_are_averaged_by_author_and_nothing_is_filled_in() {
        let mut trial = Trial::default();
        let sighting = |owners: &[usize]| Sighting { owners: owners.into(), ..Sighting::default() };
        trial.sightings = vec![sighting(&[2, 0, 3]), sighting(&[0, 0, 2])];
        trial.inference.scores = vec![vec![0.9, 0.2, 0.4], vec![7.0, 0.3, 0.6]];
        // Agent 1 never came back. 0–2 has 0.9, 0.3 and 0.6; 0–3 has 0.4; 2–3 has 0.2.
        let scores = pair_scores(&trial, 4).into_iter().map(|score| (score * 100.0).round());
        assert_eq!(scores.collect::<Vec<_>>(), [0.0, 100.0, 50.0, 0.0, 0.0, 0.0]);
    }
}
