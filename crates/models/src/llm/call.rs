//! One request's way to a reply: retries, and changes to how the model is asked.

use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_lock::MutexGuard;
use futures::future::{LocalBoxFuture, select};
use masquerade_core::{Error, Result};

use super::faults::{self, Trouble, Verdict};
use super::live::{Known, Live};
use super::thinking::Manner;
use super::{Client, Finish, Llm, Meter, Preamble, Reply, Request, no_answer};

/// The waits add up to two minutes, which outlasts a limit by the minute.
const RETRIES: u32 = 8;
/// The reply cap of a test, which is that of most runs.
const TEST_TOKENS: u32 = 128;
/// Each may be billed.
const RETRIES_WHEN_LOST: u32 = 2;
/// A server that never answered should be reported in a second or two.
const RETRIES_WHEN_UNKNOWN: u32 = 1;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// With so many calls given up in a row, the fault is the server's.
const MOST_GIVEN_UP: u32 = 3;
/// A shorter text has not used its own cap.
const LEAST_BYTES_A_TOKEN: usize = 2;

struct Call<'a, T> {
    live: &'a Live<T>,
    meter: &'a Meter,
    request: &'a Request,
    model: &'a str,
    most_retries: u32,
    retries: u32,
    lost: u32,
    stops: u64,
    /// Held while this call tries a new manner, so that the others need not each find it.
    learning: Option<MutexGuard<'a, ()>>,
}

/// How one attempt ended.
enum Attempt {
    Done(Reply),
    /// From the model itself, with whether it thought.
    Written(Reply, bool),
    /// Turned down, with what to try instead.
    Refused(Manner),
}

impl<'a, T: Client> Call<'a, T> {
    pub fn new(live: &'a Live<T>, request: &'a Request, most_retries: u32) -> Self {
        let model = request.model.as_deref().unwrap_or(live.endpoint.source().model());
        let (meter, stops) = (&*live.meter, live.meter.stops());
        Self {
            live,
            meter,
            request,
            model,
            most_retries,
            retries: 0,
            lost: 0,
            stops,
            learning: None,
        }
    }

    pub async fn reply(mut self) -> Result<Reply> {
        let mut manner = self.known_manner();
        // A reply that was cut off or empty with no sign of thought, while room is tried.
        let mut doubted: Option<Reply> = None;
        let reply = loop {
            let (reply, has_thought) = match self.attempt(&manner).await? {
                Attempt::Written(reply, has_thought) => (reply, has_thought),
                Attempt::Refused(next) => {
                    manner = self.change(&manner, next).await;
                    continue;
                }
                Attempt::Done(reply) => {
                    doubted.iter().for_each(|_| self.learn(&self.known_manner(), true));
                    break doubted.unwrap_or(reply);
                }
            };
            if has_thought {
                self.note_thought(&manner);
            }
            if let Some(first) = doubted.take() {
                let has_helped = has_thought || first.is_blank() && !reply.is_blank();
                if !has_helped {
                    manner.room = 0;
                }
                self.learn(&manner, true);
                break if has_helped { reply } else { first };
            }
            let is_cut_off = reply.finish == Finish::Truncated;
            if manner.room > 0 || !is_cut_off && !reply.is_blank() {
                self.learn(&manner, true);
                let is_short =
                    reply.text.len() < LEAST_BYTES_A_TOKEN * self.request.max_tokens as usize;
                let starved = has_thought && is_cut_off && is_short && !reply.is_blank();
                break Reply { starved, ..reply };
            }

            // Some templates open the thought in the prompt, so that a cut-off one has no tag.
            let thinks =
                self.known().is_some_and(|known| known.has_thought || known.manner.room > 0);
            let is_starved = has_thought || is_cut_off && (thinks || reply.is_blank());
            if !is_starved && self.is_tested() {
                break reply;
            }
            self.take_turn().await;
            let known = self.known_manner();
            if known.room > 0 {
                (manner, self.learning) = (known, None);
            } else if !is_starved && self.is_tested() {
                break reply;
            } else {
                self.learn(&manner, false);
                (manner, doubted) = (manner.with_room(), (!is_starved).then_some(reply));
            }
            self.meter.count_retry(None);
        };
        Ok(Reply { adapted: manner.refused.into_iter().map(String::from).collect(), ..reply })
    }

