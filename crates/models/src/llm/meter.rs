//! The gate that every live call passes: caps, pausing, and fewer calls at once under rate limits.

use std::sync::{Mutex, MutexGuard, PoisonError};

use event_listener::Event;
use masquerade_core::{Error, Result, bad_input};

use super::budget::{counted, dollars};
use super::faults::Trouble;
use super::thinking::ROOM;
use super::{Budget, Finish, Reply, Request, Spend};

/// Shared by a [`Live`](super::Live) and the host that watches it.
#[derive(Default)]
pub struct Meter {
    budget: Budget,
    state: Mutex<State>,
    changed: Event,
}

#[derive(Default)]
struct State {
    spend: Spend,
    /// The worst case of the calls in flight.
    held_tokens: u64,
    held_dollars: f64,
    /// The most by which a reply has passed its cap, as some servers think outside it.
    overrun: u64,
    is_paused: bool,
    /// Calls that wait to stop the run.
    halting: usize,
    /// How often it has stopped, and the last cause.
    stops: u64,
    stop: Option<Error>,
    /// Halved at a rate limit, and one wider for each round of replies.
    width: Option<f64>,
    cuts: u64,
}

/// Leave for one attempt. Dropped unsettled, it costs nothing.
pub(super) struct Ticket<'a> {
    meter: &'a Meter,
    model: &'a str,
    worst: [u64; 2],
    /// What is set aside for it.
    held: [u64; 2],
    cuts: u64,
}

impl Meter {
    pub fn new(budget: Budget) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn spend(&self) -> Spend {
        self.state().spend.clone()
    }

    /// Waits until more than so many calls have been tried again, and gives the spend then.
    pub async fn retried(&self, retries: u64) -> Spend {
        self.until(|state| (state.spend.retries > retries).then(|| state.spend.clone())).await
    }

    /// Calls in flight still arrive.
    pub fn set_paused(&self, is_paused: bool) {
        self.state().is_paused = is_paused;
        self.changed.notify(usize::MAX);
    }

