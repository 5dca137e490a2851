//! Results that are one move of a control away, worked out while the worker is idle.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use masquerade_core::{Error, Result};
use masquerade_embed::Embedder;
use masquerade_experiment::Finished;
use masquerade_models::{Recorded, Services};

use super::Stores;
use crate::protocol::lab::Served;

/// In milliseconds, for the page to draw a result with the processor to itself.
pub const SETTLING: u32 = 100;
/// And until the user is done with one control. Each move of it outdates the results for the others.
const RESTING: u32 = 500;
/// In milliseconds. The user's next move waits for the end of a stretch.
const LONGEST_STRETCH: f64 = 8.0;

pub(super) struct Ahead<T: Served>(RefCell<Vec<Move<T>>>);

/// An experiment less its view, and its result once that is worked out.
type Move<T> = (T, Option<Rc<Finished<T>>>);

impl<T: Served> Ahead<T> {
    pub fn new() -> Self {
        Self(RefCell::default())
    }

    /// The result of an experiment that differs from this one in its view at most.
    pub fn find(&self, experiment: &T) -> Option<Rc<Finished<T>>> {
        let wanted = experiment.without_view();
        self.0.borrow().iter().find(|(filed, _)| *filed == wanted)?.1.clone()
    }

    pub fn clear(&self) {
        self.0.take();
    }

    /// It asks no model, and downloads nothing that `last` did not.
    pub async fn fill(&self, last: Rc<Finished<T>>, stores: &Stores) -> Result<()> {
        let now = &last.experiment;
        let Some(hash) = now.source().recording() else { return Ok(()) };
        TimeoutFuture::new(SETTLING).await;
        let nearby = now.nearby(&*stores.recordings.manifest(Some(&hash)).await?);
        let (same_control, others) = self.refile(nearby);
        if same_control.is_empty() && others.is_empty() {
            return Ok(());
        }
        let (store, kit) = stores.choose(now).await?;
        let pause = || super::pause_after(LONGEST_STRETCH);
        let services = Services::new(&Recorded, &NoEmbedder, store);
        let services = Services { kit: &kit, pause: &pause, ..services };
        self.work_out(same_control, last.clone(), services).await;
        TimeoutFuture::new(RESTING).await;
        self.work_out(others, last.clone(), services).await;
        Ok(())
    }

    /// Keeps only what is `nearby`, and parts that by whether it was so before the last move too.
    fn refile(&self, nearby: Vec<T>) -> (Vec<T>, Vec<T>) {
        let moves = nearby.iter().map(|one| (one.without_view(), self.find(one))).collect();
        let before = self.0.replace(moves);
        nearby.into_iter().partition(|one| {
            let wanted = one.without_view();
            before.is_empty() || before.iter().any(|(filed, _)| *filed == wanted)
        })
    }

    async fn work_out(&self, moves: Vec<T>, mut earlier: Rc<Finished<T>>, services: Services<'_>) {
        for experiment in moves.iter().filter(|one| self.find(one).is_none()) {
            // If the user does make that move, its run has the cause of any failure.
            let Ok(done) = experiment.run_after(Some(&earlier), services).await else { continue };
            let wanted = experiment.without_view();
            earlier = Rc::new(done);
            if let Some(place) = self.0.borrow_mut().iter_mut().find(|one| one.0 == wanted) {
                place.1 = Some(earlier.clone());
            }
            (services.pause)().await;
        }
    }
}

struct NoEmbedder;

impl Embedder for NoEmbedder {
    fn embed<'a>(&'a self, _: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async { Err(Error::Embedding("nobody has asked for these texts yet".into())) })
    }
}
