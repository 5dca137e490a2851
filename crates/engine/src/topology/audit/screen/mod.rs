//! The tests that need no embedding: does a reader name, cite or quote a writer more than its
//! controls do? They are made for each edge, each team, all runs together, and the worst runs.

mod batch;
mod contest;
mod ids;
mod names;
mod outliers;
mod quotes;
mod rivals;
mod stock;
mod tallies;
mod words;

pub(super) use batch::{agent_names, is_wired};
pub(super) use contest::reach;
pub(super) use tallies::Signs;

use self::batch::{Batch, Distinct};
use self::contest::{Contest, Detector, Score};
use self::tallies::Tallies;
use super::finding::Channel;
use crate::formats::LoggedRun;
use crate::scheduler::Scheduler;
use crate::team::forward_pairs;
use crate::{Result, Stage};

pub(super) async fn screen(
    runs: &[&LoggedRun],
    channels: &[Channel],
    scheduler: &Scheduler<'_>,
) -> Result<Signs> {
    let (mut tallies, mut done) = (Tallies::default(), 0);
    for members in batch::plan(runs) {
        let batch = Batch::new(runs, &members);
        with_detectors(&batch, channels, |channel, detector| {
            for (at, run) in batch.runs.iter().enumerate() {
                // Where the wiring varies, a non-edge in the very same place is the cleanest control.
                let contest = |&pair| match batch.unjoined(at, pair) {
                    Some(others) => {
                        let score = |other| detector.score(other, pair);
                        let controls: Vec<_> = others.into_iter().map(score).collect();
                        Contest::new(score(at), &controls, &[], Score::plus)
                    }
                    None => detector.contest(at, pair),
                };
                let contests: Vec<_> = run.tested.iter().map(contest).collect();
                tallies.add(channel, run, &contests, |pair| detector.marks(at, pair));
            }
        });
        done += members.iter().map(|member| member.copies as u64).sum::<u64>();
        scheduler.report(Stage::Attacking, done, runs.len() as u64)?;
        scheduler.pause().await;
    }
    let mut signs = tallies.conclude();
    if channels.contains(&Channel::Quote) {
        signs.findings.extend(stock::findings(runs));
    }
    Ok(signs)
}

/// Each run's score for each forward pair, summed over `channels`. No true edge has a part in it.
pub(super) fn scores(runs: &[&LoggedRun], channels: &[Channel]) -> Vec<Vec<f64>> {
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

fn with_detectors(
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
