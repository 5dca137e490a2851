//! One run's task, and each turn's prompt and output.

use std::collections::{HashMap, HashSet, VecDeque};

use super::messages::{self, Message};
use super::spans::Span;
use super::split::{Group, TurnSpans};
use crate::draft::Draft;

#[derive(Default)]
pub(super) struct LoggedTurn {
    pub agent: String,
    pub output: String,
    pub prompt: Option<String>,
    pub system_message: String,
    /// The agent that OpenInference names as coming before it.
    pub follows: String,
}

/// The task and the turns, each after those it could have read.
pub(super) fn read(group: Group, draft: &mut Draft) -> (String, Vec<LoggedTurn>) {
    let Group { spans, mut turns } = group;
    let has_calls = |turn: &TurnSpans| turn.inner.iter().any(|span| is_call(span));
    let logs_calls = turns.iter().any(has_calls);
    turns.retain(|turn| {
        let is_plain_node = turn.step.is_some() && !turn.holds_agents && !has_calls(turn);
        if is_plain_node && logs_calls {
            draft.warn(format!("The node {} is left out where it called no model.", turn.agent));
        } else if is_plain_node {
            draft.warn("The logs hold no model calls, so all of a node's state counts as read.");
        }
        has_calls(turn) || !(turn.holds_agents || is_plain_node && logs_calls)
    });
    put_in_order(&mut turns);

    let mut said = HashMap::<String, VecDeque<String>>::new();
    let mut seen = HashSet::new();
    for entry in spans.iter().flat_map(|span| messages::transcript(span)) {
        if seen.insert(entry.clone()) {
            said.entry(entry.1.role).or_default().push_back(entry.1.text);
        }
    }
    let mut next_from = |agent: &str| said.get_mut(agent)?.pop_front();
    let task = next_from("user").unwrap_or_else(|| task(&spans));

    let mut heard = HashMap::<&str, String>::new();
    let mut logged = Vec::new();
    for turn in &turns {
        let mut read = read_turn(turn, next_from(&turn.agent));
        // An AutoGen agent is handed only the new messages, and remembers the rest.
        if let Some(prompt) = read.prompt.as_mut().filter(|_| remembers(turn) && !has_calls(turn)) {
            let memory = heard.entry(&turn.agent).or_default();
            memory.push_str(prompt);
            prompt.clone_from(memory);
            memory.push_str(&read.output);
        }
        logged.push(read);
        if logged.len() > crate::error::MAX_AGENTS {
            break;
        }
    }
    (task, logged)
}

fn remembers(turn: &TurnSpans) -> bool {
    turn.span.name.ends_with(".on_messages_stream")
}

fn is_call(span: &Span) -> bool {
    let operation = span.text(&["gen_ai.operation.name"]);
    span.text(&["openinference.span.kind"]) == "LLM"
        || matches!(operation, "chat" | "text_completion" | "generate_content" | "call_llm")
        || span.attributes.keys().any(|key| {
            ["llm.input_messages", "gen_ai.prompt"].iter().any(|start| key.starts_with(start))
        })
}

fn put_in_order(turns: &mut [TurnSpans]) {
    // An agent that calls others gives its answer after theirs.
    turns.sort_by_key(|turn| if turn.holds_agents { turn.span.end } else { turn.span.start });
    // Parallel nodes start in any order, which would make one team's runs look unalike.
    let are_parallel = |a: &TurnSpans, b: &TurnSpans| {
        a.step.is_some_and(|step| step > 0) && (a.step, &a.span.parent) == (b.step, &b.span.parent)
    };
    turns.chunk_by_mut(are_parallel).for_each(|step| step.sort_by(|a, b| a.agent.cmp(&b.agent)));
}

fn read_turn(turn: &TurnSpans, said: Option<String>) -> LoggedTurn {
    let mut given: Vec<Message> = turn.inner.iter().flat_map(|s| messages::prompt(s)).collect();
    // Each call repeats the conversation so far.
    let mut seen = HashSet::new();
    if turn.inner.iter().filter(|span| is_call(span)).count() > 1 {
        given.retain(|message| seen.insert(message.clone()));
    }
    let calls = || turn.inner.iter().rev().filter(|span| is_call(span));
    let prompt = if given.is_empty() {
        let input = calls().next().unwrap_or(&turn.span).text(&["input.value"]);
        (!matches!(input, "" | "__REDACTED__")).then(|| input.into())
    } else {
        Some(given.iter().map(|message| message.text.as_str()).collect::<Vec<_>>().join("\n"))
    };
    let reply = messages::reply(turn.span).or_else(|| calls().find_map(|s| messages::reply(s)));
    let system = given.iter().find(|message| message.is_system()).map(|m| m.text.as_str());
    LoggedTurn {
        agent: turn.agent.clone(),
        output: reply.or(said).unwrap_or_else(|| messages::returned(turn.span)),
        prompt,
        system_message: system.unwrap_or(turn.span.text(&["gen_ai.agent.description"])).into(),
        follows: turn.span.text(&["graph.node.parent_id"]).into(),
    }
}

fn task(spans: &[&Span]) -> String {
    let of = |span: &&Span| {
        let asked = messages::prompt(span).into_iter().rfind(Message::is_from_user);
        Some(asked.map_or_else(|| messages::task(span), |m| m.text)).filter(|t| !t.is_empty())
    };
    spans.iter().find_map(of).unwrap_or_default()
}
