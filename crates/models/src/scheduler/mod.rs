//! The one way to a model: cached, deduplicated, with a bounded number of calls in flight.

mod embedding;
mod probation;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_lock::{Mutex, OnceCell, Semaphore};
use futures::channel::mpsc::UnboundedSender;
use masquerade_core::{Error, Key, Result};

use self::probation::Probation;
use crate::ledger::STAND_IN;
use crate::llm::{Finish, Reply, Request, Source};
use crate::{Event, Ledger, Progress, Services, Stage, Store, reply_line};

const STEPS_PER_PAUSE: usize = 32;

pub struct Scheduler<'a> {
    pub services: Services<'a>,
    slots: Semaphore,
    /// Local tools run one at a time, so that a time limit means the same for each program.
    tools: Mutex<()>,
    asked: RefCell<HashMap<Key, Rc<OnceCell<Rc<Reply>>>>>,
    /// The part of the store that this run drew on.
    pub used: Store,
    probation: Probation,
    /// Where new replies go, to be embedded early.
    arrivals: RefCell<Option<UnboundedSender<String>>>,
    /// Why the model stopped. The error may take a while to end the run, and no call must go out meanwhile.
    stop: RefCell<Option<Error>>,
}

impl<'a> Scheduler<'a> {
    pub fn new(services: Services<'a>) -> Self {
        Self {
            services,
            slots: Semaphore::new(services.concurrency.max(1)),
            tools: Mutex::default(),
            asked: RefCell::default(),
            used: Store::default(),
            probation: Probation::default(),
            arrivals: RefCell::default(),
            stop: RefCell::default(),
        }
    }

    /// `describe` says what the request is for, should there be no reply to it. A blank reply comes
    /// back as a failure, so that it is in no figure.
    pub async fn call(
        &self,
        source: &Source,
        request: Request,
        describe: impl Fn() -> String,
    ) -> Result<Rc<Reply>> {
        let reply = self.call_verbatim(source, request, describe, &|_| false).await?;
        Ok(reply.blank_as_failure().map_or(reply, Rc::new))
    }

    /// For a caller that can tell whether a cut-off reply `holds_answer`, and scores no blank one.
    pub async fn call_verbatim(
        &self,
        source: &Source,
        mut request: Request,
        describe: impl Fn() -> String,
        holds_answer: &dyn Fn(&Reply) -> bool,
    ) -> Result<Rc<Reply>> {
        let key = request.key(source);
        request.model = Some(source.model.clone());
        let shared = self.asked.borrow_mut().entry(key).or_default().clone();
        let is_answer = |reply: &Reply| match reply.finish {
            Finish::Complete => !reply.is_blank(),
            Finish::Truncated => holds_answer(reply),
            Finish::Failed => false,
        };
        let fetch = || self.fetch((key, &source.model), &request, &describe, &is_answer);
        let reply = shared.get_or_try_init(fetch).await?;
        self.used.replies.borrow_mut().insert(key, reply.clone());
        Ok(reply.clone())
    }

    async fn fetch(
        &self,
        (key, model): (Key, &str),
        request: &Request,
        describe: &dyn Fn() -> String,
        is_answer: &dyn Fn(&Reply) -> bool,
    ) -> Result<Rc<Reply>> {
        let saved = self.services.store.replies.borrow().get(&key).cloned();
        if let Some(reply) = saved.clone().filter(|reply| reply.is_final()) {
            if let Some(ledger) = self.services.ledger {
                ledger.reused.borrow_mut().insert(key);
            }
            if is_answer(&reply) {
                self.probation.pass(model);
            }
            return Ok(reply);
        }

        // A saved failure is tried again live, and replayed as a failure otherwise.
        let _slot = self.slots.acquire().await;
        let trial = self.probation.admit(model).await;
        if trial.is_none() {
            self.require_answers()?;
        }
        self.stop.borrow().clone().map_or(Ok(()), Err)?;
        let answer = self.services.llm.complete(request).await;
        let Some(reply) = answer.inspect_err(|error| _ = self.stop.replace(Some(error.clone())))?
        else {
            return saved.ok_or_else(|| Error::NotRecorded(describe()));
        };
        let reply = Rc::new(reply);
        self.save(key, &reply)?;
        if is_answer(&reply) {
            self.probation.pass(model);
        } else if reply.finish != Finish::Failed {
            self.probation.note_unanswered(model, key, &reply);
        }
        self.embed_soon(&reply);

        Ok(reply)
    }

    /// Fails if a model was asked, and none of its replies had an answer.
    pub fn require_answers(&self) -> Result<()> {
        let Some(failure) = self.probation.failure() else { return Ok(()) };
        if self.stop.replace(Some(failure.error.clone())).is_none() {
            // Saved as blank, they are asked for again once the cause is mended.
            let blank = Rc::new(Reply::written(String::new(), true));
            failure.cut_off.into_iter().try_for_each(|key| self.save(key, &blank))?;
        }
        Err(failure.error)
    }

