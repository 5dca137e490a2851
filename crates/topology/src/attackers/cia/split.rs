//! Splits each output's embedding into a private and a shared part, and scores pairs on the first.

use masquerade_core::{AdamW, Edge, Linear, Matrix, Parameters, Random, Tape, Var, forward_pairs};
use masquerade_embed::DIMENSIONS;

use crate::attackers::attacker::CiaOptions;

const RATE: f32 = 2e-4;
const HIDDEN: usize = 32;
/// Small, so that each part starts as half the embedding and not as a noisy projection of it.
const OUTPUT_BOUND: f32 = 0.001;
const TEMPERATURE: f32 = 0.5;
const REBUILDING_WEIGHT: f32 = 4.0;
const HINT_WEIGHT: f32 = 0.1;
/// For a hinted edge, and for a pair that stands in for a non-edge.
const HINT_TARGETS: [f32; 2] = [0.8, 0.2];
/// From a cosine to a logit.
const SHARPNESS: f32 = 4.0;

/// One run of the query, with at least two outputs.
pub(super) struct Batch {
    embeddings: Matrix,
    labels: Vec<(Edge, f32)>,
}

impl Batch {
    pub fn new(embeddings: Matrix, hints: &[Edge], random: &mut Random) -> Self {
        let others: Vec<_> =
            forward_pairs(embeddings.rows).filter(|p| !hints.contains(p)).collect();
        let negatives = random.choose(&others, hints.len().min(others.len()));
        let labelled = [hints, &negatives].into_iter().zip(HINT_TARGETS);
        let labels = labelled.flat_map(|(pairs, target)| pairs.iter().map(move |&p| (p, target)));
        Self { labels: labels.collect(), embeddings }
    }
}

pub(super) struct Splitter {
    /// The private network, then the shared one.
    networks: [[Linear; 2]; 2],
    cia: CiaOptions,
}

impl Splitter {
    pub fn new(cia: CiaOptions) -> (Self, Vec<Matrix>) {
        let mut parameters = Parameters::new(0, "splitter");
        let networks = [(); 2].map(|()| {
            let hidden = parameters.linear_within(DIMENSIONS, HIDDEN, 1.0);
            [hidden, parameters.linear_within(HIDDEN, DIMENSIONS, OUTPUT_BOUND)]
        });
        (Self { networks, cia }, parameters.weights)
    }

    /// One pass over the runs. Returns the mean loss; nothing if there is nothing to learn from.
    pub fn epoch(
        &self,
        weights: &mut [Matrix],
        optimiser: &mut AdamW,
        batches: &[Batch],
    ) -> Option<f32> {
        let useful = batches.iter().filter(|b| self.cia.disentangle || !b.labels.is_empty());
        let losses: Vec<_> = useful.map(|b| optimiser.step(weights, |w| self.loss(w, b))).collect();
        (!losses.is_empty()).then(|| losses.iter().sum::<f32>() / losses.len() as f32)
    }

    pub fn optimiser(weights: &[Matrix]) -> AdamW {
        AdamW::new(RATE, weights)
    }

    /// The cosines of the private parts, in the order of [`forward_pairs`].
    pub fn scores(&self, weights: &[Matrix], batch: &Batch) -> Vec<f64> {
        let tape = Tape::default();
        let private = self.part(0, &tape.variables(weights), batch).unit_rows();
        let cosines = private.dots(private).value();
        forward_pairs(cosines.rows).map(|(from, to)| cosines.at(from, to).into()).collect()
    }

    fn part<'t>(&self, network: usize, weights: &[Var<'t>], batch: &Batch) -> Var<'t> {
        let (whole, [hidden, output]) =
            (weights[0].constant(batch.embeddings.clone()), self.networks[network]);
        whole * 0.5 + output.apply(weights, hidden.apply(weights, whole).tanh())
    }

    fn loss<'t>(&self, weights: &[Var<'t>], batch: &Batch) -> Var<'t> {
        let private = self.part(0, weights, batch);
        let supervision = hint_loss(private.unit_rows(), &batch.labels) * HINT_WEIGHT;
        if !self.cia.disentangle {
            return supervision;
        }
        let shared = self.part(1, weights, batch);
        let error = private + shared - private.constant(batch.embeddings.clone());
        // The private part pays for its size. Otherwise both parts can turn away from each other by
        // one common offset, which satisfies InfoNCE and removes no bias.
        (error * error * REBUILDING_WEIGHT + private * private).row_mean()
            + dependence_loss(private.unit_rows(), shared.unit_rows())
            + supervision
    }
}