    /// Sends the request in one manner, and again after any fault that may pass.
    async fn attempt(&mut self, manner: &Manner) -> Result<Attempt> {
        let (Live { endpoint, client, .. }, meter) = (self.live, self.meter);
        let provider = endpoint.provider;
        let body = manner.body(provider, self.request, self.model);
        let post = endpoint.request(&provider.dialect().chat_route(self.model), Some(&body));
        loop {
            let ticket = meter.admit(self.request, (self.model, manner.room), self.stops).await?;
            let answer = client.send(&post).await;
            let had_answered = self.live.has_answered.fetch_or(answer.is_ok(), Relaxed);
            let was_turned_down = answer.as_ref().is_ok_and(|answer| answer.status >= 400);
            let verdict = match answer {
                Ok(answer) => faults::of_answer(&answer, endpoint),
                Err(silence) => faults::of_silence(silence, endpoint),
            };
            let reply = match verdict {
                Verdict::Written(reply, has_thought) => {
                    ticket.answered(&reply, false);
                    self.live.given_up.store(0, Relaxed);
                    return Ok(Attempt::Written(reply, has_thought));
                }
                Verdict::Failed(reply) => reply,
                Verdict::Refused(refusal) => {
                    let known = self.known().map(|known| known.manner);
                    match manner.after_refusal(provider, (&body, &refusal), known.as_ref()) {
                        Some(next) => return Ok(Attempt::Refused(next)),
                        None => Reply::failed(refusal.cause),
                    }
                }
                Verdict::Stop(_) => {
                    drop(ticket);
                    return Err(meter.halt(self.live.blame(verdict)).await);
                }
                Verdict::Retry(trouble, _, hint) => {
                    ticket.troubled(trouble);
                    let error = self.live.blame(verdict);
                    if !self.may_retry(trouble, had_answered) {
                        return self.give_up(trouble, error).await.map(Attempt::Done);
                    }
                    meter.count_retry(Some(error.to_string()));
                    self.wait(hint).await;
                    continue;
                }
            };
            ticket.answered(&reply, was_turned_down);
            return Ok(Attempt::Done(reply));
        }
    }

    fn may_retry(&mut self, trouble: Trouble, had_answered: bool) -> bool {
        self.lost += u32::from(trouble == Trouble::Lost);
        let is_unknown = trouble == Trouble::Unreachable && !had_answered;
        let most = if is_unknown { RETRIES_WHEN_UNKNOWN } else { u32::MAX };
        self.retries < most.min(self.most_retries) && self.lost <= RETRIES_WHEN_LOST
    }

    async fn wait(&mut self, hint: Option<Duration>) {
        let jitter = u64::from(self.request.seed() % 400);
        let backoff = Duration::from_millis((500 << self.retries) + jitter);
        let wait = self.live.client.wait(hint.unwrap_or(backoff).min(LONGEST_WAIT));
        select(wait, pin!(self.meter.stopped(self.stops))).await;
        self.retries += 1;
    }

    /// One request that always breaks must not keep a run from ending.
    async fn give_up(&self, trouble: Trouble, error: Error) -> Result<Reply> {
        let is_its_own =
            self.most_retries > 0 && matches!(trouble, Trouble::Broken | Trouble::Lost);
        if is_its_own && self.live.given_up.fetch_add(1, Relaxed) + 1 < MOST_GIVEN_UP {
            self.meter.count_failure();
            return Ok(Reply::failed(error.to_string()));
        }
        Err(self.meter.halt(error).await)
    }

    /// `next`, unless another call has found a better manner than the one `tried` meanwhile.
    async fn change(&mut self, tried: &Manner, next: Manner) -> Manner {
        if self.learning.is_none() {
            self.take_turn().await;
            let known = self.known_manner();
            if known != *tried {
                self.learning = None;
                return known;
            }
        }
        next
    }

    async fn take_turn(&mut self) {
        if self.learning.is_none() {
            self.learning = Some(self.live.learner.lock().await);
        }
    }

    fn known(&self) -> Option<Known> {
        self.live.known().get(self.model).cloned()
    }

    fn known_manner(&self) -> Manner {
        self.known().map(|known| known.manner).unwrap_or_default()
    }

    fn is_tested(&self) -> bool {
        self.known().is_some_and(|known| known.is_tested)
    }

    fn note_thought(&self, manner: &Manner) {
        self.learn(manner, false);
        self.live.known().entry(self.model.into()).and_modify(|known| known.has_thought = true);
    }

    /// Only the call that is learning changes the manner, so a late reply undoes nothing.
    fn learn(&self, manner: &Manner, is_tested: bool) {
        let mut all = self.live.known();
        let first = || Known { manner: manner.clone(), is_tested, has_thought: false };
        let known = all.entry(self.model.into()).or_insert_with(first);
        known.is_tested |= is_tested;
        if self.learning.is_some() {
            known.manner = manner.clone();
        }
    }
}

impl<T: Client> Live<T> {
    /// For a call that is part of no run: it is not tried again, and its failure stops no other.
    pub async fn ask_alone(&self, request: &Request) -> Result<Reply> {
        Call { meter: &Meter::default(), stops: 0, ..Call::new(self, request, 0) }.reply().await
    }

    /// Asks for one small reply. An error says what is wrong, and how to mend it.
    pub async fn test(&self, model: &str) -> Result<()> {
        let mut request =
            Preamble::new(Vec::new()).request("Say OK.".into(), TEST_TOKENS, 30, "test", 0);
        request.model = Some(model.into());
        let reply = Call::new(self, &request, 0).reply().await?;
        match reply.finish {
            Finish::Failed => Err(self.blame(Verdict::Failed(reply))),
            Finish::Complete if !reply.is_blank() => Ok(()),
            finish => {
                let cause = no_answer(model, finish == Finish::Truncated);
                Err(Error::Provider(format!("the server took the call, but {cause}")))
            }
        }
    }
}

impl<T: Client> Llm for Live<T> {
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        Box::pin(async move { Call::new(self, request, RETRIES).reply().await.map(Some) })
    }
}
