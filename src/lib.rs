//! What the pages and their workers share, and the messages between the two.

pub mod browser;
pub mod classroom;
pub mod components;
pub mod frame;
pub mod live;
pub mod protocol;
pub mod start;
pub mod worker;
