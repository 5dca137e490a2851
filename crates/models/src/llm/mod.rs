//! Where replies come from: one trait, live or recorded.

pub(crate) mod budget;
mod call;
mod dialects;
mod endpoint;
mod faults;
mod http;
mod live;
mod message;
mod meter;
mod provider;
mod secret;
mod source;
mod system;
#[cfg(test)]
mod tests;
pub(crate) mod thinking;
#[cfg(test)]
mod thinking_tests;

use futures::future::LocalBoxFuture;

pub use budget::{Budget, Price, Spend};
pub use dialects::Model;
pub use endpoint::Endpoint;
pub use http::{Client, HttpReply, HttpRequest, Silence};
pub use live::Live;
pub use message::{Finish, Message, Preamble, Reply, Request, no_answer};
pub use meter::Meter;
pub use provider::Provider;
pub use secret::Secret;
pub use source::{Role, Source};
pub use system::{ANY_MODEL, Exchange, Protocol, System};

use masquerade_core::Result;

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
