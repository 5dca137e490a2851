//! The local models: each downloaded once into a cache, and loaded on first use.

use std::cell::OnceCell;
use std::env;
use std::io::Read;
use std::path::PathBuf;

use anyhow::Context;
use futures::future::LocalBoxFuture;
use masquerade_core::{Error, Result};
use masquerade_embed::{Embedder, Gpt2, LanguageModel, MiniLm, ModelFile};

use super::{files, http};

#[derive(Default)]
pub struct CachedModel(OnceCell<Result<MiniLm>>);

impl Embedder for CachedModel {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let load = || MiniLm::load(fetch(&MiniLm::WEIGHTS)?, &fetch(&MiniLm::TOKENIZER)?);
        Box::pin(async move {
            self.0.get_or_init(load).as_ref().map_err(Clone::clone)?.embed_all(texts)
        })
    }
}

#[derive(Default)]
pub struct CachedGpt2(OnceCell<Result<Gpt2>>);

impl LanguageModel for CachedGpt2 {
    fn perplexity<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<f64>> {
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

fn fetch(file: &ModelFile) -> Result<Vec<u8>> {
    cached_or_downloaded(file).map_err(|error| Error::Embedding(format!("{error:#}")))
}

fn cached_or_downloaded(file: &ModelFile) -> anyhow::Result<Vec<u8>> {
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

fn download(file: &ModelFile) -> anyhow::Result<Vec<u8>> {
    let response = ureq::Agent::from(http::client().build()).get(file.url).call()?;
    let bar = crate::print::progress_bar().with_message(format!("Downloading {}", file.name));
    bar.set_length(file.bytes);
    let mut content = Vec::new();
    let body = response.into_body().into_reader();
    bar.wrap_read(body).take(file.bytes + 1).read_to_end(&mut content)?;
    file.verify(&content)?;
    Ok(content)
}

/// The same folder that `scripts/setup.sh` fills.
fn cache_folder() -> anyhow::Result<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = variable("MASQUERADE_CACHE").or_else(|| Some(caches?.join("masquerade")));
    folder.context("there is no home folder; set MASQUERADE_CACHE")
}
