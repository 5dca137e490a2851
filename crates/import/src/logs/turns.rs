//! What each turn of a run was given, and what it said.

use std::collections::{HashMap, HashSet, VecDeque};

use itertools::Itertools;
use serde_json::Value;

use super::agents::Evidence;
use super::logged_text::Logged;
use super::message::{self, Message, Role, ToolCall};
use super::span::Span;
use super::split::{RunSpans, TurnSpans};
use crate::json;
use crate::limits::MAX_AGENTS;
use crate::text::{SHORTEST_PART, canonical};

#[derive(Default)]
pub(super) struct LoggedTurn {
    pub agent: String,
    pub output: String,
    /// The tool calls with which it ended.
    pub last_calls: Vec<ToolCall>,
    /// What its own tools returned to it, and its model's other replies.
    pub side_texts: Vec<String>,
    /// Without its own words of this turn. Empty if none is logged.
    pub prompt: Logged,
    pub holds_agents: bool,
    /// The agent that the logs name as coming before it, and the one to which it hands off.
    pub follows: String,
    pub hands_to: String,
    pub description: String,
}

impl LoggedTurn {
    pub fn hands_off_to(&self, agent: &str) -> bool {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        !self.hands_to.is_empty() && letters(&self.hands_to) == letters(agent)
    }

    /// Whether this is `earlier` going on, once a separate node has run its tools.
    fn continues(&self, earlier: &Self) -> bool {
        let is_seen = |call| self.prompt.messages.iter().any(|message| message.repeats(call));
        self.agent == earlier.agent && earlier.last_calls.iter().any(is_seen)
    }
}

/// What AutoGen's own records say that each speaker said, in order.
pub(super) struct Transcript(HashMap<String, VecDeque<String>>);

impl Transcript {
    pub fn of(run: &RunSpans) -> Self {
        let mut said = HashMap::<_, VecDeque<_>>::new();
        for (_, message) in run.spans.iter().flat_map(|span| &span.transcript).unique() {
            said.entry(message.name.clone()).or_default().push_back(message.text.clone());
        }
        Self(said)
    }

    pub fn next_from(&mut self, speaker: &str) -> Option<String> {
        self.0.get_mut(speaker)?.pop_front()
    }
}

/// Stops one turn past the limit.
pub(super) fn read(run: &RunSpans, transcript: &mut Transcript) -> Vec<LoggedTurn> {
    let (mut logged, mut memories) = (Vec::<LoggedTurn>::new(), HashMap::<&str, Logged>::new());
    for turn in &run.turns {
        let mut read = read_turn(turn, transcript.next_from(&turn.speaker.name));
        // An AutoGen agent is handed only the new messages, and remembers the rest.
        if turn.span.name.contains(".on_messages") && turn.calls().next().is_none() {
            let memory = memories.entry(&turn.speaker.name).or_default();
            memory.is_cut |= read.prompt.messages.is_empty();
            memory.extend(read.prompt);
            read.prompt = memory.clone();
            memory.messages.push(Message::of(Role::Assistant, &read.output.as_str().into()));
        }
        if let Some(earlier) = logged.pop_if(|earlier| read.continues(earlier)) {
            let is_new_result =
                |m: &&Message| m.role == Role::Tool && !earlier.prompt.messages.contains(m);
            let results = read.prompt.messages.iter().filter(is_new_result).map(|m| m.text.clone());
            read.side_texts.extend(results.chain(earlier.side_texts));
            read.prompt.extend(earlier.prompt);
        }
        logged.push(read);
        if logged.len() > MAX_AGENTS {
            break;
        }
    }
    logged
}

fn read_turn(turn: &TurnSpans, said: Option<String>) -> LoggedTurn {
    let replies: Vec<_> = turn.calls().map(Span::reply).filter(|reply| !reply.is_empty()).collect();
    let (mut prompt, mut side_texts) = prompt(turn);
    prompt.messages.retain(|message| {
        let mut own_calls = replies.iter().flat_map(|reply| &reply.calls);
        message.role != Role::Assistant || !own_calls.any(|call| message.repeats(call))
    });

    let reply = kept_reply(turn, &replies).cloned().unwrap_or_else(|| turn.span.reply());
    let asides = replies.iter().filter(|other| other.calls.is_empty() && **other != reply);
    side_texts.extend(asides.map(|other| other.text.clone()));
    let declared = turn.inner.iter().map(|span| span.hands_to.clone()).find(|to| !to.is_empty());
    let hands_to = declared.or_else(|| reply.calls.iter().find_map(ToolCall::handoff));
    let output = match said {
        _ if !reply.is_empty() => spoken(&reply),
        Some(said) => said,
        None => returned(turn),
    };
    let system = prompt.messages.iter().find(|message| message.role == Role::System);
    LoggedTurn {
        agent: turn.speaker.name.clone(),
        output,
        hands_to: hands_to.unwrap_or_default(),
        last_calls: reply.calls,
        side_texts,
        description: system.map_or(&turn.span.description, |system| &system.text).clone(),
        prompt,
        holds_agents: turn.holds_agents,
        follows: turn.span.follows.clone(),
    }
}

