//! The engine's embedder, which hands texts to the embedding worker.

use std::cell::RefCell;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use masquerade_engine::embed::Embedder;
use masquerade_engine::{Error, Progress, Result};

use crate::browser::channel::Channel;
use crate::protocol::Embedded;

type Vectors = Result<Vec<Vec<f32>>>;

#[derive(Default)]
pub struct RemoteEmbedder(Rc<RefCell<Shared>>);

#[derive(Default)]
struct Shared {
    channel: Option<Channel>,
    awaited: Vec<(Vec<String>, oneshot::Sender<Vectors>)>,
    on_download: Option<Box<dyn Fn(Progress)>>,
}

impl RemoteEmbedder {
    pub fn report_download_to(&self, report: impl Fn(Progress) + 'static) {
        self.0.borrow_mut().on_download = Some(Box::new(report));
    }

    fn ask(&self, texts: &[String]) -> Result<oneshot::Receiver<Vectors>> {
        let mut shared = self.0.borrow_mut();
        let channel = shared.channel.take().map_or_else(|| self.start(), Ok)?;
        shared.channel.insert(channel).send(&texts);
        let (sender, receiver) = oneshot::channel();
        shared.awaited.push((texts.to_vec(), sender));
        Ok(receiver)
    }

    fn start(&self) -> Result<Channel> {
        let shared = self.0.clone();
        Channel::open("embed_worker", move |message| shared.borrow_mut().receive(message))
            .map_err(Error::Embedding)
    }
}

impl Shared {
    fn receive(&mut self, message: std::result::Result<Embedded, String>) {
        let (awaited, vectors): (Vec<_>, _) = match message {
            Ok(Embedded::Downloading(progress)) => {
                return self.on_download.iter().for_each(|report| report(progress));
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
            self.ask(texts)?.await.map_err(|_| Error::Embedding("it was interrupted".into()))?
        })
    }
}
