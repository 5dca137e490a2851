//! The tests that need no embedding: does a reader name, cite or quote a writer more than its
//! controls do? They are made for each edge, each team, all runs together, and the worst runs.

mod outliers;
mod stock;
mod tallies;

pub(super) use tallies::Signs;

use masquerade_core::Result;
use masquerade_models::{Scheduler, Stage};

use self::tallies::Tallies;
use crate::logs::LoggedRun;
use crate::mentions::batch::{self, Batch};
use crate::mentions::contest::{Contest, Score};
use crate::mentions::{Channel, with_detectors};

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
