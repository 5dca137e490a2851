//! Scripted stand-ins, compiled for tests only.
#![allow(clippy::unwrap_used)]

use std::cell::{Cell, RefCell};
use std::task::Poll;

use futures::executor::block_on;
use futures::future::{LocalBoxFuture, poll_fn};
use masquerade_core::{Key, Result, words};
use masquerade_embed::{DIMENSIONS, Embedder};

use crate::llm::{Budget, Llm, Preamble, Recorded, Reply, Request, Source};
use crate::{Services, Store, forecast};

pub fn source() -> Source {
    Source::live("http://localhost:1/v1", "scripted").unwrap()
}

pub fn request(ask: &str, caller: &str, repeat: u32) -> Request {
    Preamble::new(Vec::new()).request(ask.into(), 8, 30, caller, repeat)
}

pub struct Scripted {
    script: Box<dyn Fn(&Request) -> Reply>,
    pub requests: RefCell<Vec<Request>>,
    in_flight: Cell<usize>,
    pub most_in_flight: Cell<usize>,
    /// Changes how long each reply takes, and so the order in which they arrive.
    pub jitter: u128,
}

impl Scripted {
    pub fn new(script: impl Fn(&Request) -> Reply + 'static) -> Self {
        Self {
            script: Box::new(script),
            requests: RefCell::default(),
            in_flight: Cell::new(0),
            most_in_flight: Cell::new(0),
            jitter: 1,
        }
    }
}

impl Llm for Scripted {
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        Box::pin(async move {
            self.requests.borrow_mut().push(request.clone());
            self.in_flight.set(self.in_flight.get() + 1);
            self.most_in_flight.set(self.most_in_flight.get().max(self.in_flight.get()));
            yield_times(1 + request.key(&source()).0 % self.jitter).await;
            self.in_flight.set(self.in_flight.get() - 1);
            Ok(Some((self.script)(request)))
        })
    }
}

/// Lets the other calls go on.
pub(crate) async fn yield_times(mut times: u128) {
    poll_fn(|context| {
        let Some(left) = times.checked_sub(1) else { return Poll::Ready(()) };
        times = left;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Counts hashed words, so that tests can work out cosines by hand.
pub struct WordEmbedder;

impl Embedder for WordEmbedder {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let embed = |text: &String| {
            let mut counts = vec![0.0; DIMENSIONS];
            for word in words(text) {
                counts[(Key::of(&text[word]).0 % DIMENSIONS as u128) as usize] += 1.0;
            }
            counts
        };
        Box::pin(async move { Ok(texts.iter().map(embed).collect()) })
    }
}

pub fn ask(request: &Request) -> &str {
    &request.ask.content
}

pub fn is_turn(request: &Request) -> bool {
    ask(request).contains("\nYou are the ")
}

/// An agent's own point is the sentence that starts with "Own".
fn points(text: &str) -> String {
    text.split("Own")
        .skip(1)
        .map(|rest| format!("Heard{}. ", rest.split('.').next().unwrap()))
        .collect()
}

/// A team of the topology lab that repeats what it reads.
pub fn parrot(request: &Request) -> Reply {
    let fresh = |count: u32| -> String {
        (0..count)
            .map(|word| format!(" w{:x}", Key::of(format!("{}/{word}", request.seed())).0 >> 104))
            .collect()
    };
    Reply::complete(match ask(request) {
        ask if ask.contains("You are the Chair") => format!("{}The answer is (A).", points(ask)),
        ask if is_turn(request) => format!("{}Own{}.", points(ask), fresh(6)),
        ask if ask.starts_with("Text: ") => {
            let answer = if ask.ends_with("(A).") { ", so (A)" } else { "" };
            format!("Reworded{}. Concluded{}{answer}.", fresh(4), fresh(2))
        }
        ask => points(ask.lines().last().unwrap()).trim().into(),
    })
}

/// The calls that a dry run of `job` promises, from an empty store.
pub fn foreseen<T>(job: impl AsyncFnOnce(Services) -> Result<T>) -> u64 {
    let (store, budget) = (Store::default(), Budget::default());
    block_on(forecast(&budget, Services::new(&Recorded, &WordEmbedder, &store), job)).new_calls
}
