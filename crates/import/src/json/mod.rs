//! JSON and JSON Lines with a limit on nesting, and errors that name the line.

mod embedded;

use std::borrow::Cow;

pub(crate) use masquerade_core::json::name;
use serde_json::Value;
use serde_json::error::Category;

pub(crate) use self::embedded::{Embedded, embedded};
use crate::limits::{MAX_RUNS, check_nesting, check_run_count};
use crate::{Result, bad_input, ensure};

const TOO_LONG: &str = "a list is longer than the limits of 100,000 tasks and 64 agents allow";

/// Hands over each document in the text, which starts on `first_line` of its file. An error names
/// the line, unless the text is one document and the fault is in what it says.
pub(crate) fn for_each_document(
    text: &str,
    first_line: usize,
    mut take: impl FnMut(&Value) -> Result<()>,
) -> Result<()> {
    let text = prepare(text, first_line)?;
    let mut stream = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let (mut is_first, mut line, mut counted) = (true, first_line, 0);
    loop {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        match stream.next() {
            None => return Ok(()),
            Some(Ok(document)) => {
                let is_alone = line == 1 && text[stream.byte_offset()..].trim_start().is_empty();
                take(&document)
                    .map_err(|error| if is_alone { error } else { error.on_line(line) })?;
            }
            Some(Err(error)) => {
                // In JSON Lines, a record that is cut short only fails on the next line.
                let line = if is_first { first_line + error.line().max(1) - 1 } else { line };
                return Err(cause(&error).on_line(line));
            }
        }
        is_first = false;
    }
}

fn cause(error: &serde_json::Error) -> crate::Error {
    let message = error.to_string();
    let bare = message.rsplit_once(" at line ").map_or(message.as_str(), |(bare, _)| bare);
    match error.classify() {
        Category::Eof => bad_input!("the JSON stops before it is complete"),
        _ => bad_input!("this is not valid JSON ({bare})"),
    }
}

/// Checks the limits, quotes integers too long for 64 bits, as some trace ids are, and makes Python's
/// `NaN` null.
fn prepare(text: &str, first_line: usize) -> Result<Cow<'_, str>> {
    let bytes = text.as_bytes();
    let (mut quoted, mut copied) = (String::new(), 0);
    let (mut at, mut in_string, mut runs) = (0, false, 0);
    // For each list or object that is open, how many more commas it may have.
    let mut open: Vec<usize> = Vec::new();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if in_string => at += 1,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'[' | b'{' => {
                let key = text[..at].trim_end().trim_end_matches(':').trim_end();
                // Each line of `TRACES` has one such list.
                runs += usize::from(key.ends_with("\"agents\""));
                check_run_count(runs)?;
                open.push(most_items(key));
                let line =
                    || bytes[..at].iter().filter(|&&byte| byte == b'\n').count() + first_line;
                check_nesting(open.len()).map_err(|error| error.on_line(line()))?;
            }
            b']' | b'}' => drop(open.pop()),
            b',' => {
                if let Some(left) = open.last_mut() {
                    ensure!(*left > 0, "{TOO_LONG}");
                    *left -= 1;
                }
            }
            b'N' if text[at..].starts_with("NaN") => {
                quoted.extend([&text[copied..at], "null"]);
                copied = at + "NaN".len();
                at = copied - 1;
            }
            b'-' | b'0'..=b'9' => {
                let in_number = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
                let end = at + bytes[at..].iter().take_while(in_number).count();
                if end - at >= 20 && bytes[at..end].iter().all(u8::is_ascii_digit) {
                    quoted.extend([&text[copied..at], "\"", &text[at..end], "\""]);
                    copied = end;
                }
                at = end - 1;
            }
            _ => {}
        }
        at += 1;
    }
    Ok(if copied == 0 { text.into() } else { (quoted + &text[copied..]).into() })
}

/// For the list that follows `key`. A log's list of spans has several for each task.
fn most_items(key: &str) -> usize {
    let is_named = ["\"nodes\"", "\"agents\"", "\"runs\""].iter().any(|name| key.ends_with(name));
    if is_named { MAX_RUNS } else { 20 * MAX_RUNS }
}

/// A field whatever its letter case, in camelCase or snake_case; null if it is missing.
pub(crate) fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !b"_ ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    let alike = || object.as_object()?.iter().find(|(key, _)| letters(key).eq(letters(name)));
    object.get(name).or_else(|| Some(alike()?.1)).unwrap_or(&Value::Null)
}

/// The first of these fields that is present.
pub(crate) fn any_field<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    let mut values = names.iter().map(|name| field(object, name));
    values.find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// The first of these fields that holds text, or nothing.
pub(crate) fn any_text<'a>(object: &'a Value, names: &[&str]) -> &'a str {
    let mut texts = names.iter().filter_map(|name| field(object, name).as_str());
    texts.find(|text| !text.trim().is_empty()).unwrap_or_default().trim()
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Data frames and spreadsheets turn 1 into 1.0 or "1".
pub(crate) fn index(value: &Value) -> Option<usize> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}

/// Everything in a value that is no list or object.
pub(crate) fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

/// Every string in a value that is not empty.
pub(crate) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    leaves(value).into_iter().filter_map(Value::as_str).filter(|text| !text.is_empty())
}

/// Roughly the bytes that a value holds.
pub(crate) fn weight(value: &Value) -> usize {
    // An object's smallest node has room for eleven fields.
    const NODE: usize = 640;
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => {
                NODE + fields.iter().map(|(key, inner)| key.len() + weight(inner)).sum::<usize>()
            }
            _ => 0,
        }
}
