//! Reads a user's file, so that the first screen loads no table of encodings and no reader of tasks.

use masquerade_app::browser::text::{Job, Wanted};
use masquerade_app::browser::{channel, fetch, page};
use masquerade_core::{Error, Result};
use masquerade_files::{decode_unfinished, parse_graph, parse_tasks, text_of};
use serde::Serialize;

fn main() {
    channel::listen(|job| {
        wasm_bindgen_futures::spawn_local(async move { channel::reply(&read(job).await) });
    });
}

/// Gives a `blob:` address, as the text may be large.
async fn read(Job { url, wanted }: Job) -> Result<String> {
    let bytes = fetch::bytes(&url).await?;
    let text = match wanted {
        Wanted::Text => text_of(&bytes)?,
        Wanted::UnfinishedText => decode_unfinished(&bytes)?,
        Wanted::Tasks => json(&parse_tasks(&text_of(&bytes)?)?)?.into(),
        Wanted::Graph => json(&parse_graph(&text_of(&bytes)?)?)?.into(),
    };
    page::address_of(&page::file_of("the text", &text)?)
}

fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::Input(error.to_string()))
}
