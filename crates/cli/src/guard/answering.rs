//! One request's way to a cleared answer, within the limits on time and on requests in flight.

use std::pin::pin;
use std::time::Duration;

use futures::future::{Either, select};
use masquerade_guard::{Chat, Failure, Restater, Typed};
use masquerade_models::{Live, Request, Secret};
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, oneshot};

use super::{Caller, Keys, Upstream};

pub enum Answering {
    Typed(Typed),
    Text(Box<(Restater, Live<Caller>)>),
}

pub struct Guard {
    pub answering: Answering,
    pub upstream: Upstream,
    pub keys: Keys,
    /// For all of one request's calls together.
    pub timeout: Duration,
    pub most_request_bytes: usize,
    pub slots: Semaphore,
}

impl Guard {
    /// It works on a thread of its own, so that a reply which is slow to read holds up no other.
    pub async fn answer(&'static self, chat: Chat, key: Option<Secret>) -> Result<String, Failure> {
        let slot = self.slots.try_acquire().map_err(|_| Failure::Busy)?;
        let (mut sender, receiver) = oneshot::channel();
        tokio::task::spawn_blocking(move || {
            let answer = Handle::current().block_on(async {
                // The calls end once the time is up, or the client has gone.
                match select(pin!(self.cleared(&chat, key.as_ref())), pin!(sender.closed())).await {
                    Either::Left((answer, _)) => Some(answer),
                    Either::Right(_) => None,
                }
            });
            drop(slot);
            answer.map(|answer| sender.send(answer))
        });
        let late = |_| format!("no reply came within {} s (--timeout)", self.timeout.as_secs());
        let answer = tokio::time::timeout(self.timeout, receiver).await;
        answer.map_err(late).map_err(Failure::Withheld)?.map_err(|_| Failure::withheld("a bug"))?
    }

    async fn cleared(&self, chat: &Chat, key: Option<&Secret>) -> Result<String, Failure> {
        let upstream = async |chat: &Chat| self.upstream.ask(chat, key).await;
        match &self.answering {
            Answering::Typed(typed) => typed.value_in(&upstream(chat).await?),
            Answering::Text(text) => {
                let (restater, model) = &**text;
                let model = async |request: &Request| model.ask_alone(request).await;
                restater.answer(chat, upstream, model).await
            }
        }
    }
}
