//! Detectors of names, ids and quotes. They need no embedding.

pub(crate) mod batch;
pub(crate) mod contest;
mod ids;
mod names;
mod quotes;
mod rivals;
pub(crate) mod words;

use masquerade_core::forward_pairs;

use self::batch::{Batch, Distinct};
use self::contest::Detector;
use crate::logs::LoggedRun;

/// How a text shows an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Quote,
    Name,
    Handoff,
    Id,
}

impl Channel {
    pub const ALL: &[Self] = &[Self::Quote, Self::Name, Self::Handoff, Self::Id];
    pub const NAMES: &[Self] = &[Self::Name, Self::Handoff];
}

/// Each run's score for each forward pair, summed over `channels`. No true edge has a part in it.
pub(crate) fn scores(runs: &[&LoggedRun], channels: &[Channel]) -> Vec<Vec<f64>> {
    let zeros = |run: &&LoggedRun| forward_pairs(run.outputs.len()).map(|_| 0.0).collect();
    let mut scores: Vec<Vec<f64>> = runs.iter().map(zeros).collect();
    for members in batch::split(runs, (0..runs.len()).map(|index| Distinct { index, copies: 1 })) {
        let batch = Batch::new(runs, &members);
        with_detectors(&batch, channels, |_, detector| {
            for (at, run) in batch.runs.iter().enumerate() {
                for (sum, pair) in
                    scores[run.source.index].iter_mut().zip(forward_pairs(run.turns.len()))
                {
                    *sum += f64::from(detector.score(at, pair).value);
                }
            }
        });
    }
    scores
}

pub(crate) fn with_detectors(
    batch: &Batch,
    channels: &[Channel],
    mut work: impl FnMut(Channel, &dyn Detector),
) {
    let mentions = std::cell::LazyCell::new(|| names::Mentions::new(batch));
    for &channel in channels {
        match channel {
            Channel::Quote => work(channel, &quotes::Quotes::new(batch)),
            Channel::Id => work(channel, &ids::Ids::new(batch)),
            Channel::Name | Channel::Handoff => {
                let looks_ahead = channel == Channel::Handoff;
                work(channel, &names::Names { mentions: &mentions, looks_ahead });
            }
        }
    }
}
