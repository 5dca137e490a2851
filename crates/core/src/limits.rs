//! The largest inputs accepted.

use crate::{Result, bad_input};

pub const AGENTS: usize = 64;
pub const TASKS: usize = 100_000;
pub const FILE_BYTES: u64 = 200_000_000;
/// Logs in JSON Lines, which are read piece by piece.
pub const LOG_BYTES: u64 = 20_000_000_000;
pub const PARAPHRASES: usize = 9;
pub const LINK_BYTES: usize = 2_000_000;
pub const NESTING: usize = 64;

/// Refuses a file by its size, so that callers need not read it first.
pub fn check_file_size(bytes: u64) -> Result<()> {
    if bytes > FILE_BYTES {
        return Err(bad_input!("the file has {bytes} bytes; the limit is 200 MB"));
    }
    Ok(())
}

pub fn check_log_size(bytes: u64) -> Result<()> {
    if bytes > LOG_BYTES {
        return Err(bad_input!("the file is over the limit of 20 GB for logs"));
    }
    Ok(())
}

pub fn check_agent_count(count: usize) -> Result<()> {
    match count {
        0 | 1 => Err(bad_input!("a team needs at least 2 agents; this one has {count}")),
        2..=AGENTS => Ok(()),
        _ => Err(bad_input!("the team has {count} agents; the limit is {AGENTS}")),
    }
}

pub fn check_reply_cap(tokens: u32) -> Result<()> {
    if (16..=100_000).contains(&tokens) {
        return Ok(());
    }
    Err(bad_input!("the reply cap must be from 16 to 100,000 tokens, not {tokens}"))
}

pub fn check_task_count(count: usize) -> Result<()> {
    match count {
        0 => Err(bad_input!("there are no tasks")),
        1..=TASKS => Ok(()),
        _ => Err(bad_input!("there are {count} tasks; the limit is 100,000")),
    }
}

/// For a reader that stops counting at the limit.
pub fn too_many_tasks() -> crate::Error {
    bad_input!("there are over 100,000 tasks; the limit is 100,000")
}

/// A list that a user picks from a few.
pub fn check_choice<T: PartialEq>(noun: &str, items: &[T]) -> Result<()> {
    if items.is_empty() {
        return Err(bad_input!("choose at least one {noun}"));
    }
    if (1..items.len()).any(|place| items[..place].contains(&items[place])) {
        return Err(bad_input!("the same {noun} is listed twice"));
    }
    Ok(())
}
