//! One record of a task file, under the field names that benchmarks and people use.

use masquerade_core::{Result, Task, bad_input, ensure, parse_cell};
use serde_json::Value;

use super::numbered::{Choice, LETTERS, Numbering};

pub(crate) const FROM_ZERO: &str = "answer_from_0";
pub(crate) const FROM_ONE: &str = "answer_from_1";
pub(crate) const QUESTION: [&str; 5] = ["question", "problem", "query", "input", "prompt"];
pub(crate) const ANSWER: [&str; 7] =
    [FROM_ZERO, FROM_ONE, "answer", "target", "label", "expected", "solution"];
pub(crate) const CONTEXT: [&str; 3] = ["body", "context", "passage"];
pub(crate) const OPTIONS: [&str; 2] = ["choices", "options"];

pub(crate) enum Entry {
    Task(Task),
    /// Its answer is a number, whose meaning the whole file decides.
    Numbered(Choice),
}

/// The record's keys must be in lower case.
pub(crate) fn entry(record: &Value) -> Result<Entry> {
    let field = |names: &[&str]| names.iter().find_map(|name| text(&record[name]));
    let mut question = field(&QUESTION).ok_or_else(|| bad_input!("there is no question"))?;
    // As HumanEval has it, or as `masquerade tasks` prints it.
    let code = || field(&["entry_point"]).zip(field(&["test"]));
    let printed = || field(&["answer"]).zip(field(&["tests"]).filter(|t| t.contains("def check(")));
    if let Some((answer, tests)) = code().or_else(printed) {
        return Ok(Entry::Task(Task { question, answer, tests: Some(tests) }));
    }
    let answer = field(&ANSWER).ok_or_else(|| bad_input!("there is no answer"))?;

    // SVAMP keeps the story apart, often without its full stop.
    let instruction = || field(&["prompt"]).filter(|prompt| !prompt.contains(&question));
    if let Some(context) = field(&CONTEXT).or_else(instruction) {
        let stop = if context.ends_with(['.', '!', '?', ',', ':']) { "" } else { "." };
        question = format!("{context}{stop} {question}");
    }
    let options = options(record)?;
    if options.len() < 2 {
        return Ok(Entry::Task(Task { question, answer: plain_answer(&answer)?, tests: None }));
    }

    let is_number = |names: &[&str]| names.iter().any(|name| record[name].is_number());
    let has_numbers = OPTIONS.iter().any(|name| record[name][0].is_number());
    let is_typed_alike = !is_number(&ANSWER) || has_numbers || is_number(&LETTERS);
    let choice = Choice { question, answer, options, is_typed_alike, custom: custom(record) };

    // A capital is a letter even if some option is that very text.
    let bare = choice.answer.trim_matches(['(', ')']);
    let lettered = |bare: &str| LETTERS.iter().position(|letter| letter.to_uppercase() == bare);
    let picked = match choice.number() {
        Some(_) if field(&[FROM_ZERO]).is_some() => Numbering::FromZero.pick(&choice),
        Some(_) if field(&[FROM_ONE]).is_some() => Numbering::FromOne.pick(&choice),
        Some(_) => return Ok(Entry::Numbered(choice)),
        None => lettered(bare)
            .or_else(|| choice.place_of_text())
            .or_else(|| lettered(&bare.to_uppercase())),
    };
    choice.task(picked).map(Entry::Task)
}

/// Hugging Face's MMLU counts from 0, and options named `option1` and so on count from 1.
fn custom(record: &Value) -> Option<Numbering> {
    if record["subject"].is_string() && record["choices"].is_array() {
        return Some(Numbering::FromZero);
    }
    let is_first = |name: &String| is_option_name(name, 0) && name.ends_with('1');
    record.as_object()?.keys().any(is_first).then_some(Numbering::FromOne)
}

fn options(record: &Value) -> Result<Vec<String>> {
    let listed = OPTIONS.into_iter().find(|name| !record[name].is_null() && record[name] != "");
    let Some(name) = listed else { return Ok(lettered_fields(record)) };
    let in_cell =
        record[name].as_str().and_then(|cell| super::json::parse_line::<Value>(cell).ok());
    let listed = in_cell.as_ref().unwrap_or(&record[name]);
    match listed.as_array().or(listed["text"].as_array()) {
        Some(list) => list.iter().map(text).collect(),
        None => Some(lettered_fields(listed)).filter(|options| !options.is_empty()),
    }
    .ok_or_else(|| bad_input!("`{name}` is not a JSON list of texts"))
}

/// Whether it is `a`, `option_a`, `choice 1` or the like, for the option at this place.
pub(crate) fn is_option_name(name: &str, at: usize) -> bool {
    let suffix = name.strip_prefix("option").or(name.strip_prefix("choice"));
    let suffix = suffix.map(|suffix| suffix.trim_matches([' ', '_', '-']));
    suffix.unwrap_or(name) == LETTERS[at] || suffix == Some(&(at + 1).to_string())
}

fn lettered_fields(record: &Value) -> Vec<String> {
    let option = |at: usize| {
        let (_, value) = record.as_object()?.iter().find(|(name, _)| is_option_name(name, at))?;
        Some(text(value).unwrap_or_default())
    };
    let mut options: Vec<_> = (0..LETTERS.len()).map_while(option).collect();
    while options.pop_if(|last| last.is_empty()).is_some() {}
    options
}

fn plain_answer(written: &str) -> Result<String> {
    // GSM8K puts the result after its worked solution.
    let answer = written.rsplit("####").next().unwrap_or(written).trim();
    let is_one_line = !answer.is_empty() && !answer.contains('\n');
    ensure!(is_one_line, "the answer is not a single line; is a quote left open?");
    let bare = answer.trim_matches(['(', ')']);
    if LETTERS.iter().any(|letter| bare.eq_ignore_ascii_case(letter)) {
        return Ok(bare.to_uppercase());
    }
    // A comma that does not mark thousands is a decimal comma, as in 2,5 or 1.234,5.
    let has_decimal_comma =
        answer.rsplit_once(',').is_some_and(|(_, decimals)| !decimals.contains('.'));
    let continental =
        || parse_cell(&answer.replace('.', "").replace(',', ".")).filter(|_| has_decimal_comma);
    Ok(parse_cell(answer).or_else(continental).unwrap_or_else(|| answer.into()))
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_string()).filter(|text| !text.is_empty()),
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map(|number| number.to_string())
        }
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