/// The last reply, unless the turn returned an earlier one and not that, as after a check or a score.
fn kept_reply<'a>(turn: &TurnSpans, replies: &'a [Message]) -> Option<&'a Message> {
    let (last, earlier) = replies.split_last()?;
    if !last.calls.is_empty() || earlier.iter().all(|reply| !reply.calls.is_empty()) {
        return Some(last);
    }
    let returned = canonical(&turn.span.output().value.to_string());
    let is_returned =
        |text: &str| text.len() >= SHORTEST_PART && returned.contains(&canonical(text));
    let is_kept = |reply: &&Message| {
        let parsed = json::embedded(&reply.text.as_str().into()).value;
        reply.calls.is_empty() && json::texts(&parsed).any(is_returned)
    };
    replies.iter().rfind(is_kept).or(Some(last))
}

/// Everything that the turn's model calls were given, and the tools' results among it.
fn prompt(turn: &TurnSpans) -> (Logged, Vec<String>) {
    let prompts = turn.calls().map(|call| (call, call.prompt()));
    let (missing, logged): (Vec<_>, Vec<_>) =
        prompts.partition(|(_, prompt)| prompt.messages.is_empty());
    let Some((_, first)) = logged.first() else { return (given_to_agent(turn), Vec::new()) };
    let known_at_first: HashSet<_> = first.messages.iter().collect();

    // Each call repeats the conversation so far, so the last has most of it.
    let mut all = Logged::default();
    let mut seen = HashSet::new();
    for (_, prompt) in logged.iter().rev() {
        all.messages
            .extend(prompt.messages.iter().filter(|message| !seen.contains(message)).cloned());
        seen.extend(&prompt.messages);
        all.is_cut |= prompt.is_cut;
    }
    // Two instrumentations may each log one call, one inside the other.
    let is_logged_twice = |call: &Span| {
        logged.iter().any(|(other, _)| other.parent == call.id || call.parent == other.id)
    };
    all.is_cut |= missing.iter().any(|(call, _)| !is_logged_twice(call));

    let results =
        all.messages.iter().filter(|m| m.role == Role::Tool && !known_at_first.contains(m));
    let results = results.map(|message| message.text.clone()).collect();
    (all, results)
}

/// For a turn whose calls log no prompt. A graph's state does not say what the node read of it.
fn given_to_agent(turn: &TurnSpans) -> Logged {
    if turn.speaker.evidence != Evidence::AgentSpan {
        return Logged::default();
    }
    let input = turn.span.input();
    let mut prompt = match input.value.get("agent").and(input.value.get("context")) {
        // CrewAI's input describes the whole crew, and only its context is passed on.
        Some(context) => {
            let context = format!("Context: {}", context.as_str().unwrap_or_default());
            Logged { is_cut: input.is_cut, ..Logged::of(&context.into(), Role::User) }
        }
        None => turn.span.prompt(),
    };
    // What the agents that it called told it is not in its input.
    prompt.is_cut |= turn.holds_agents;
    prompt
}

/// A structured output is a tool call's arguments. A bare handoff says only where it goes.
fn spoken(reply: &Message) -> String {
    // A ReAct agent returns what follows its thought.
    let is_react = reply.text.trim_start().starts_with("Thought:");
    let after_thought = reply.text.split_once("Final Answer:").filter(|_| is_react);
    let text = after_thought.map_or(reply.text.as_str(), |(_, answer)| answer.trim_start());
    let call = |call: &ToolCall| match (call.handoff(), call.arguments.trim()) {
        (Some(_), _) if !text.trim().is_empty() => None,
        (_, "" | "{}") => Some(call.name.clone()),
        (Some(_), arguments) => Some(format!("{} {arguments}", call.name)),
        (None, arguments) => Some(arguments.into()),
    };
    let text = (!text.trim().is_empty()).then(|| text.to_string());
    text.into_iter().chain(reply.calls.iter().filter_map(call)).join("\n")
}

/// What an agent or a node returned, where no model's reply is logged. A node may return the state
/// that it was given, which is not its output.
fn returned(turn: &TurnSpans) -> String {
    const KEYS: &[&str] =
        &["raw", "final_output", "output", "result", "response", "messages", "content"];
    let (input, output) = (turn.span.input(), turn.span.output());
    let is_node = matches!(turn.speaker.evidence, Evidence::GraphNode { .. });
    let changed = |key| output.value.get(key).filter(|own| input.value.get(key) != Some(own));
    let known = KEYS.iter().find_map(changed);
    match (known, &output.value) {
        (Some(Value::Array(list)), _) => {
            let last = message::read(list.last().unwrap_or(&Value::Null), Role::Assistant).pop();
            last.map(|last| spoken(&last)).unwrap_or_default()
        }
        (Some(known), _) => spoken(&message::last_reply(&message::read(known, Role::Assistant))),
        (None, state) if is_node && input.is_cut && state.is_object() => String::new(),
        (None, state) if is_node && state.is_object() => {
            let given: HashSet<_> = json::texts(&input.value).collect();
            json::texts(state).filter(|text| !given.contains(text)).join("\n")
        }
        (None, other) => spoken(&message::last_reply(&message::read(other, Role::Assistant))),
    }
}
