//! What the learner's and the teacher's pages share.

mod desk;
mod notebook;

pub use desk::Desk;
pub use notebook::{Notebook, Page};
