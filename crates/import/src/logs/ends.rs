//! A run's task and answer, and whether the logs really say which they are.

use std::collections::BTreeMap;
use std::fmt::Display;

use itertools::Itertools;
use serde_json::Value;

use super::agents::Evidence;
use super::conventions::Kind;
use super::message::{self, Message, Role};
use super::span::Span;
use super::split::{RunSpans, TurnSpans};
use super::turns::LoggedTurn;
use crate::Ends;
use crate::json::{Embedded, items};
use crate::text::canonical;

type Fields = BTreeMap<String, String>;

/// The fields that hold the user's request by custom. `input` also names an input that is bare text.
const TASK_FIELDS: &[&str] = &[
    "task",
    "question",
    "query",
    "input",
    "messages",
    "user_input",
    "user_query",
    "user_message",
    "user_question",
    "user_request",
    "new_message",
];

/// The fields that can only be the answer, and those that may also be one step's result.
const ANSWER_FIELDS: &[&str] =
    &["final_answer", "final_output", "final_response", "final_report", "answer", "raw"];
const RESULT_FIELDS: &[&str] = &["output", "result", "response", "reply"];

/// An agent with such a name may speak last only to approve another's answer.
const CHECKERS: &[&str] =
    &["review", "critic", "judge", "check", "verif", "valid", "grade", "eval", "guard", "reflect"];

/// The first agent's prompt, under this name, may be named as the task.
const FIRST_PROMPT: &str = "prompt";

const MOST_FIELDS: usize = 200;

/// `asked` is the user's message in the framework's own transcript.
pub(super) fn read(run: &RunSpans, turns: &[LoggedTurn], asked: Option<String>) -> (String, Ends) {
    let mut inputs = fields(run, Span::input, ("input", Role::User));
    let outputs = fields(run, Span::output, ("output", Role::Assistant));
    inputs.extend(asked.map(|asked| ("task".into(), asked)));
    let is_one_call = is_one_call(run, turns);

    let requests: Vec<_> =
        TASK_FIELDS.iter().filter_map(|name| inputs.get(*name)).dedup().collect();
    let (task, is_task_known) = match (&requests[..], first_prompt(run)) {
        ([only], _) if is_plain(only) && (inputs.len() == 1 || may_be_asked(only, turns)) => {
            ((*only).clone(), true)
        }
        (_, Some((prompt, is_sole))) if inputs.is_empty() => {
            inputs.insert(FIRST_PROMPT.into(), prompt.clone());
            let is_known = is_sole && is_one_call && is_plain(&prompt);
            (prompt, is_known)
        }
        _ => (passed_on(&inputs, turns), false),
    };
    let answerer = answerer(&inputs, &outputs, turns, is_one_call);
    (task, Ends { is_task_known, inputs, outputs, answerer, has_more_turns: false })
}

/// Whether it is somebody's words, with no object written into it, as JSON or as a Python `repr`.
pub(super) fn is_plain(text: &str) -> bool {
    !["{\"", "{'", "{\n", "='", "=\""].iter().any(|mark| text.contains(mark))
        && !text.trim_start().starts_with("[\"")
}

/// A field that no prompt holds is not the request, whatever its name.
fn may_be_asked(text: &str, turns: &[LoggedTurn]) -> bool {
    let text = canonical(text);
    let is_all_logged = turns.iter().all(|turn| turn.prompt.is_whole());
    !is_all_logged || prompted(turns).any(|prompt| canonical(prompt).contains(&text))
}

/// The text of every message in every prompt.
fn prompted(turns: &[LoggedTurn]) -> impl Iterator<Item = &str> {
    turns.iter().flat_map(|turn| &turn.prompt.messages).map(|message| message.text.as_str())
}

/// A conversation's request is its last message, if that is the user's and follows no other of
/// theirs. Programs also put records and agents' words in user messages, so else each is a field.
fn add_requests(path: &str, messages: &[Message], fields: &mut Fields) {
    let is_users = |message: &Message| message.role == Role::User;
    match messages {
        [earlier @ .., last]
            if is_users(last)
                && ["", "user"].contains(&last.name.as_str())
                && !earlier.last().is_some_and(is_users) =>
        {
            fields.entry(path.into()).or_insert_with(|| last.text.clone());
        }
        _ => {
            let asked = messages.iter().enumerate().filter(|(_, message)| is_users(message));
            fields
                .extend(asked.map(|(at, message)| (format!("{path}.{at}"), message.text.clone())));
        }
    }
}

/// The text fields of the spans around the run. `bare` names a value that is no object, and says
/// whose message stands for a list of them.
fn fields(run: &RunSpans, side: fn(&Span) -> Embedded, bare: (&str, Role)) -> Fields {
    let mut fields = Fields::new();
    for span in run.around.iter().rev() {
        let Embedded { value, is_cut } = side(span);
        match &value {
            // What is left of a cut value is no field's whole text.
            _ if is_cut => {}
            Value::Object(object) if message::role(&value).is_none() => {
                object.iter().for_each(|(key, value)| add(key.clone(), value, bare.1, &mut fields));
            }
            _ => add(bare.0.into(), &value, bare.1, &mut fields),
        }
        let listed = span.listed_prompt();
        if bare.1 == Role::User && value.is_null() && !listed.is_cut {
            add_requests("messages", &listed.messages, &mut fields);
        }
    }
    fields
}

