//! The largest inputs accepted.

use crate::{Result, bad_input, ensure};

pub const AGENTS: usize = 64;
pub const PROBE_TASKS: usize = 200;
pub const TASKS: usize = 100_000;
pub const FILE_BYTES: u64 = 200_000_000;
/// Logs in JSON Lines, which are read piece by piece.
pub const LOG_BYTES: u64 = 20_000_000_000;
pub const PARAPHRASES: usize = 9;
pub const LINK_BYTES: usize = 2_000_000;
pub const NESTING: usize = 64;

/// Refuses a file by its size, so that callers need not read it first.
pub fn check_file_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= FILE_BYTES, "the file has {bytes} bytes; the limit is 200 MB");
    Ok(())
}

pub fn check_log_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= LOG_BYTES, "the file is over the limit of 20 GB for logs");
    Ok(())
}

pub fn check_agent_count(count: usize) -> Result<()> {
    ensure!(count >= 2, "a team needs at least 2 agents; this one has {count}");
    ensure!(count <= AGENTS, "the team has {count} agents; the limit is {AGENTS}");
    Ok(())
}

pub fn check_reply_cap(tokens: u32) -> Result<()> {
    let is_allowed = (16..=100_000).contains(&tokens);
    ensure!(is_allowed, "the reply cap must be from 16 to 100,000 tokens, not {tokens}");
    Ok(())
}

pub fn check_task_count(count: usize) -> Result<()> {
    ensure!(count > 0, "there are no tasks");
    ensure!(count <= TASKS, "there are {count} tasks; the limit is 100,000");
    Ok(())
}

/// For a reader that stops counting at the limit.
pub fn too_many_tasks() -> crate::Error {
    bad_input!("there are over 100,000 tasks; the limit is 100,000")
}

/// A list that a user picks from a few.
pub fn check_choice<T: PartialEq>(noun: &str, items: &[T]) -> Result<()> {
    ensure!(!items.is_empty(), "choose at least one {noun}");
    let is_repeat = |place: usize| items[..place].contains(&items[place]);
    ensure!(!(1..items.len()).any(is_repeat), "the same {noun} is listed twice");
    Ok(())
}
