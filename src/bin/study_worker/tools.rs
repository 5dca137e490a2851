//! The study's two local tools: Python, by way of the page, and distilgpt2.

use std::cell::{Cell, RefCell};

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use masquerade_app::browser::{channel, model_cache};
use masquerade_app::protocol::lab::{Message, Update};
use masquerade_app::protocol::study::Answer;
use masquerade_core::{Error, Result};
use masquerade_embed::{Gpt2, LanguageModel};
use masquerade_models::{Progress, Python, Stage};
use masquerade_topology::study::Study;

type Ran = std::result::Result<Option<String>, String>;

#[derive(Default)]
pub struct PagePython {
    ticket: Cell<u32>,
    awaited: Cell<Option<oneshot::Sender<Ran>>>,
}

impl PagePython {
    /// An older ticket's result belongs to cancelled work.
    pub fn receive(&self, ticket: u32, result: Ran) {
        if ticket == self.ticket.get()
            && let Some(sender) = self.awaited.take()
        {
            let _ = sender.send(result);
        }
    }
}

impl Python for PagePython {
    fn run<'a>(&'a self, program: &'a str) -> LocalBoxFuture<'a, Result<Option<String>>> {
        let (sender, receiver) = oneshot::channel();
        self.awaited.set(Some(sender));
        self.ticket.update(|ticket| ticket + 1);
        let answer = Answer::Python { ticket: self.ticket.get(), program: program.into() };
        let update = Ok(Update::Answered(answer));
        channel::reply(&Message::<Study> { work: None, is_last: true, update });
        Box::pin(async {
            let ran = receiver.await.unwrap_or(Err("it was interrupted".into()));
            ran.map_err(|cause| Error::Input(format!("the Python sandbox cannot start: {cause}")))
        })
    }
}

/// It lasts for one study, as it takes a third of a gigabyte.
pub struct LazyGpt2<'a> {
    model: RefCell<Option<Gpt2>>,
    report: &'a dyn Fn(Progress),
}

impl<'a> LazyGpt2<'a> {
    pub fn new(report: &'a dyn Fn(Progress)) -> Self {
        Self { model: RefCell::default(), report }
    }
}

impl LanguageModel for LazyGpt2<'_> {
    fn perplexity<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<f64>> {
        Box::pin(async move {
            let model = match self.model.take() {
                Some(model) => model,
                None => {
                    let stage = Stage::DownloadingLanguageModel;
                    let progress = |done, total| (self.report)(Progress { stage, done, total });
                    Gpt2::load(async |file| {
                        model_cache::load(file, |done| progress(done, file.bytes)).await
                    })
                    .await?
                }
            };
            self.model.borrow_mut().insert(model).perplexity(text)
        })
    }
}