fn add(path: String, value: &Value, speaker: Role, fields: &mut Fields) {
    let is_message = |value: &Value| {
        message::role(value).is_some() || value[0].as_str().and_then(Role::named).is_some()
    };
    if fields.len() >= MOST_FIELDS {
        return;
    }
    let mut add_at =
        |key: &dyn Display, inner| add(format!("{path}.{key}"), inner, speaker, fields);
    let text = match value {
        _ if is_message(value) || items(value).first().is_some_and(is_message) => {
            let mut messages = message::read(value, speaker);
            if speaker == Role::User {
                return add_requests(&path, &messages, fields);
            }
            messages.retain(|message| message.role == speaker);
            messages.pop().map(|message| message.text).unwrap_or_default()
        }
        Value::Object(object) => return object.iter().for_each(|(key, inner)| add_at(key, inner)),
        Value::Array(list) => return (0..).zip(list).for_each(|(at, inner)| add_at(&at, inner)),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Null | Value::Bool(_) => return,
    };
    if !text.trim().is_empty() {
        fields.entry(path).or_insert(text);
    }
}

/// Whether the framework ran all the turns for one call, so that no code of the user's stands
/// between the request and the first agent, or between the last agent and the answer.
fn is_one_call(run: &RunSpans, turns: &[LoggedTurn]) -> bool {
    let are_agents = run.turns.iter().all(|turn| turn.speaker.evidence == Evidence::AgentSpan);
    let holds = |outer: &Span, inner: &Span| outer.start <= inner.start && inner.end <= outer.end;
    let leads = |turn: &TurnSpans| run.turns.iter().all(|other| holds(turn.span, other.span));
    let is_handed_on = turns.windows(2).all(|pair| pair[0].hands_off_to(&pair[1].agent));
    let is_in_team = run.around.iter().any(|span| span.kind == Kind::Team);
    let is_led = run.turns.last().is_some_and(leads);
    are_agents && (is_in_team || turns.len() > 1 && (is_handed_on || is_led))
}

/// The last user message of the run's first prompt, and whether that is whole and the only one.
fn first_prompt(run: &RunSpans) -> Option<(String, bool)> {
    let first = run.turns.iter().min_by_key(|turn| turn.span.start)?;
    let mut prompts = first.calls().chain([first.span]).map(Span::prompt);
    let prompt = prompts.find(|prompt| !prompt.messages.is_empty())?;
    let mut asked = prompt.messages.into_iter().filter(|message| message.role == Role::User);
    let last = asked.next_back()?;
    let is_sole =
        !prompt.is_cut && asked.next().is_none() && ["", "user"].contains(&last.name.as_str());
    Some((last.text, is_sole))
}

/// The inputs that reach a prompt. An audit must discount them, whichever of them is the request.
fn passed_on(inputs: &Fields, turns: &[LoggedTurn]) -> String {
    let is_passed = |text: &&String| prompted(turns).any(|prompt| prompt.contains(*text));
    inputs.values().filter(is_passed).join("\n")
}

fn answerer(
    inputs: &Fields,
    outputs: &Fields,
    turns: &[LoggedTurn],
    is_one_call: bool,
) -> Option<usize> {
    let author = |text: &String| {
        let text = canonical(text);
        turns.iter().rposition(|turn| canonical(&turn.output) == text)
    };
    if let Some(answer) = ANSWER_FIELDS.iter().find_map(|name| outputs.get(*name)) {
        return author(answer);
    }
    let new: Vec<_> =
        outputs.iter().filter(|(name, text)| inputs.get(*name) != Some(text)).collect();
    if let Some(result) = new.iter().find(|(name, _)| RESULT_FIELDS.contains(&name.as_str())) {
        return author(result.1).filter(|&turn| turn + 1 == turns.len());
    }
    // In a revise loop, the result is the draft that only its checkers spoke after.
    let is_checker = |turn: &LoggedTurn| {
        let name = turn.agent.to_lowercase();
        CHECKERS.iter().any(|word| name.contains(word))
    };
    let drafter = outputs.get("draft").and_then(author).filter(|&turn| turn + 1 < turns.len());
    if let Some(drafter) = drafter.filter(|&turn| turns[turn + 1..].iter().all(is_checker)) {
        return Some(drafter);
    }
    let last = match (outputs.get("messages"), &new[..]) {
        (Some(text), _) | (None, &[(_, text)]) => author(text)?,
        (None, []) if is_one_call => turns.len().checked_sub(1)?,
        _ => return None,
    };
    let may_only_approve = is_checker(&turns[last])
        || !turns[last].holds_agents && turns[last].output.trim_start().starts_with('{');
    (!may_only_approve && turns[last].hands_to.is_empty()).then_some(last)
}
