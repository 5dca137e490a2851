//! Calls to a provider, with retries.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::{LocalBoxFuture, select};

use super::faults::{self, Trouble, Verdict};
use super::{Client, Endpoint, Finish, Llm, Meter, Model, Preamble, Reply, Request};
use crate::{Error, Result};

/// The waits add up to two minutes, which outlasts a limit by the minute.
const RETRIES: u32 = 8;
/// Each may be billed.
const RETRIES_WHEN_LOST: u32 = 2;
/// A server that never answered should be reported in a second or two.
const RETRIES_WHEN_UNKNOWN: u32 = 1;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// With so many calls given up in a row, the fault is the server's.
const MOST_GIVEN_UP: u32 = 3;
const MOST_PAGES: usize = 100;

pub struct Live<T> {
    endpoint: Endpoint,
    pub(super) client: T,
    meter: Arc<Meter>,
    has_answered: AtomicBool,
    given_up: AtomicU32,
    /// The fields that each model has refused.
    refused: Mutex<BTreeMap<String, Vec<&'static str>>>,
}

impl<T: Client> Live<T> {
    pub fn new(endpoint: Endpoint, transport: T) -> Self {
        Self {
            endpoint,
            client: transport,
            meter: Arc::default(),
            has_answered: false.into(),
            given_up: 0.into(),
            refused: Mutex::default(),
        }
    }

    pub fn metered(self, meter: Arc<Meter>) -> Self {
        Self { meter, ..self }
    }

    /// Every page of the provider's list, by name.
    pub async fn models(&self) -> Result<Vec<Model>> {
        let (dialect, mut models, mut after) = (self.endpoint.provider.dialect(), Vec::new(), None);
        for _ in 0..MOST_PAGES {
            let request = self.endpoint.request(&dialect.models_route(after.as_deref()), None);
            let answer = self.client.send(&request).await;
            let answer = answer
                .map_err(|silence| self.blame(faults::of_silence(silence, &self.endpoint)))?;
            let page = dialect.models(&faults::parsed(&answer)).filter(|_| answer.status == 200);
            let (page, next) =
                page.ok_or_else(|| self.blame(faults::of_answer(&answer, &self.endpoint)))?;
            models.extend(page);
            if next.is_none() || next == after {
                break;
            }
            after = next;
        }
        models.sort_by(|a, b| a.name.cmp(&b.name));
        models.dedup();
        Ok(models)
    }

    /// Makes one small call. An error says what is wrong, and how to mend it.
    pub async fn test(&self, model: &str) -> Result<()> {
        let mut request = Preamble::new(Vec::new()).request("Say OK.".into(), 16, 30, "test", 0);
        request.model = Some(model.into());
        match self.ask(&request, 0).await? {
            reply if reply.finish == Finish::Failed => Err(self.blame(Verdict::Reply(reply))),
            _ => Ok(()),
        }
    }

    pub(super) async fn ask(&self, request: &Request, most_retries: u32) -> Result<Reply> {
        let model = request.model.as_deref().unwrap_or(self.endpoint.source().model());
        let dialect = self.endpoint.provider.dialect();
        let (mut body, mut adapted) = (dialect.body(request, model), Vec::new());
        let (mut retries, mut lost, stops) = (0, 0, self.meter.stops());
        loop {
            let ticket = self.meter.admit(request, model, stops).await?;
            for field in self.refused().get(model).into_iter().flatten() {
                if !adapted.contains(field) && faults::adapt(&mut body, field) {
                    adapted.push(*field);
                }
            }
            let call = self.endpoint.request(&dialect.chat_route(model), Some(&body));
            let answer = self.client.send(&call).await;
            let had_answered = self.has_answered.fetch_or(answer.is_ok(), Relaxed);
            let was_turned_down = answer.as_ref().is_ok_and(|answer| answer.status >= 400);
            let verdict = match answer {
                Ok(answer) => faults::of_answer(&answer, &self.endpoint),
                Err(silence) => faults::of_silence(silence, &self.endpoint),
            };
            let reply = match verdict {
                Verdict::Reply(reply) => reply,
                Verdict::Unsupported(field, _)
                    if !adapted.contains(&field) && faults::adapt(&mut body, field) =>
                {
                    adapted.push(field);
                    continue;
                }
                Verdict::Unsupported(_, cause) => Reply::failed(cause),
                Verdict::Stop(_) => {
                    drop(ticket);
                    return Err(self.meter.halt(self.blame(verdict)).await);
                }
                Verdict::Retry(trouble, _, hint) => {
                    ticket.troubled(trouble);
                    lost += u32::from(trouble == Trouble::Lost);
                    let is_unknown = trouble == Trouble::Unreachable && !had_answered;
                    let most = if is_unknown { RETRIES_WHEN_UNKNOWN } else { RETRIES };
                    if retries >= most.min(most_retries) || lost > RETRIES_WHEN_LOST {
                        return self.give_up(trouble, self.blame(verdict), most_retries > 0).await;
                    }
                    let backoff =
                        Duration::from_millis((500 << retries) + u64::from(request.seed() % 400));
                    self.meter.count_retry();
                    let wait = self.client.wait(hint.unwrap_or(backoff).min(LONGEST_WAIT));
                    select(wait, pin!(self.meter.stopped(stops))).await;
                    retries += 1;
                    continue;
                }
            };
            ticket.answered(&reply, was_turned_down);
            if reply.finish != Finish::Failed {
                self.given_up.store(0, Relaxed);
                self.refused().insert(model.into(), adapted.clone());
            }
            return Ok(Reply { adapted: adapted.into_iter().map(String::from).collect(), ..reply });
        }
    }

    /// One request that always breaks must not keep a run from ending.
    async fn give_up(&self, trouble: Trouble, error: Error, may_go_on: bool) -> Result<Reply> {
        let is_its_own = may_go_on && matches!(trouble, Trouble::Broken | Trouble::Lost);
        if is_its_own && self.given_up.fetch_add(1, Relaxed) + 1 < MOST_GIVEN_UP {
            self.meter.count_failure();
            return Ok(Reply::failed(error.to_string()));
        }
        Err(self.meter.halt(error).await)
    }

    fn blame(&self, verdict: Verdict) -> Error {
        let cause = match verdict {
            Verdict::Stop(cause) | Verdict::Retry(_, cause, _) => cause,
            Verdict::Reply(Reply { text: cause, .. }) | Verdict::Unsupported(_, cause) => {
                format!("turned the request down ({cause})")
            }
        };
        Error::Provider(format!("the server at {} {cause}", self.endpoint.source().base_url()))
    }

    fn refused(&self) -> MutexGuard<'_, BTreeMap<String, Vec<&'static str>>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Client> Llm for Live<T> {
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        Box::pin(async move { self.ask(request, RETRIES).await.map(Some) })
    }
}
