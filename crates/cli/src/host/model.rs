//! The local models: each downloaded once into a cache, and loaded on first use.

use std::cell::OnceCell;
use std::env;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use futures::future::LocalBoxFuture;
use masquerade_core::Error;
use masquerade_embed::{Embedder, Gpt2, LanguageModel, MiniLm, ModelFile};

use super::{files, http};

#[derive(Default)]
pub struct CachedModel(OnceCell<masquerade_core::Result<MiniLm>>);

impl Embedder for CachedModel {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
    ) -> LocalBoxFuture<'a, masquerade_core::Result<Vec<Vec<f32>>>> {
        Box::pin(async move {
            let model = self.0.get_or_init(load).as_ref().map_err(Clone::clone)?;
            model.embed_all(texts)
        })
    }
}

#[derive(Default)]
pub struct CachedGpt2(OnceCell<masquerade_core::Result<Gpt2>>);

impl LanguageModel for CachedGpt2 {
    fn perplexity<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, masquerade_core::Result<f64>> {
        Box::pin(async move {
            let model = match self.0.get() {
                Some(model) => model,
                None => {
                    let loaded = Gpt2::load(async |file| fetch(file)).await;
                    self.0.get_or_init(|| loaded)
                }
            };
            model.as_ref().map_err(Clone::clone)?.perplexity(text)
        })
    }
}

fn load() -> masquerade_core::Result<MiniLm> {
    MiniLm::load(fetch(&MiniLm::WEIGHTS)?, &fetch(&MiniLm::TOKENIZER)?)
}

fn fetch(file: &ModelFile) -> masquerade_core::Result<Vec<u8>> {
    cached_or_downloaded(file).map_err(|error| Error::Embedding(format!("{error:#}")))
}

fn cached_or_downloaded(file: &ModelFile) -> Result<Vec<u8>> {
    let path = cache_folder()?.join("models").join(file.name);
    if let Some(cached) = std::fs::read(&path).ok().filter(|content| file.verify(content).is_ok()) {
        return Ok(cached);
    }
    let advice =
        || format!("cannot download {}; you can also put it at {}", file.url, path.display());
    let content = download(file).with_context(advice)?;
    files::replace(&path, &content)?;
    Ok(content)
}

fn download(file: &ModelFile) -> Result<Vec<u8>> {
    let response = ureq::Agent::from(http::client().build()).get(file.url).call()?;
    let bar = crate::print::progress_bar().with_message(format!("Downloading {}", file.name));
    bar.set_length(file.bytes);
    let mut content = Vec::new();
    bar.wrap_read(response.into_body().into_reader())
        .take(file.bytes + 1)
        .read_to_end(&mut content)?;
    file.verify(&content)?;
    Ok(content)
}

/// The same folder that `scripts/setup.sh` fills.
fn cache_folder() -> Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = variable("MASQUERADE_CACHE").or_else(|| Some(caches?.join("masquerade")));
    folder.context("there is no home folder; set MASQUERADE_CACHE")
}
