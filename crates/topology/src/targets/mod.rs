//! The systems that are defended and attacked.

mod advisers;
mod designed;
mod logs;
pub(crate) mod relay;
mod target;

pub(crate) use advisers::Advisers;
pub(crate) use designed::Designed;
pub(crate) use logs::Logs;
pub(crate) use target::{Case, Channel, Clearance, Query, Response, Target, Writing};
