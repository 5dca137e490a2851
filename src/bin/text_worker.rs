//! Turns a user's file into text, so that no page has to load the tables of encodings.

use masquerade_app::browser::text::Job;
use masquerade_app::browser::{channel, fetch, page};
use masquerade_engine::Result;
use masquerade_engine::formats::{decode_unfinished, text_of};

fn main() {
    channel::listen(|job| {
        wasm_bindgen_futures::spawn_local(async move { channel::reply(&decode(job).await) });
    });
}

/// Gives a `blob:` address, as the text may be large.
async fn decode(Job { url, may_be_unfinished }: Job) -> Result<String> {
    let bytes = fetch::bytes(&url).await?;
    let text = if may_be_unfinished { decode_unfinished(&bytes)? } else { text_of(&bytes)? };
    page::address_of(&page::file_of("the text", &text)?)
}
