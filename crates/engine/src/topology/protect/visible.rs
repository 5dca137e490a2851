//! What an output says once its thinking is gone, and the text inside its JSON.

use std::ops::Range;

use serde_json::Value;

use crate::text::without_thinking;

/// The names of JSON fields, and the types of content blocks, that hold thinking.
const THINKING: [&str; 10] = [
    "thinking",
    "redactedthinking",
    "thought",
    "thoughts",
    "thoughtprocess",
    "reasoning",
    "reasoningcontent",
    "reasoningsteps",
    "chainofthought",
    "scratchpad",
];

/// Without thinking in tags, in JSON fields or in ReAct's "Thought:" lines.
pub(super) fn visible(output: &str) -> String {
    let text = without_thinking(output);
    let text = replace_json(after_react_thoughts(&text), |original, mut value| {
        let whole = value.clone();
        drop_thinking(&mut value);
        if value == whole { original.into() } else { value.to_string() }
    });
    before_unparsed_thinking(&text).trim().into()
}

/// With each JSON value replaced by its strings, one to a line.
pub(super) fn prose(text: &str) -> String {
    replace_json(text, |_, value| format!("\n{}\n", strings(&value).join("\n")))
}

fn after_react_thoughts(text: &str) -> &str {
    let starts_line = |at: &usize| {
        let before = text[..*at].trim_end_matches([' ', '*', '#']);
        before.is_empty() || before.ends_with('\n')
    };
    let Some(thought) = text.match_indices("Thought:").map(|(at, _)| at).find(starts_line) else {
        return text;
    };
    match text[thought..].rsplit_once("Final Answer:") {
        Some((_, answer)) => after_react_thoughts(answer),
        None => &text[..thought],
    }
}

/// JSON that was cut off, or a Python dictionary, has no fields to drop, so all from that key on goes.
fn before_unparsed_thinking(text: &str) -> &str {
    let key_start = |(colon, _): (usize, &str)| {
        let key = text[..colon].trim_end().strip_suffix(['"', '\''])?;
        let start = key.rfind(['"', '\''])?;
        is_thinking(&key[start + 1..]).then_some(start)
    };
    &text[..text.match_indices(':').find_map(key_start).unwrap_or(text.len())]
}

fn is_thinking(name: &str) -> bool {
    THINKING.contains(&name.to_lowercase().replace(['_', '-', ' '], "").as_str())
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

fn first_json(text: &str) -> Option<(Range<usize>, Value)> {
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
