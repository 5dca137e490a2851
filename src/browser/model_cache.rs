//! A local model's files: fetched once, checked, and kept in Cache Storage.

use js_sys::{Reflect, Uint8Array};
use masquerade_core::Error;
use masquerade_embed::ModelFile;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Cache, CacheStorage, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache,
    Response,
};

use super::fetch;

/// `progress` gets the bytes downloaded so far.
pub async fn load(file: &ModelFile, progress: impl Fn(u64)) -> Result<Vec<u8>, Error> {
    let url = format!("models/{}", file.name);
    // Plain-http sites and some private windows have no cache, and simply download again.
    let cache = open_cache().await.ok();
    if let Some(cache) = &cache
        && let Ok(content) = cached(cache, &url).await
        && file.verify(&content).is_ok()
    {
        return Ok(content);
    }

    // Past the HTTP cache, which could otherwise keep serving a bad copy.
    let response = match fetch::get(&url, RequestCache::NoStore).await {
        Err(_) if !file.is_on_every_site => fetch::get(file.url, RequestCache::NoStore).await?,
        from_site => from_site?,
    };
    let mut content = read(response.into(), progress)
        .await
        .map_err(|e| fetch::failure(&url, super::cause(&e)))?;
    file.verify(&content)?;
    if let Some((cache, copy)) = cache.zip(Response::new_with_opt_u8_array(Some(&mut content)).ok())
    {
        // A full disk costs only a second download.
        let _ = JsFuture::from(cache.put_with_str(&url, &copy)).await;
    }
    Ok(content)
}

async fn open_cache() -> Result<Cache, JsValue> {
    let storage: CacheStorage = Reflect::get(&js_sys::global(), &"caches".into())?.dyn_into()?;
    JsFuture::from(storage.open("masquerade-models")).await?.dyn_into()
}

async fn cached(cache: &Cache, url: &str) -> Result<Vec<u8>, JsValue> {
    read(JsFuture::from(cache.match_with_str(url)).await?.dyn_into()?, |_| {}).await
}

async fn read(response: Response, progress: impl Fn(u64)) -> Result<Vec<u8>, JsValue> {
    let reader = ReadableStreamDefaultReader::new(&response.body().ok_or("the answer is empty")?)?;
    let mut content = Vec::new();
    loop {
        let chunk: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if chunk.get_done() == Some(true) {
            return Ok(content);
        }
        content.extend(Uint8Array::new(&chunk.get_value()).to_vec());
        progress(content.len() as u64);
    }
}
