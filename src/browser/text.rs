//! What a user's file says, from a worker that loads only when a file is opened.

use futures::StreamExt;
use futures::channel::mpsc;
use masquerade_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::channel::Channel;
use super::fetch;

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The file's `blob:` address.
    pub url: String,
    pub wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
pub enum Wanted {
    Text,
    /// A run file may stop in the middle of a character.
    UnfinishedText,
    /// These two come as the JSON of what was read.
    Tasks,
    Graph,
}

pub async fn decode(job: &Job) -> Result<String> {
    let (sender, mut replies) = mpsc::unbounded::<std::result::Result<Result<String>, String>>();
    let channel = Channel::open("text_worker", move |reply| drop(sender.unbounded_send(reply)))
        .map_err(Error::Input)?;
    channel.send(job);
    let read = async {
        let reply = replies.next().await.unwrap_or_else(|| Err("text_worker stopped".into()));
        let bytes = fetch::bytes(&reply.map_err(Error::Input)??).await?;
        String::from_utf8(bytes).map_err(|error| Error::Input(error.to_string()))
    };
    let text = read.await;
    channel.close();
    text
}
