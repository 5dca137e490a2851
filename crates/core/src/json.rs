//! JSON with limits on nesting and length, and errors that name the line.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Result, bad_input, limits};

/// How far down a header or a first record may stand, below titles and notes.
pub const TITLE_LINES: usize = 20;

/// How deep a document may hold its list of tasks.
const TASK_DEPTH: usize = 3;

/// The version of links, experiments, run files and recordings.
pub const VERSION: u32 = 1;

pub fn check_version(version: u64) -> Result<()> {
    if version == u64::from(VERSION) {
        return Ok(());
    }
    Err(bad_input!(
        "it has format version {version}, and this Masquerade reads version {VERSION}; try a newer release"
    ))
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
    serde_json::from_str(text)
        .map_err(|error| bad_input!("line {}: {}", error.line().max(1), cause(&error)))
}

/// One line of JSON Lines, whose number the caller knows.
pub fn parse_line<T: DeserializeOwned>(line: &str) -> Result<T> {
    check_limits(line)?;
    serde_json::from_str(line).map_err(|error| bad_input!("{}", cause(&error)))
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
    let is_json_lines = !text.trim_start().starts_with('[')
        && lines()
            .take(TITLE_LINES)
            .any(|(n, line)| is_object(if n == 1 { line.trim() } else { line }));
    match parse(text) {
        Ok(Value::Array(list)) => Ok(items(list)),
        Ok(mut object) => match lists
            .iter()
            .find_map(|name| object.get_mut(name)?.as_array_mut().map(std::mem::take))
        {
            Some(list) => Ok(items(list)),
            None => {
                Ok(vec![(format!("line {}", lines().next().map_or(1, |(n, _)| n)), Ok(object))])
            }
        },
        Err(_) if is_json_lines && lines().nth(limits::TASKS).is_some() => {
            Err(limits::too_many_tasks())
        }
        Err(_) if is_json_lines => {
            Ok(lines().map(|(n, line)| (format!("line {n}"), parse_line(line))).collect())
        }
        Err(error) => Err(error),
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

fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let bare = message.rsplit_once(" at line ").map_or(message.as_str(), |(bare, _)| bare);
    match error.classify() {
        serde_json::error::Category::Data => bare.into(),
        serde_json::error::Category::Eof => "the JSON stops before it is complete".into(),
        _ => format!("this is not valid JSON ({bare}, column {})", error.column()),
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
            b'[' | b'{' if open.len() == limits::NESTING => {
                return Err(bad_input!(
                    "the JSON is nested deeper than the limit of {}",
                    limits::NESTING
                ));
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
