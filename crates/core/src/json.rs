//! JSON with limits on nesting and length, and errors that name the line.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::error::Category;

use crate::limits::{self, NESTING};
use crate::{Error, Result, bad_input, ensure};

/// How far down a header or a first record may stand, below titles and notes.
pub const TITLE_LINES: usize = 20;

/// How deep a document may hold its list of tasks.
const TASK_DEPTH: usize = 3;

/// The version of links, experiments, run files and recordings.
pub const VERSION: u32 = 1;

pub fn check_version(version: u64) -> Result<()> {
    ensure!(
        version == u64::from(VERSION),
        "it has format version {version}, and this Masquerade reads version {VERSION}; try a newer release"
    );
    Ok(())
}

/// A document with a `version`. `otherwise` says what it is not, should it have none.
pub fn parse_versioned<T: DeserializeOwned>(text: &str, otherwise: &str) -> Result<T> {
    let read = || {
        let version = parse::<Value>(text)?["version"].as_u64();
        version.ok_or_else(|| bad_input!("it has no `version`, which is a whole number"))
    };
    check_version(read().map_err(|error| error.within(otherwise))?)?;
    parse(text)
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our values have string keys")
}

/// A whole document.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    check_limits(text)?;
    serde_json::from_str(text).map_err(|error| cause(&error).on_line(error.line().max(1)))
}

/// One line of JSON Lines, whose number the caller knows.
pub fn parse_line<T: DeserializeOwned>(line: &str) -> Result<T> {
    check_limits(line)?;
    serde_json::from_str(line).map_err(|error| cause(&error))
}

/// A record, or why it cannot be read, with its place in the file.
pub type Record = (String, Result<Value>);

/// The records of JSON Lines, of an array, or of an object that holds one under one of `lists`.
pub fn records(text: &str, lists: &[&str]) -> Result<Vec<Record>> {
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    let items = |items: Vec<Value>| {
        (1..).zip(items).map(|(n, item)| (format!("item {n}"), Ok(item))).collect()
    };
    let is_object = |line: &str| line.starts_with('{') && parse_line::<Value>(line).is_ok();
    let opens = |(n, line): (usize, &str)| is_object(if n == 1 { line.trim() } else { line });
    let is_json_lines =
        || !text.trim_start().starts_with('[') && lines().take(TITLE_LINES).any(opens);
    match parse(text) {
        Ok(Value::Array(list)) => Ok(items(list)),
        Ok(mut object) => {
            let take_list = |name| object.get_mut(name)?.as_array_mut().map(std::mem::take);
            let list = lists.iter().find_map(take_list);
            let line = lines().next().map_or(1, |(number, _)| number);
            Ok(list.map_or_else(|| vec![(format!("line {line}"), Ok(object))], items))
        }
        Err(error) if !is_json_lines() => Err(error),
        Err(_) if lines().nth(limits::TASKS).is_some() => Err(limits::too_many_tasks()),
        Err(_) => Ok(lines().map(|(n, line)| (format!("line {n}"), parse_line(line))).collect()),
    }
}

/// Ids may be numbers.
pub fn name(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Lower-cases an object's keys, as people write them in any case.
pub fn lower_keys(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.into_iter().map(|(k, v)| (k.trim().to_lowercase(), lower_keys(v))).collect()
        }
        Value::Array(items) => items.into_iter().map(lower_keys).collect(),
        other => other,
    }
}

fn cause(error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let bare = message.rsplit_once(" at line ").map_or(message.as_str(), |(bare, _)| bare);
    match error.classify() {
        Category::Data => bad_input!("{bare}"),
        Category::Eof => bad_input!("the JSON stops before it is complete"),
        _ => bad_input!("this is not valid JSON ({bare}, column {})", error.column()),
    }
}

/// One quick pass, before the values can fill the memory. Like the parser, it reads one value only.
fn check_limits(text: &str) -> Result<()> {
    if !text.trim_start().starts_with(['[', '{']) {
        return Ok(());
    }
    // The items so far of each list or object that is open.
    let (mut open, mut bytes) = (Vec::new(), text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(b'\\') {
                    bytes.next();
                }
            }
            b'[' | b'{' if open.len() == NESTING => {
                return Err(bad_input!("the JSON is nested deeper than the limit of {NESTING}"));
            }
            b'[' | b'{' => open.push(1),
            b']' | b'}' if open.len() == 1 => break,
            b']' | b'}' => drop(open.pop()),
            b',' => {
                // Deeper down, a report has a few figures for each task.
                let most = limits::TASKS * if open.len() <= TASK_DEPTH { 1 } else { 10 };
                let Some(items) = open.last_mut() else { continue };
                *items += 1;
                if *items > most {
                    return Err(bad_input!(
                        "a list has over {most} items; the limit is 100,000 tasks, and 64 agents"
                    ));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
