//! What the page and its workers share: browser plumbing, and the messages between them.

pub mod browser;
pub mod protocol;
pub mod worker;
