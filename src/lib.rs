//! The pages, what their workers share, and the messages between the two.

mod bench;
pub mod browser;
mod classroom;
mod components;
mod live;
pub mod pages;
pub mod protocol;
pub mod worker;
