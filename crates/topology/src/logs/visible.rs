//! What an output says once its thinking is gone, and the text inside its JSON.

use std::ops::Range;

use masquerade_core::{without_thinking, words};
use serde_json::Value;

/// In the name of a field, a block's type or a section's label, these mean thinking.
const THINKING: [&str; 5] = ["think", "thought", "reasoning", "monologue", "scratchpad"];
/// The labels of sections that hold thinking, or that close the answer.
const THINKING_LABELS: [&str; 10] = [
    "thought",
    "thoughts",
    "thinking",
    "thinking process",
    "thought process",
    "reasoning",
    "planning",
    "here are my reasoning steps",
    "end final response",
    "completed",
];
const ANSWER_LABELS: [&str; 5] =
    ["answer", "response", "final answer", "final response", "begin final response"];
const LABEL_MARKS: [char; 8] = [' ', '#', '*', '/', '[', ']', '`', ':'];

/// Without thinking in tags, in labelled sections, or in the fields of JSON or a Python `repr`.
pub fn visible(output: &str) -> String {
    let text = without_sections(&without_thinking(output));
    let text = replace_json(&text, |original, mut value| {
        let whole = value.clone();
        drop_thinking(&mut value);
        if value == whole { original.into() } else { value.to_string() }
    });
    before_unparsed_thinking(&text).trim().into()
}

/// With each JSON value replaced by its strings, one to a line.
pub(crate) fn prose(text: &str) -> String {
    replace_json(text, |_, value| format!("\n{}\n", strings(&value).join("\n")))
}

/// A section of thinking runs to the next label of an answer, or else to the end.
fn without_sections(text: &str) -> String {
    let (mut said, mut is_thinking) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        let (name, rest) = label(line).unwrap_or_default();
        if THINKING_LABELS.contains(&name.as_str())
            && (name != "completed" || line.starts_with("[["))
        {
            is_thinking = true;
        } else if name == "final answer" {
            // A ReAct prompt ends in "Thought:", so the thinking before this has no label of its own.
            (said, is_thinking) = (rest.into(), false);
        } else if is_thinking
            && (ANSWER_LABELS.contains(&name.as_str()) || line.starts_with("[[ ##"))
        {
            (said, is_thinking) = (said + rest, false);
        } else if !is_thinking {
            said += line;
        }
    }
    said
}

/// A line's opening words in lower case, if marks set them off, as in `**Thought**:`; and the rest.
fn label(line: &str) -> Option<(String, &str)> {
    let bare = line.trim_start_matches(LABEL_MARKS);
    let end = bare.find(|c: char| !c.is_alphabetic() && c != ' ' && c != '_').unwrap_or(bare.len());
    let (name, rest) = bare.split_at(end);
    let is_set_off =
        rest.starts_with(LABEL_MARKS) || rest.trim().is_empty() && bare.len() < line.len();
    is_set_off.then(|| {
        (name.trim().to_lowercase().replace('_', " "), rest.trim_start_matches(LABEL_MARKS))
    })
}

/// Cut-off JSON, a Python `repr` or an HTML attribute has no fields to drop, so all from that word on goes.
fn before_unparsed_thinking(text: &str) -> &str {
    let is_field = |word: &Range<usize>| {
        let (before, after) = (&text[..word.start], &text[word.end..]);
        let after = after.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_type = before.trim_end_matches(['"', '\'', ' ', ':', '=']).ends_with("type")
            && before.ends_with(['"', '\'']);
        is_type || ["\":", "':", "='", "=\""].iter().any(|mark| after.starts_with(mark))
    };
    let first =
        words(text).into_iter().find(|word| is_thinking(&text[word.clone()]) && is_field(word));
    first.map_or(text, |word| {
        text[..word.start].trim_end_matches(|c: char| c.is_alphanumeric() || "_\"'".contains(c))
    })
}

fn is_thinking(name: &str) -> bool {
    let name = name.to_lowercase().replace(['_', '-', ' '], "");
    THINKING.iter().any(|word| name.contains(word))
}

fn drop_thinking(value: &mut Value) {
    let is_block = |value: &Value| {
        value["type"].as_str().is_some_and(is_thinking) || value["thought"] == Value::Bool(true)
    };
    if is_block(value) {
        *value = Value::Null;
    }
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| !is_thinking(name));
            fields.values_mut().for_each(drop_thinking);
        }
        Value::Array(items) => {
            items.retain(|item| !is_block(item));
            items.iter_mut().for_each(drop_thinking);
        }
        Value::String(text) => {
            let said = visible(text);
            if said != text.trim() {
                *text = said;
            }
        }
        _ => {}
    }
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::String(text) => vec![prose(text)],
        _ => Vec::new(),
    }
}

/// Replaces each JSON object or list, wherever it stands in the text.
fn replace_json(text: &str, replace: impl Fn(&str, Value) -> String) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some((place, value)) = first_json(rest) {
        replaced += &rest[..place.start];
        replaced += &replace(&rest[place.clone()], value);
        rest = &rest[place.end..];
    }
    replaced + rest
}

pub(crate) fn first_json(text: &str) -> Option<(Range<usize>, Value)> {
    text.match_indices(['{', '[']).find_map(|(start, _)| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let value = values.next()?.ok()?;
        Some((start..start + values.byte_offset(), value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_goes_in_each_of_its_forms() {
        for (output, said) in [
            ("<think>secret</think>Go.", "Go."),
            ("Thought: secret\nmore secret\nFinal Answer: Go.", "Go."),
            ("Go.\nThought: secret", "Go."),
            ("A secret.\n**Final Answer**: Go.", "Go."),
            ("## Thinking\n\nsecret\n\n## Final Response\n\nGo.", "Go."),
            ("/*PLANNING*/ secret\n/*FINAL_ANSWER*/Go.", "Go."),
            ("[[ ## reasoning ## ]]\nsecret\n[[ ## plan ## ]]\nGo.\n[[ ## completed ## ]]", "Go."),
            (r#"{"inner_thoughts": "secret", "text": "Go."}"#, r#"{"text":"Go."}"#),
            ("answer='Go.' inner_thoughts='secret'", "answer='Go.'"),
            ("Go. [{'type': 'reasoning', 'text': 'secret'}]", "Go. [{'type':"),
            (
                "I think so.\nPlanning takes time.\nAnswer: Go.",
                "I think so.\nPlanning takes time.\nAnswer: Go.",
            ),
            (r#"{"Reasoning": "secret", "text": "Go."}"#, r#"{"text":"Go."}"#),
            (r#"[{"type": "reasoning", "text": "secret"}, "Go."]"#, r#"["Go."]"#),
            (r#"{"a": "\u003cthink\u003esecret\u003c/think\u003eGo."}"#, r#"{"a":"Go."}"#),
            (r#"{"a": "Go.", "thinking": "One. A secret. Cut o"#, r#"{"a": "Go.","#),
            ("A Thought: this  stays {\"a\": [1, 2]}", "A Thought: this  stays {\"a\": [1, 2]}"),
        ] {
            assert_eq!(visible(output), said);
        }
    }
}
