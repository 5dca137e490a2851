//! The engine's embedder, which shares texts among a pool of embedding workers.

use std::cell::RefCell;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::{LocalBoxFuture, try_join_all};
use js_sys::Reflect;
use masquerade_core::{Error, Result};
use masquerade_embed::Embedder;
use masquerade_models::Progress;

use crate::browser::channel::Channel;
use crate::protocol::Embedded;

/// Each holds its own copy of the model, so plain workers do, with no special headers from the host.
const MOST_WORKERS: usize = 4;
/// Fewer texts are done before another worker has loaded the model.
const WORTH_A_POOL: usize = 200;

type Vectors = Result<Vec<Vec<f32>>>;
type Reporter = Rc<RefCell<Option<Box<dyn Fn(Progress)>>>>;

#[derive(Default)]
pub struct RemoteEmbedder {
    pool: [Rc<RefCell<Member>>; MOST_WORKERS],
    on_download: Reporter,
}

#[derive(Default)]
struct Member {
    channel: Option<Channel>,
    awaited: Vec<(Vec<String>, oneshot::Sender<Vectors>)>,
}

impl RemoteEmbedder {
    pub fn report_download_to(&self, report: impl Fn(Progress) + 'static) {
        self.on_download.replace(Some(Box::new(report)));
    }

    async fn ask(&self, member: usize, texts: &[String]) -> Vectors {
        let (sender, receiver) = oneshot::channel();
        {
            let mut shared = self.pool[member].borrow_mut();
            let channel = shared.channel.take().map_or_else(|| self.start(member), Ok)?;
            shared.channel.insert(channel).send(&texts);
            shared.awaited.push((texts.to_vec(), sender));
        }
        receiver.await.map_err(|_| Error::Embedding("it was interrupted".into()))?
    }

    fn start(&self, member: usize) -> Result<Channel> {
        let (shared, on_download) = (self.pool[member].clone(), self.on_download.clone());
        let receive = move |message| shared.borrow_mut().receive(message, &on_download);
        Channel::open("embed_worker", receive).map_err(Error::Embedding)
    }
}

impl Member {
    fn receive(&mut self, message: std::result::Result<Embedded, String>, on_download: &Reporter) {
        let (awaited, vectors): (Vec<_>, _) = match message {
            Ok(Embedded::Downloading(progress)) => {
                return on_download.borrow().iter().for_each(|report| report(progress));
            }
            Ok(Embedded::Done { texts, vectors }) => {
                (self.awaited.extract_if(.., |(asked, _)| *asked == texts).collect(), vectors)
            }
            Err(cause) => {
                self.channel = None;
                (std::mem::take(&mut self.awaited), Err(Error::Embedding(cause)))
            }
        };
        // A cancelled run no longer listens.
        for (_, sender) in awaited {
            let _ = sender.send(vectors.clone());
        }
    }
}

impl Embedder for RemoteEmbedder {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Vectors> {
        Box::pin(async move {
            let workers = pool_size();
            if texts.len() < WORTH_A_POOL || workers == 1 {
                return self.ask(0, texts).await;
            }
            // The first downloads the model alone, and the others then find it in the cache.
            self.ask(0, &[]).await?;
            let shares = texts.chunks(texts.len().div_ceil(workers)).enumerate();
            Ok(try_join_all(shares.map(|(member, share)| self.ask(member, share))).await?.concat())
        })
    }
}

fn pool_size() -> usize {
    let global = |name: &str| Reflect::get(&js_sys::global(), &name.into()).unwrap_or_default();
    let cores = Reflect::get(&global("navigator"), &"hardwareConcurrency".into());
    let cores = cores.unwrap_or_default().as_f64().unwrap_or(1.0) as usize;
    // With no cache, each worker would download the model again.
    if global("caches").is_undefined() { 1 } else { cores.clamp(1, MOST_WORKERS) }
}
