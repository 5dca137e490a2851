//! A provider, as a source of replies.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use masquerade_core::{Error, Result};

use super::faults::{self, Refusal, Verdict};
use super::thinking::Manner;
use super::{Client, Endpoint, Meter, Model, Reply};

const MOST_PAGES: usize = 100;

/// What a model has shown so far.
#[derive(Clone)]
pub(super) struct Known {
    pub manner: Manner,
    /// Whether it has finished a reply, or been tried with room to think.
    pub is_tested: bool,
    pub has_thought: bool,
}

pub struct Live<T> {
    pub(super) endpoint: Endpoint,
    pub(super) client: T,
    pub(super) meter: Arc<Meter>,
    pub(super) has_answered: AtomicBool,
    pub(super) given_up: AtomicU32,
    /// One call at a time tries a new way to ask.
    pub(super) learner: async_lock::Mutex<()>,
    /// By model.
    known: Mutex<BTreeMap<String, Known>>,
}

impl<T: Client> Live<T> {
    pub fn new(endpoint: Endpoint, client: T) -> Self {
        Self {
            endpoint,
            client,
            meter: Arc::default(),
            has_answered: false.into(),
            given_up: 0.into(),
            learner: async_lock::Mutex::default(),
            known: Mutex::default(),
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

    pub(super) fn blame(&self, verdict: Verdict) -> Error {
        let cause = match verdict {
            Verdict::Stop(cause) | Verdict::Retry(_, cause, _) => cause,
            Verdict::Written(Reply { text: cause, .. }, _)
            | Verdict::Failed(Reply { text: cause, .. })
            | Verdict::Refused(Refusal { cause, .. }) => {
                format!("turned the request down ({cause})")
            }
        };
        Error::Provider(format!("the server at {} {cause}", self.endpoint.source().base_url()))
    }

    pub(super) fn known(&self) -> MutexGuard<'_, BTreeMap<String, Known>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
