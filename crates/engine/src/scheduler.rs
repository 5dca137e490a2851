//! The one way to a model: cached, deduplicated, with a bounded number of calls in flight.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use async_lock::{OnceCell, Semaphore};
use serde::{Deserialize, Serialize};

use crate::embed::{Embedder, Vector, Vectors};
use crate::formats::{reply_line, vector_line};
use crate::key::Key;
use crate::llm::{Finish, Llm, Reply, Request, Source};
use crate::{Error, Result, Store, text};

/// Small enough for progress and cancelling to stay prompt.
const SENTENCES_PER_STEP: usize = 8;

/// What a run needs from its host. Cancel a run by dropping its future: the store keeps what
/// had arrived.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Services<'a> {
    pub llm: &'a dyn Llm,
    pub embedder: &'a dyn Embedder,
    pub store: &'a Store,
    /// An error from the observer stops the run.
    pub observer: &'a dyn Fn(Event) -> Result<()>,
    pub concurrency: usize,
}

impl<'a> Services<'a> {
    pub fn new(llm: &'a dyn Llm, embedder: &'a dyn Embedder, store: &'a Store) -> Self {
        Self { llm, embedder, store, observer: &|_| Ok(()), concurrency: 8 }
    }
}

#[non_exhaustive]
pub enum Event {
    /// Sent only for new work, never for cached work.
    Progress(Progress),
    /// A new reply or vector, as a line to append to a run file.
    Saved(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: Stage,
    pub done: u64,
    pub total: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stage {
    Calling,
    Downloading,
    Embedding,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Calling => "Asking the model",
            Self::Downloading => "Downloading the embedding model",
            Self::Embedding => "Embedding sentences",
        }
    }
}

pub(crate) struct Scheduler<'a> {
    services: Services<'a>,
    slots: Semaphore,
    asked: RefCell<HashMap<Key, Rc<OnceCell<Rc<Reply>>>>>,
    answered: Cell<u64>,
    planned: u64,
    used: Store,
}

impl<'a> Scheduler<'a> {
    pub fn new(services: Services<'a>, planned_calls: usize) -> Self {
        Self {
            services,
            slots: Semaphore::new(services.concurrency.max(1)),
            asked: RefCell::default(),
            answered: Cell::new(0),
            planned: planned_calls as u64,
            used: Store::default(),
        }
    }

    /// `describe` says what the request is for, should there be no reply to it.
    pub async fn call(
        &self,
        source: &Source,
        request: Request,
        describe: impl Fn() -> String,
    ) -> Result<Rc<Reply>> {
        let key = request.key(source);
        let shared = self.asked.borrow_mut().entry(key).or_default().clone();
        let reply = shared.get_or_try_init(|| self.fetch(key, &request, &describe)).await?;
        self.used.replies.borrow_mut().insert(key, reply.clone());
        self.answered.set(self.answered.get() + 1);
        Ok(reply.clone())
    }

    async fn fetch(
        &self,
        key: Key,
        request: &Request,
        describe: &dyn Fn() -> String,
    ) -> Result<Rc<Reply>> {
        let saved = self.services.store.replies.borrow().get(&key).cloned();
        if let Some(reply) = saved.clone().filter(|reply| reply.finish != Finish::Failed) {
            return Ok(reply);
        }

        // A saved failure is tried again live, and replayed as a failure otherwise.
        let _slot = self.slots.acquire().await;
        let Some(reply) = self.services.llm.complete(request).await? else {
            return saved.ok_or_else(|| Error::NotRecorded(describe()));
        };
        let reply = Rc::new(reply);
        self.services.store.replies.borrow_mut().insert(key, reply.clone());
        (self.services.observer)(Event::Saved(reply_line(key, &reply)))?;
        self.report(Stage::Calling, self.answered.get() + 1, self.planned)?;
        Ok(reply)
    }

    /// Vectors for every sentence of `texts`, embedding only those not yet in the store.
    pub async fn embed<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Result<Vectors<'t>> {
        let keys: BTreeMap<&str, Key> =
            texts.into_iter().flat_map(text::sentences).map(|s| (s, Key::of(s))).collect();
        let stored = &self.services.store.vectors;
        let missing: Vec<_> =
            keys.iter().filter(|(_, key)| !stored.borrow().contains_key(key)).collect();

        for (step, chunk) in missing.chunks(SENTENCES_PER_STEP).enumerate() {
            let sentences: Vec<String> = chunk.iter().map(|(text, _)| text.to_string()).collect();
            let embeddings = self.services.embedder.embed(&sentences).await?;
            if embeddings.len() != chunk.len() {
                return Err(Error::Embedding("it returned the wrong number of vectors".into()));
            }
            for ((_, key), embedding) in chunk.iter().zip(embeddings) {
                let vector = Vector::quantise(&embedding)?;
                (self.services.observer)(Event::Saved(vector_line(**key, &vector)))?;
                stored.borrow_mut().insert(**key, Rc::new(vector));
            }
            let done = step * SENTENCES_PER_STEP + chunk.len();
            self.report(Stage::Embedding, done as u64, missing.len() as u64)?;
        }

        let (stored, mut used) = (stored.borrow(), self.used.vectors.borrow_mut());
        used.extend(keys.values().map(|key| (*key, stored[key].clone())));
        Ok(Vectors::new(keys.iter().map(|(text, key)| (*text, stored[key].clone())).collect()))
    }

    /// The part of the store that this run drew on.
    pub fn into_used(self) -> Store {
        self.used
    }

    fn report(&self, stage: Stage, done: u64, total: u64) -> Result<()> {
        (self.services.observer)(Event::Progress(Progress { stage, done, total }))
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use futures::future::try_join_all;

    use super::*;
    use crate::llm::Recorded;
    use crate::testing::{Scripted, WordEmbedder, source};

    fn request(caller: &str, repeat: u32) -> Request {
        crate::testing::request("Hi", caller, repeat)
    }

    fn ask(llm: &dyn Llm, store: &Store, requests: Vec<Request>) -> Result<Vec<Rc<Reply>>> {
        let mut services = Services::new(llm, &WordEmbedder, store);
        services.concurrency = 3;
        let (scheduler, source) = (Scheduler::new(services, 0), source());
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
