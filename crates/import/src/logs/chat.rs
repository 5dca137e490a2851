//! The history of an AutoGen or AG2 chat: one run, which shows who spoke but not what they were given.

use serde_json::Value;

use super::ends::is_plain;
use super::message::{Message, Role};
use crate::json::{any_text, items};
use crate::limits::MAX_AGENTS;
use crate::{Ends, Run, Turn};

pub(super) const NAME: &str = "AutoGen chat history";

const LISTS: [&str; 4] = ["messages", "history", "chat_history", "message_thread"];

/// The messages of a value that is a history, or holds one.
pub(super) fn history(value: &Value) -> Option<&[Value]> {
    // A team's saved state has them with its manager.
    let states = value["agent_states"].as_object().into_iter().flat_map(|states| states.values());
    let held = [value].into_iter().chain(states).flat_map(|holder| LISTS.map(|list| &holder[list]));
    let is_history =
        |list: &&[Value]| list.iter().all(is_message) && list.iter().any(|m| speaker(m).is_some());
    [value].into_iter().chain(held).map(items).find(is_history)
}

pub(super) fn is_message(value: &Value) -> bool {
    (value["source"].is_string() || value["role"].is_string() || value["name"].is_string())
        && (value.get("content").is_some() || value.get("tool_calls").is_some())
}

/// `None` for the user, a tool, and an assistant with no name.
fn speaker(message: &Value) -> Option<&str> {
    if matches!(any_text(message, &["role"]), "tool" | "function" | "system") {
        return None;
    }
    // Magentic-One's logs say `Orchestrator (-> WebSurfer)`.
    let name = any_text(message, &["source", "name", "role"]).split(" (").next()?;
    (!name.is_empty() && Role::named(name).is_none()
        || name == "assistant" && message["role"] != name)
        .then_some(name)
}

/// `holder` may state the task.
pub(super) fn read(holder: &Value, messages: &[Value]) -> Run {
    let text = |message: &Value| Message::of(Role::Assistant, &message["content"]).text;
    let is_said = |message: &&Value| {
        !any_text(message, &["type"]).ends_with("Event")
            && !any_text(message, &["role"]).ends_with("(thought)")
    };
    let turn =
        |message: &Value| Some(Turn { agent: speaker(message)?.into(), output: text(message) });
    let turns = messages.iter().filter(is_said).filter_map(turn);
    let turns = turns.filter(|turn| !turn.output.trim().is_empty());
    let mut turns: Vec<_> = turns.take(MAX_AGENTS + 1).collect();
    let has_more_turns = turns.len() > MAX_AGENTS;
    turns.truncate(MAX_AGENTS);

    let opening =
        messages.iter().find(|message| message["role"] != "system").unwrap_or(&Value::Null);
    let stated = any_text(holder, &["task", "question"]);
    let task = if stated.is_empty() { text(opening) } else { stated.into() };
    let is_users = Role::named(any_text(opening, &["source", "name", "role"])) == Some(Role::User);
    let is_task_known = is_plain(&task) && (!stated.is_empty() || is_users);
    let inputs = [("task".into(), task.clone())].into();
    let ends = Ends { is_task_known, has_more_turns, inputs, ..Ends::default() };
    Run { task, turns, ends, ..Run::default() }
}