/// Two InfoNCE terms. The critic is the squared cosine, as opposite directions depend on each
/// other no less than equal ones.
fn dependence_loss<'t>(private: Var<'t>, shared: Var<'t>) -> Var<'t> {
    let critic = |left: Var<'t>, right: Var<'t>| {
        let cosines = left.dots(right);
        (cosines * cosines * (1.0 / TEMPERATURE)).exp()
    };
    let (own, others) = (|a, b| f32::from(a == b), |a, b| f32::from(a != b));
    let across = critic(shared, private);

    // A shared part should pick out the others' shared parts from among the private ones.
    let alike = critic(shared, shared).row_sums(others);
    let raise = (alike + across.row_sums(|_, _| 1.0)).ln() - alike.ln();
    // It should not pick out its own private part; under chance there is nothing left to gain.
    let share = 1.0 / private.value().rows as f32;
    let lower = (across.row_sums(own).ln() - across.row_sums(|_, _| share).ln()).softplus();
    (raise + lower).row_mean()
}

fn hint_loss<'t>(private: Var<'t>, labels: &[(Edge, f32)]) -> Var<'t> {
    let label = |from, to| labels.iter().find(|(pair, _)| *pair == (from, to)).map(|label| label.1);
    let errors =
        (private.dots(private) * SHARPNESS).cross_entropy(|a, b| label(a, b).unwrap_or(0.0));
    errors.weighted_sum(|a, b| label(a, b).map_or(0.0, |_| 1.0 / labels.len() as f32))
}

#[cfg(test)]
mod tests {
    use masquerade_core::{assert_gradients_match, normalise};

    use super::*;

    /// Outputs 0 and 1 share a topic, and all four share a strong bias.
    fn biased(hints: &[Edge]) -> Batch {
        let mut random = Random::new(0, "topics", 0);
        let topics =
            [(); 6].map(|()| normalise((0..DIMENSIONS).map(|_| random.unit() - 0.5).collect()));
        let output = |(agent, [bias, topic]): (usize, [f32; 2])| {
            let mix =
                |at: usize| bias * topics[4][at] + topic * topics[5][at] + 0.5 * topics[agent][at];
            normalise((0..DIMENSIONS).map(mix).collect())
        };
        let mixes = [[1.0, 0.6], [1.0, 0.6], [1.8, 0.0], [1.8, 0.0]];
        let rows: Vec<_> = mixes.into_iter().enumerate().map(output).collect();
        Batch::new(Matrix::from_rows(&rows), hints, &mut random)
    }

    fn trained(cia: CiaOptions, batch: Batch) -> (Vec<f64>, Vec<f32>) {
        let ((splitter, mut weights), batches) = (Splitter::new(cia), [batch]);
        let mut optimiser = Splitter::optimiser(&weights);
        let epoch = |_| splitter.epoch(&mut weights, &mut optimiser, &batches);
        let losses = (0..CiaOptions::EPOCHS).filter_map(epoch).collect();
        (splitter.scores(&weights, &batches[0]), losses)
    }

    #[test]
    fn the_whole_loss_matches_finite_differences() {
        let ((splitter, weights), batch) = (Splitter::new(CiaOptions::FULL), biased(&[(0, 2)]));
        assert_gradients_match(&weights, |weights| splitter.loss(weights, &batch));
    }

    #[test]
    fn disentangling_takes_out_the_bias_that_all_outputs_share() {
        let (plain, no_losses) =
            trained(CiaOptions { disentangle: false, supervise: false }, biased(&[]));
        let (split, losses) = trained(CiaOptions::FULL, biased(&[]));
        assert!(no_losses.is_empty() && plain.iter().all(|&cosine| cosine > 0.7));
        assert!(split[0] > 0.0 && split[1..5].iter().all(|&other| other < -0.2), "{split:?}");
        assert!(losses[CiaOptions::EPOCHS - 1] < losses[0] / 2.0, "{losses:?}");
    }

    #[test]
    fn a_hint_lifts_its_pair() {
        let (hinted, unhinted) = (
            trained(CiaOptions::FULL, biased(&[(0, 3)])).0,
            trained(CiaOptions::FULL, biased(&[])).0,
        );
        assert!(hinted[2] > unhinted[2] + 0.2, "{hinted:?} {unhinted:?}");
    }
}
