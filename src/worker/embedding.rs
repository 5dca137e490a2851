//! The worker that runs all-MiniLM-L6-v2. It is started only when some text has no vector yet.

use futures::StreamExt;
use futures::channel::mpsc;
use masquerade_core::Result;
use masquerade_embed::MiniLm;
use masquerade_models::{Progress, Stage};

use crate::browser::{channel, model_cache};
use crate::protocol::Embedded;

type Load = fn(Vec<u8>, &[u8]) -> Result<MiniLm>;

/// Takes lists of texts from now on. `load` picks the kernel.
pub fn serve_embeddings(load: Load) {
    let (sender, mut jobs) = mpsc::unbounded::<Vec<String>>();
    channel::listen(move |texts| drop(sender.unbounded_send(texts)));
    wasm_bindgen_futures::spawn_local(async move {
        let mut model = None;
        while let Some(texts) = jobs.next().await {
            let vectors = embed(&mut model, load, &texts).await;
            channel::reply(&Embedded::Done { texts, vectors });
        }
    });
}

/// A failed load leaves `model` empty, so the next job tries again.
async fn embed(model: &mut Option<MiniLm>, load: Load, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let model = match model {
        Some(model) => model,
        None => model.insert(fetch(load).await?),
    };
    model.embed_all(texts)
}

async fn fetch(load: Load) -> Result<MiniLm> {
    let total = MiniLm::WEIGHTS.bytes;
    let progress = |done| {
        channel::reply(&Embedded::Downloading(Progress { stage: Stage::Downloading, done, total }))
    };
    let tokenizer = model_cache::load(&MiniLm::TOKENIZER, |_| {}).await?;
    load(model_cache::load(&MiniLm::WEIGHTS, progress).await?, &tokenizer)
}