    /// What a local `tool` makes of `input`, stored like a reply so that a run file replays without
    /// the tool. `work` gives nothing if the host lacks it.
    pub async fn remember(
        &self,
        tool: &str,
        input: &str,
        work: impl AsyncFnOnce() -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        let _turn = self.tools.lock().await;
        let key = Key::of(format!("{tool}/{input}"));
        let mut saved = self.services.store.replies.borrow().get(&key).cloned();
        if saved.is_none() {
            saved = work().await?.map(|result| Rc::new(Reply::complete(result)));
            saved.iter().try_for_each(|result| self.save(key, result))?;
            self.pause().await;
        }
        self.used.replies.borrow_mut().extend(saved.clone().map(|result| (key, result)));
        Ok(saved.map(|result| result.text.clone()))
    }

    fn save(&self, key: Key, reply: &Rc<Reply>) -> Result<()> {
        self.services.store.replies.borrow_mut().insert(key, reply.clone());
        (self.services.observer)(Event::Saved(reply_line(key, reply)))
    }

    pub fn is_rehearsal(&self) -> bool {
        self.services.ledger.is_some_and(|ledger| ledger.is_rehearsal)
    }

    /// Where the next calls hang on such a reply, a forecast takes the dearer way.
    pub fn is_stand_in(&self, text: &str) -> bool {
        self.is_rehearsal() && text.contains(STAND_IN)
    }

    /// Where to note each task's figures, if anyone wants them.
    pub fn marking(&self) -> Option<&'a Ledger> {
        self.services.ledger.filter(|ledger| !ledger.is_rehearsal)
    }

    pub async fn pause(&self) {
        (self.services.pause)().await;
    }

    /// Pauses if so many steps are enough to have kept the host waiting.
    pub async fn pause_after(&self, steps: usize) {
        if steps > 2 * STEPS_PER_PAUSE {
            self.pause().await;
        }
    }

    /// Reports progress and pauses, but only now and then.
    pub async fn step(&self, stage: Stage, done: usize, total: usize) -> Result<()> {
        if done % STEPS_PER_PAUSE == STEPS_PER_PAUSE - 1 {
            self.report(stage, done as u64, total as u64)?;
            self.pause().await;
        }
        Ok(())
    }

    pub fn report_loss(&self, epoch: usize, loss: f32) -> Result<()> {
        (self.services.observer)(Event::Loss { epoch, loss })
    }

    pub fn report(&self, stage: Stage, done: u64, total: u64) -> Result<()> {
        (self.services.observer)(Event::Progress(Progress { stage, done, total }))
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use futures::future::try_join_all;

    use super::*;
    use crate::llm::{Llm, Recorded};
    use crate::testing::{Scripted, WordEmbedder, source};

    fn request(caller: &str, repeat: u32) -> Request {
        crate::testing::request("Hi", caller, repeat)
    }

    fn ask(llm: &dyn Llm, store: &Store, requests: Vec<Request>) -> Result<Vec<Rc<Reply>>> {
        let mut services = Services::new(llm, &WordEmbedder, store);
        services.concurrency = 3;
        let (scheduler, source) = (Scheduler::new(services), source());
        let calls =
            requests.into_iter().map(|r| scheduler.call(&source, r, || "a greeting".into()));
        block_on(try_join_all(calls))
    }

    #[test]
    fn merges_equal_requests_but_not_repeats_or_other_callers() {
        let llm = Scripted::new(|_| Reply::complete("Hello"));
        let requests = vec![request("a", 1), request("a", 1), request("a", 2), request("b", 1)];
        ask(&llm, &Store::default(), requests).unwrap();
        assert_eq!(llm.requests.borrow().len(), 3);
    }

    #[test]
    fn keeps_exactly_the_allowed_number_of_calls_in_flight() {
        let llm = Scripted::new(|_| Reply::complete("Hello"));
        ask(&llm, &Store::default(), (0..10).map(|repeat| request("a", repeat)).collect()).unwrap();
        assert_eq!(llm.most_in_flight.get(), 3);
    }

    #[test]
    fn a_recording_names_what_it_lacks() {
        let error = ask(&Recorded, &Store::default(), vec![request("a", 0)]).unwrap_err();
        assert_eq!(error, Error::NotRecorded("a greeting".into()));
    }

    #[test]
    fn a_saved_failure_replays_and_is_asked_again_live() {
        let store = Store::default();
        let finish = |llm: &dyn Llm| ask(llm, &store, vec![request("a", 0)]).unwrap()[0].finish;
        assert_eq!(finish(&Scripted::new(|_| Reply::failed("gone"))), Finish::Failed);
        assert_eq!(finish(&Recorded), Finish::Failed);
        assert_eq!(finish(&Scripted::new(|_| Reply::complete("Hello"))), Finish::Complete);
    }
}
