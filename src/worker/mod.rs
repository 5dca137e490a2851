//! What the workers share.

mod ahead;
mod embedder;
mod embedding;
mod host;
mod journal;
mod live;
mod stores;
mod tasks;

use std::cell::Cell;

pub use ahead::SETTLING;
pub use embedder::RemoteEmbedder;
pub use embedding::serve_embeddings;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use gloo_timers::future::TimeoutFuture;
pub use host::{Host, serve};
use js_sys::Date;
pub use live::{LiveJob, take_orders};
use masquerade_core::Result;
use masquerade_models::{Llm, Recorded, Services, Source, Store};
pub use stores::{Stores, site_recordings};
pub use tasks::serve_with_tasks;

use crate::protocol::Terms;

/// In milliseconds, between looks at the page's messages.
const LONGEST_STRETCH: f64 = 40.0;

thread_local!(static PAUSED_AT: Cell<f64> = const { Cell::new(0.0) });

/// Runs one job at a time: a new one cancels the last.
#[derive(Default)]
pub struct Latest(Cell<Option<AbortHandle>>);

impl Latest {
    pub fn start(&self, job: impl Future<Output = ()> + 'static) {
        let (job, handle) = abortable(async {
            // A dragged slider queues many jobs. This pause lets the newest cancel the others.
            pause().await;
            PAUSED_AT.set(Date::now());
            job.await;
        });
        if let Some(earlier) = self.0.replace(Some(handle)) {
            earlier.abort();
        }
        wasm_bindgen_futures::spawn_local(async { job.await.unwrap_or_default() });
    }
}

/// Lets the worker take its messages, such as Cancel.
pub fn pause() -> LocalBoxFuture<'static, ()> {
    Box::pin(TimeoutFuture::new(0))
}

/// The same, once the worker has been busy for a while. Browsers hold back a run of timers by 4 ms
/// each, which would be most of a quick change.
fn pause_if_due() -> LocalBoxFuture<'static, ()> {
    pause_after(LONGEST_STRETCH)
}

fn pause_after(stretch: f64) -> LocalBoxFuture<'static, ()> {
    Box::pin(async move {
        if since_pause() >= stretch {
            pause().await;
            PAUSED_AT.set(Date::now());
        }
    })
}

/// In milliseconds. The clock may be set back.
fn since_pause() -> f64 {
    (Date::now() - PAUSED_AT.get()).abs()
}

/// With no model, and with pauses for messages.
pub fn services<'a>(embedder: &'a RemoteEmbedder, store: &'a Store) -> Services<'a> {
    Services { pause: &pause_if_due, ..Services::new(&Recorded, embedder, store) }
}

/// For a few calls that are no part of a run. Without `live`, it makes none.
pub fn llm(source: &Source, live: Option<Terms>) -> Result<Box<dyn Llm>> {
    Ok(match live {
        Some(terms) => Box::new(live::connect(source, &terms)?.0),
        None => Box::new(Recorded),
    })
}
