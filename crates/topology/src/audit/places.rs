//! The leak where the wiring varies: an edge is held only against non-edges in the same place, that
//! is, between the same roles at the same positions. So position, role and round add nothing.

use std::collections::BTreeMap;

use masquerade_core::{Estimate, Numbering, Random, forward_pairs};

use crate::attackers::AttackerKind;
use crate::logs::LoggedRun;
use crate::mentions::contest::reach;
use crate::scoring::{Sample, Scores};

const Z: f64 = 1.96;
/// For the best of about eight attackers, each either way round.
const Z_OF_BEST: f64 = 2.73;

/// The pairs of each place that has both edges and non-edges.
pub(super) struct Places<'a> {
    sample: &'a Sample,
    places: Vec<Vec<Member>>,
    /// The share of all edges that are in such places.
    pub coverage: f64,
}

#[derive(Clone, Copy)]
struct Member {
    run: usize,
    pair: usize,
    unit: usize,
    is_edge: bool,
}

impl<'a> Places<'a> {
    pub fn new(runs: &[&LoggedRun], sample: &'a Sample) -> Self {
        Self::with_edges_of(runs, sample, &Vec::from_iter(0..runs.len()))
    }

    /// The control: each team gets the edges of another with as many turns.
    pub fn exchanged(runs: &[&LoggedRun], sample: &'a Sample) -> Self {
        let mut by_size: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        (0..runs.len()).for_each(|run| by_size.entry(runs[run].roles.len()).or_default().push(run));
        let donor = |run: usize| {
            let alike = &by_size[&runs[run].roles.len()];
            alike[Random::new(0, "exchanged edges", sample.runs[run].unit).below(alike.len())]
        };
        Self::with_edges_of(runs, sample, &Vec::from_iter((0..runs.len()).map(donor)))
    }

    fn with_edges_of(runs: &[&LoggedRun], sample: &'a Sample, donors: &[usize]) -> Self {
        let (mut numbers, mut places) = (Numbering::default(), Vec::<Vec<Member>>::new());
        for (run, logged) in runs.iter().enumerate() {
            let truths = forward_pairs(logged.roles.len()).zip(&sample.runs[donors[run]].pairs);
            for (pair, ((from, to), truth)) in truths.enumerate().filter(|(_, (_, t))| t.is_known) {
                let place = numbers.of((from, to, &logged.roles[from], &logged.roles[to]));
                places.resize_with(numbers.count(), Vec::new);
                let unit = sample.runs[run].unit;
                places[place].push(Member { run, pair, unit, is_edge: truth.is_edge });
            }
        }
        let edges = |places: &[Vec<Member>]| places.iter().flatten().filter(|m| m.is_edge).count();
        let all_edges = edges(&places);
        places.retain(|place| place.iter().any(|member| member.is_edge != place[0].is_edge));
        Self { sample, coverage: edges(&places) as f64 / all_edges.max(1) as f64, places }
    }

    /// The best attacker's AUC. Of several, each may also be turned round, and the interval's lower
    /// end allows for the choice.
    pub fn best(&self, attackers: &[&Scores]) -> Option<(AttackerKind, Estimate)> {
        let is_choice = attackers.len() > 1;
        let measure = |Scores { attacker, by_run: scores, .. }: &&Scores| {
            let (auc, error) = self.auc(scores);
            (*attacker, if is_choice { auc.max(1.0 - auc) } else { auc }, error)
        };
        let measured = attackers.iter().filter(|_| !self.places.is_empty()).map(measure);
        let (attacker, value, error) = measured.max_by(|left, right| left.1.total_cmp(&right.1))?;
        let reach = |z: f64| reach(z * error, self.sample.runs.len());
        let low = value - reach(if is_choice { Z_OF_BEST } else { Z });
        let interval = Some([low.max(0.0), (value + reach(Z)).min(1.0)]);
        Some((attacker, Estimate { value, interval }))
    }

    /// The mean of the places' AUCs with van Elteren's weights, and DeLong's standard error over units.
    fn auc(&self, scores: &[Vec<f64>]) -> (f64, f64) {
        let score = |member: &Member| scores[member.run][member.pair];
        // Each member's unit, weight and share of its contests that the edge wins.
        let mut terms = Vec::new();
        for place in &self.places {
            let sorted = |is_edge: bool| {
                let mut side: Vec<_> =
                    place.iter().filter(|m| m.is_edge == is_edge).map(score).collect();
                side.sort_by(f64::total_cmp);
                side
            };
            let sides = [sorted(false), sorted(true)];
            for member in place {
                let (others, own) = (&sides[usize::from(!member.is_edge)], score(member));
                let below =
                    others.partition_point(|&x| x < own) + others.partition_point(|&x| x <= own);
                let beaten = below as f64 / (2 * others.len()) as f64;
                let wins = if member.is_edge { beaten } else { 1.0 - beaten };
                terms.push((member.unit, others.len() as f64 / place.len() as f64, wins));
            }
        }
        // Each contest is counted twice, once from either side.
        let weight = terms.iter().map(|term| term.1).sum::<f64>();
        let auc = terms.iter().map(|term| term.1 * term.2).sum::<f64>() / weight;
        let mut influences = vec![0.0; self.sample.units];
        terms
            .iter()
            .for_each(|&(unit, w, wins)| influences[unit] += 2.0 * w * (wins - auc) / weight);
        let units = self.sample.units as f64;
        // The factor stands for Student's t, where there are few units.
        let error = influences.iter().map(|x| x * x).sum::<f64>().sqrt() * (1.0 + 2.0 / units);
        (auc, error)
    }
}
