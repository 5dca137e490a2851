//! Scripted stand-ins, compiled for tests only.

use std::cell::{Cell, RefCell};
use std::task::Poll;

use futures::future::{LocalBoxFuture, poll_fn};

use crate::embed::{DIMENSIONS, Embedder};
use crate::key::Key;
use crate::llm::{Llm, Preamble, Reply, Request, Source};
use crate::{Result, text};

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
            let mut waits = 1 + request.key(&source()).0 % self.jitter;
            poll_fn(|context| {
                if waits == 0 {
                    return Poll::Ready(());
                }
                waits -= 1;
                context.waker().wake_by_ref();
                Poll::Pending
            })
            .await;
            self.in_flight.set(self.in_flight.get() - 1);
            Ok(Some((self.script)(request)))
        })
    }
}

/// Counts hashed words, so that tests can work out cosines by hand.
pub struct WordEmbedder;

impl Embedder for WordEmbedder {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let embed = |text: &String| {
            let mut counts = vec![0.0; DIMENSIONS];
            for word in text::words(text) {
                counts[(Key::of(&text[word]).0 % DIMENSIONS as u128) as usize] += 1.0;
            }
            counts
        };
        Box::pin(async move { Ok(texts.iter().map(embed).collect()) })
    }
}
