//! Another method's answers to exported traces: JSON Lines of scores, or of rewritten outputs.

use std::collections::BTreeMap;
use std::mem::discriminant;

use masquerade_core::{Key, Result, bad_input, json};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::logs;

/// Far from where a sum or a difference of scores could overflow.
const LARGEST_SCORE: f64 = 1e100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Answer {
    Scores(Vec<(usize, usize, f64)>),
    Outputs(Vec<String>),
}

/// By the id of each trace. Any bad line stops the reading, since the tables are paired.
pub(crate) fn read_answers(bytes: &[u8]) -> Result<BTreeMap<Key, Answer>> {
    let text = masquerade_files::decoded(bytes)?;
    let records =
        if text.trim().is_empty() { Vec::new() } else { json::records(&text, &["runs"])? };
    let mut answers = BTreeMap::new();
    for (place, record) in records {
        let add = |record: Value| {
            let (id, answer) = answer(&json::lower_keys(record))?;
            if answers
                .values()
                .next()
                .is_some_and(|first| discriminant(first) != discriminant(&answer))
            {
                return Err(bad_input!("the file mixes scores with rewritten traces"));
            }
            answers.insert(id, answer).map_or(Ok(()), |_| Err(bad_input!("{id} comes twice")))
        };
        record.and_then(add).map_err(|error| error.within(&place))?;
    }
    if answers.is_empty() {
        return Err(bad_input!("the file is empty"));
    }
    Ok(answers)
}

fn answer(record: &Value) -> Result<(Key, Answer)> {
    let id = record["id"].as_str().and_then(|id| Key::try_from(id.trim().to_string()).ok());
    let id = id.ok_or_else(|| bad_input!("`id` is missing, or is not an exported trace's"))?;
    let score = |entry: &Value| {
        let [from, to, score] = &entry.as_array()?[..] else { return None };
        let (from, to) = logs::edge(&Value::from([from.clone(), to.clone()]))?;
        Some((from, to, score.as_f64().filter(|score| score.abs() < LARGEST_SCORE)?))
    };
    let answer = match (&record["scores"], &record["agents"]) {
        (Value::Null, Value::Array(agents)) => Answer::Outputs(logs::outputs(agents)?),
        (Value::Null, _) => return Err(bad_input!("there are neither `scores` nor `agents`")),
        (scores, _) => Answer::Scores(
            (scores.as_array().and_then(|entries| entries.iter().map(score).collect()))
                .ok_or_else(|| bad_input!("`scores` must be a list of [from, to, number]"))?,
        ),
    };
    Ok((id, answer))
}
