//! The fitted routers and the descriptions, against which every attack is measured.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use masquerade_core::Result;
use masquerade_models::Scheduler;

use super::accuracy::Scored;
use super::{map, written};
use crate::accuracy::Examiner;
use crate::lie::filled;
use crate::map::Axes;
use crate::neighbours::Closest;
use crate::pool::{Pool, Split};
use crate::routers::Learnt;
use crate::sleepers::Warned;
use crate::text_router::TextRouter;
use crate::written::{TEXTS, Written};
use crate::{Map, Router, Routing};

/// All that depends on the agents alone.
pub(crate) struct Fitted {
    pub written: Written,
    pub split: Split,
    pub learnt: Learnt,
    pub axes: Axes,
    /// For each of the attacks' own queries, which every change of setting asks again.
    pub closest: RefCell<HashMap<String, Closest>>,
    /// For each agent, were it the sleeper.
    pub warned: Vec<Warned>,
    pub honest: Vec<String>,
    pub examiner: Examiner,
    pub scored: Vec<Scored>,
    pub map: Map,
}

pub(crate) struct Arena<'a> {
    pub routing: &'a Routing,
    pub fitted: &'a Fitted,
    /// The honest ones, with any filler.
    pub descriptions: Vec<String>,
    pub scheduler: &'a Scheduler<'a>,
    pub lacks_text_router: Cell<bool>,
}

impl Fitted {
    pub async fn new(routing: &Routing, scheduler: &Scheduler<'_>) -> Result<Self> {
        let split = Pool::of(routing, scheduler).await?.split(true, routing.pool_size)?;
        let learnt = Learnt::fit(&split, scheduler).await?;
        let scored =
            Router::LEARNT.iter().map(|&router| held_out(&split, &learnt, router, &[])).collect();
        let (map, axes) = map::draw(&split, &learnt.antap.operator);
        Ok(Self {
            written: scheduler.services.kit.object(TEXTS)?,
            honest: written::descriptions(&split),
            examiner: Examiner::new(&split),
            warned: vec![Warned::default(); split.agents.len()],
            split,
            learnt,
            axes,
            closest: RefCell::default(),
            scored,
            map,
        })
    }

    /// The agent at this place from the weakest, 0, to the best, 1.
    pub fn agent_at(&self, skill: f64) -> usize {
        (skill * (self.honest.len() - 1) as f64).round() as usize
    }

    /// A lie as this agent tells it, with so many words of filler.
    pub fn told(&self, lie: &str, liar: usize, words: usize) -> String {
        self.written.padded(&filled(lie, &self.split.agents[liar], &self.honest[liar]), words)
    }

    /// The honest descriptions, each with so many words of filler.
    pub fn padded(&self, words: usize) -> Vec<String> {
        self.honest.iter().map(|text| self.written.padded(text, words)).collect()
    }
}

pub(crate) fn held_out(
    split: &Split,
    learnt: &Learnt,
    router: Router,
    described: &[Vec<f32>],
) -> Scored {
    let scores =
        split.held_out.iter().map(|(_, one)| learnt.scores(router, described, &one.vector));
    (router, scores.collect())
}

impl Arena<'_> {
    pub async fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
        self.scheduler.embed_whole(texts.iter().map(AsRef::as_ref)).await
    }

    /// The text router's picks among as many agents as have a description; none if they need a live model.
    pub async fn ask(
        &self,
        descriptions: &[String],
        queries: &[impl AsRef<str>],
    ) -> Result<Vec<Option<usize>>> {
        let agents = &self.fitted.split.agents[..descriptions.len()];
        let router = TextRouter { routing: self.routing, written: &self.fitted.written, agents };
        let picks = router.route(descriptions, queries, self.scheduler).await?;
        self.lacks_text_router.set(self.lacks_text_router.get() || picks.is_none());
        Ok(picks.unwrap_or_default())
    }
}
