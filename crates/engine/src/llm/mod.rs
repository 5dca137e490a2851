//! Where replies come from: one trait, live or recorded.

mod endpoint;
mod live;
mod message;
mod openai;

use futures::future::LocalBoxFuture;

pub use endpoint::{Endpoint, Source};
pub use live::{HttpReply, Live, Transport};
pub(crate) use message::{Finish, Message, Preamble};
pub use message::{Reply, Request};

use crate::Result;

/// Answers the requests that the [`Store`](crate::Store) could not.
pub trait Llm {
    /// `None` when there is no model to ask. An error stops the whole run.
    fn complete<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>>;
}

/// Replays the store and nothing else, so a reply is never made up.
pub struct Recorded;

impl Llm for Recorded {
    fn complete<'a>(&'a self, _: &'a Request) -> LocalBoxFuture<'a, Result<Option<Reply>>> {
        Box::pin(async { Ok(None) })
    }
}