    /// Waits until the call fits the caps even at its worst, and fails if it never will.
    pub(super) async fn admit<'a>(
        &'a self,
        request: &Request,
        (model, room): (&'a str, u32),
        stops_before: u64,
    ) -> Result<Ticket<'a>> {
        let worst = [request.most_prompt_tokens(), (request.max_tokens + room).into()];
        if self.budget.dollars.is_some() && self.budget.cost(model, worst).is_none() {
            return Err(self.halt(bad_input!("a cap on money needs a price for {model}")).await);
        }
        let cost = |tokens| self.budget.cost(model, tokens).unwrap_or(0.0);
        self.until(|state| {
            let in_flight = state.spend.in_flight;
            let is_full = state.width.is_some_and(|width| in_flight >= width as usize);
            // Any model may think outside its cap. Until one has, a call that goes alone needs no
            // allowance for that, so that a small cap can be used.
            let held = [worst[0], worst[1] + state.overrun.max(ROOM.into())];
            let needed = if in_flight == 0 && state.overrun == 0 { worst } else { held };
            match self.cap_reached(state, needed[0] + needed[1], cost(needed)) {
                _ if state.stops != stops_before => state.stop.clone().map(Err),
                _ if state.is_paused || state.halting > 0 || is_full => None,
                Some(_) if in_flight > 0 => None,
                Some(cap) => Some(Err(self.stop(state, Error::Capped(cap)))),
                None => {
                    state.spend.in_flight += 1;
                    state.held_tokens += held[0] + held[1];
                    state.held_dollars += cost(held);
                    Some(Ok(Ticket { meter: self, model, worst, held, cuts: state.cuts }))
                }
            }
        })
        .await
    }

    /// Gives the error back once the calls in flight have arrived, as those are paid for.
    pub(super) async fn halt(&self, error: Error) -> Error {
        struct Halting<'a>(&'a Meter);
        impl Drop for Halting<'_> {
            fn drop(&mut self) {
                self.0.state().halting -= 1;
                self.0.changed.notify(usize::MAX);
            }
        }
        self.state().halting += 1;
        let _halting = Halting(self);
        self.until(|state| (state.spend.in_flight == 0).then(|| self.stop(state, error.clone())))
            .await
    }

    /// A call notes this as it begins, and ends if it changes.
    pub(super) fn stops(&self) -> u64 {
        self.state().stops
    }

    pub(super) async fn stopped(&self, stops_before: u64) {
        self.until(|state| (state.stops != stops_before).then_some(())).await;
    }

    fn stop(&self, state: &mut State, error: Error) -> Error {
        (state.stops, state.stop) = (state.stops + 1, Some(error.clone()));
        self.changed.notify(usize::MAX);
        error
    }

    /// For a call that is given up on.
    pub(super) fn count_failure(&self) {
        self.state().spend.failed += 1;
    }

    pub(super) fn count_retry(&self, trouble: Option<String>) {
        let spend = &mut self.state().spend;
        (spend.retries, spend.trouble) = (spend.retries + 1, trouble);
        self.changed.notify(usize::MAX);
    }

    fn cap_reached(&self, state: &State, tokens: u64, cost: f64) -> Option<String> {
        let (spend, budget) = (&state.spend, &self.budget);
        let money = spend.dollars.unwrap_or(0.0) + state.held_dollars + cost;
        let calls = budget.calls.filter(|&cap| spend.calls + spend.in_flight as u64 >= cap);
        let tokens = budget.tokens.filter(|&cap| spend.tokens + state.held_tokens + tokens > cap);
        (calls.map(|cap| counted(cap, "call")))
            .or(tokens.map(|cap| counted(cap, "token")))
            .or(budget.dollars.filter(|&cap| money > cap).map(dollars))
    }

    async fn until<T>(&self, mut check: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.listen();
            if let Some(found) = check(&mut self.state()) {
                return found;
            }
            changed.await;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket<'_> {
    /// A request that was turned down before any work has no count, and no cost.
    pub fn answered(self, reply: &Reply, was_turned_down: bool) {
        let free = was_turned_down.then_some([0, 0]);
        let mut state = self.charge(reply.tokens.map(|tokens| tokens.map(u64::from)).or(free));
        state.width = state.width.map(|width| width + 1.0 / width);
        state.spend.trouble = None;
        match reply.finish {
            Finish::Failed if reply.filtered => state.spend.filtered += 1,
            Finish::Failed => state.spend.failed += 1,
            Finish::Truncated => state.spend.truncated += 1,
            Finish::Complete => state.spend.empty += u64::from(reply.is_blank()),
        }
    }

    pub(crate) fn troubled(self, trouble: Trouble) {
        let mut state =
            if trouble == Trouble::Lost { self.charge(None) } else { self.meter.state() };
        // The calls that were sent before the last cut say nothing of the width since.
        if trouble == Trouble::Crowded && self.cuts == state.cuts {
            let width = state.width.unwrap_or(f64::INFINITY).min(state.spend.in_flight as f64);
            (state.width, state.cuts) = (Some((width / 2.0).max(1.0)), state.cuts + 1);
        }
    }

    fn charge(&self, tokens: Option<[u64; 2]>) -> MutexGuard<'_, State> {
        let (mut state, used) = (self.meter.state(), tokens.unwrap_or(self.worst));
        state.overrun = state.overrun.max(used[1].saturating_sub(self.worst[1]));
        let spend = &mut state.spend;
        spend.calls += 1;
        spend.uncounted += u64::from(tokens.is_none());
        spend.tokens += used[0] + used[1];
        if let Some(cost) = self.meter.budget.cost(self.model, used) {
            *spend.dollars.get_or_insert(0.0) += cost;
        }
        state
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut state = self.meter.state();
        state.spend.in_flight -= 1;
        state.held_tokens -= self.held[0] + self.held[1];
        state.held_dollars -= self.meter.budget.cost(self.model, self.held).unwrap_or(0.0);
        self.meter.changed.notify(usize::MAX);
    }
}
