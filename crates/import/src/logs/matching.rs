//! The forms in which an output may stand in a later prompt.

use std::cmp::Reverse;

use serde_json::Value;

use super::message::Role;
use super::turns::LoggedTurn;
use crate::json;
use crate::text::{SHORTEST, SHORTEST_PART, canonical};

/// A reply under this length that its own prompt holds is a choice among given options.
const LONGEST_OPTION: usize = 40;
/// An output that was cut to length keeps at least this much of its start.
const OPENING: usize = 60;
const MOST_PARTS: usize = 48;

/// One turn's output, made ready to be looked for. All its texts are canonical.
pub(super) struct Wanted {
    pub whole: String,
    /// Too short or too common to show by itself that it was passed on.
    pub is_label: bool,
    /// A JSON output's values: those that are distinctive, and the rest.
    pub long_values: Vec<String>,
    pub short_values: Vec<String>,
    /// Its values or sentences that it was not itself given.
    pub own_parts: Vec<String>,
    pub side_texts: Vec<String>,
}

impl Wanted {
    /// `task` is canonical. A value that only names one of `agents` is routing, not content.
    pub fn new(turn: &LoggedTurn, task: &str, agents: &[&str]) -> Self {
        let whole = canonical(&turn.output);
        let given = turn.prompt.messages.iter().filter(|message| message.role != Role::Tool);
        let given: Vec<_> = given.map(|message| canonical(&message.text)).collect();
        let was_given =
            |text: &str| task.contains(text) || given.iter().any(|given| given.contains(text));

        let mut values = values(turn);
        values.retain(|value| !task.contains(value.as_str()) && !agents.contains(&value.as_str()));
        let (long_values, short_values): (Vec<_>, Vec<_>) = longest(values)
            .into_iter()
            .partition(|value| is_distinctive(value) && value.len() >= 2 * SHORTEST);
        let mut own_parts = sentences(&turn.output);
        own_parts.extend(long_values.iter().flat_map(|value| sentences(value)));
        own_parts.extend_from_slice(&long_values);
        own_parts = longest(own_parts);
        own_parts.retain(|part| !was_given(part));
        let results = turn.side_texts.iter().map(|result| canonical(result));
        Self {
            is_label: !is_distinctive(&whole) || whole.len() < LONGEST_OPTION && was_given(&whole),
            side_texts: longest(results.filter(|result| result.len() >= SHORTEST_PART).collect()),
            whole,
            long_values,
            short_values,
            own_parts,
        }
    }
}

fn is_distinctive(text: &str) -> bool {
    text.len() >= if text.contains(' ') { SHORTEST } else { SHORTEST_PART }
}

fn longest(mut texts: Vec<String>) -> Vec<String> {
    texts.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
    texts.dedup();
    texts.truncate(MOST_PARTS);
    texts
}

fn sentences(text: &str) -> Vec<String> {
    let lines = text.lines().flat_map(|line| line.split_inclusive(['。', '！', '？']));
    let pieces = lines.flat_map(|line| line.split(". ")).map(canonical);
    let whole = canonical(text);
    let opening =
        (whole.len() > OPENING).then(|| whole[..whole.floor_char_boundary(OPENING)].to_string());
    pieces.chain(opening).filter(|piece| piece.len() >= SHORTEST_PART).collect()
}

/// The strings and numbers of an output that is JSON, perhaps in a fence or after some words.
fn values(turn: &LoggedTurn) -> Vec<String> {
    let text = turn.output.rsplit("</think>").next().unwrap_or_default();
    let between = |(open, close): (char, char)| {
        let json = text.get(text.find(open)?..=text.rfind(close)?)?;
        // A citation such as [1] in prose is JSON too.
        (2 * json.len() >= text.len()).then(|| serde_json::from_str::<Value>(json).ok())?
    };
    let arguments =
        turn.last_calls.iter().filter_map(|call| serde_json::from_str(&call.arguments).ok());
    let written = [('{', '}'), ('[', ']')].into_iter().find_map(between);
    let documents: Vec<Value> = written.into_iter().chain(arguments).collect();
    let values = documents.iter().flat_map(json::leaves).filter_map(json::name);
    values.map(|value| canonical(&value)).filter(|value| !value.is_empty()).collect()
}

/// What is left of a value however it is printed: `1200.5` is in `$1,200.50`.
pub(super) fn bare(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `text` has `word` with no letter or digit on either side.
pub(super) fn has_word(text: &str, word: &str) -> bool {
    let joins = |letter: char| letter.is_ascii_alphanumeric();
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + word.len()..].starts_with(joins))
}
