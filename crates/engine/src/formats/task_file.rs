//! Tasks from GSM8K, SVAMP and MMLU as published, or from any table of questions and answers.

use serde::Serialize;
use serde_json::{Map, Value};

use super::json::{self, Record};
use super::table::{self, Row};
use crate::error::bad_input;
use crate::tasks::{Task, parse_number};
use crate::{Result, limits};

const QUESTION: [&str; 5] = ["question", "input", "prompt", "problem", "query"];
const ANSWER: [&str; 5] = ["answer", "target", "label", "expected", "solution"];
const LETTERS: [&str; 10] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"];
/// MMLU's files have no header.
const MMLU_COLUMNS: [&str; 6] = ["question", "a", "b", "c", "d", "answer"];
/// How far down a header or a first record may stand, below titles and notes.
const TITLE_ROWS: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct TaskFile {
    pub tasks: Vec<Task>,
    /// One for each row that could not be read, with its line and the cause.
    pub warnings: Vec<String>,
}

pub fn read_tasks(bytes: &[u8]) -> Result<TaskFile> {
    let text = super::decode_text(bytes)?;
    let records = match text.trim_start().chars().next() {
        None => return Err(bad_input!("the file is empty")),
        Some('[' | '{') => json::records(&text, &["tasks", "examples", "data", "questions"])
            .or_else(|error| table_records(&text).map_err(|_| error))?,
        Some(_) => table_records(&text)?,
    };
    limits::check_task_count(records.len())?;

    let mut file = TaskFile { tasks: Vec::new(), warnings: Vec::new() };
    for (place, record) in records {
        match record.and_then(|record| task(&json::lower_keys(record))) {
            Ok(task) => file.tasks.push(task),
            Err(error) => file.warnings.push(format!("{place}: {error}")),
        }
    }
    match file.warnings.first() {
        Some(first) if file.tasks.is_empty() => Err(bad_input!("no task could be read; {first}")),
        _ => Ok(file),
    }
}

fn table_records(text: &str) -> Result<Vec<Record>> {
    let names = |row: &Row| row.cells.iter().map(|cell| cell.to_lowercase()).collect::<Vec<_>>();
    let is_header = |row: &Row| {
        [QUESTION, ANSWER]
            .iter()
            .all(|known| names(row).iter().any(|n| known.contains(&n.as_str())))
    };
    let is_mmlu = |row: &Row| {
        let cells = names(row);
        cells.len() >= 6
            && LETTERS[..4].contains(&cells[5].as_str())
            && cells[6..].iter().all(String::is_empty)
    };
    for mut rows in table::readings(text) {
        let columns = match rows.iter().take(TITLE_ROWS).position(is_header) {
            Some(header) => {
                rows.drain(..=header).next_back().map(|row| names(&row)).unwrap_or_default()
            }
            None if rows.iter().take(TITLE_ROWS).any(is_mmlu) => {
                MMLU_COLUMNS.map(String::from).to_vec()
            }
            None => continue,
        };
        let records = rows.into_iter().filter(|row| names(row) != columns);
        return Ok(records
            .map(|row| (format!("line {}", row.line), record(&columns, row.cells)))
            .collect());
    }
    Err(bad_input!(
        "line 1: found neither a header with `question` and `answer` columns, nor MMLU's six \
         columns, nor JSON"
    ))
}

fn record(columns: &[String], cells: Vec<String>) -> Result<Value> {
    let named = columns.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    if cells.len() < named || cells[named..].iter().any(|cell| !cell.is_empty()) {
        return Err(bad_input!(
            "{} cells against {named} columns; a stray comma or quote?",
            cells.len()
        ));
    }
    let mut fields = Map::new();
    for (name, cell) in columns.iter().zip(cells) {
        let is_read = QUESTION.contains(&name.as_str()) || ANSWER.contains(&name.as_str());
        if fields.insert(name.clone(), cell.into()).is_some() && is_read {
            return Err(bad_input!("two columns are named `{name}`"));
        }
    }
    Ok(fields.into())
}

fn task(record: &Value) -> Result<Task> {
    let field = |names: &[&str]| names.iter().find_map(|name| text(&record[name]));
    let mut question = field(&QUESTION).ok_or_else(|| bad_input!("there is no question"))?;
    let answer = field(&ANSWER).ok_or_else(|| bad_input!("there is no answer"))?;

    // SVAMP keeps the story apart, often without its full stop.
    if let Some(body) = field(&["body"]) {
        let stop = if body.ends_with(['.', '!', '?', ',']) { "" } else { "." };
        question = format!("{body}{stop} {question}");
    }
    let options: Vec<String> =
        match ["choices", "options"].iter().find_map(|name| record[name].as_array()) {
            Some(listed) => listed.iter().map(|option| text(option).unwrap_or_default()).collect(),
            None => (LETTERS.iter().map_while(|letter| record.get(letter)))
                .map(|o| text(o).unwrap_or_default())
                .collect(),
        };
    if options.len() < 2 {
        return Ok(Task { question, answer: plain_answer(&answer)? });
    }

    // The hub's copy of MMLU gives the answer as an index.
    let index = record["answer"].as_u64().map(|index| index as usize);
    let lettered = LETTERS
        .iter()
        .position(|letter| answer.trim_matches(['(', ')']).eq_ignore_ascii_case(letter));
    let picked = lettered.or(index).or_else(|| options.iter().position(|option| *option == answer));
    let picked = picked.filter(|&picked| picked < options.len() && options.len() <= LETTERS.len());
    let picked = picked
        .ok_or_else(|| bad_input!("the answer {answer:?} is not one of up to ten options"))?;
    for (letter, option) in LETTERS.iter().zip(&options) {
        question.push_str(&format!("\n({}) {option}", letter.to_uppercase()));
    }
    Ok(Task { question, answer: LETTERS[picked].to_uppercase() })
}

fn plain_answer(written: &str) -> Result<String> {
    // GSM8K puts the result after its worked solution.
    let answer = written.rsplit("####").next().unwrap_or(written).trim();
    if answer.is_empty() || answer.contains('\n') {
        return Err(bad_input!("the answer is not a single line; is a quote left open?"));
    }
    let bare = answer.trim_matches(['(', ')']);
    if LETTERS.iter().any(|letter| bare.eq_ignore_ascii_case(letter)) {
        return Ok(bare.to_uppercase());
    }
    // A comma that does not mark thousands is a decimal comma, as in 2,5 or 1.234,5.
    let has_decimal_comma =
        answer.rsplit_once(',').is_some_and(|(_, decimals)| !decimals.contains('.'));
    let continental =
        || parse_number(&answer.replace('.', "").replace(',', ".")).filter(|_| has_decimal_comma);
    Ok(parse_number(answer).or_else(continental).unwrap_or_else(|| answer.into()))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str) -> (Vec<(String, String)>, Vec<String>) {
        let file = read_tasks(file.as_bytes()).unwrap();
        (file.tasks.into_iter().map(|task| (task.question, task.answer)).collect(), file.warnings)
    }

    #[test]
    fn reads_published_and_everyday_formats() {
        let mmlu = "Sky, by day?\n(A) red\n(B) blue\n(C) None\n(D) 4";
        let cases = [
            (
                r#"{"question": "Twice 600?", "answer": "2*600=<<2*600=1200>>\n#### 1,200"}"#,
                "Twice 600?",
                "1200",
            ),
            (
                r#"[{"Body": "Bo has 5 figs", "Question": "How many?", "Answer": 5.0}]"#,
                "Bo has 5 figs. How many?",
                "5",
            ),
            ("\"Sky, by day?\",red,blue,None,4,B\n", mmlu, "B"),
            (
                r#"{"question": "Sky, by day?", "choices": ["red", "blue", "None", 4], "answer": 1}"#,
                mmlu,
                "B",
            ),
            (r#"{"examples": [{"input": "Which?", "target": "(c)"}]}"#, "Which?", "C"),
            (
                "\u{feff}\"question\",answer\r\nLargest planet?,Jupiter\r\n",
                "Largest planet?",
                "Jupiter",
            ),
            (
                "My quiz\n\nID;Question ;ANSWER;\n1;Half of 5, please?;2,5;\n",
                "Half of 5, please?",
                "2.5",
            ),
            ("question\tanswer\nCost?\t$1,450.00\n", "Cost?", "1450"),
        ];
        for (file, question, answer) in cases {
            assert_eq!(read(file), (vec![(question.into(), answer.into())], vec![]), "{file}");
        }
    }

    #[test]
    fn skips_blank_rows_and_reports_broken_ones_by_line() {
        let (tasks, warnings) =
            read("id,question,answer\n1,Half of 8?,4\n,\n2,Red, or blue?,red\n\n\n3,Why?,\n");
        assert_eq!(tasks.len(), 1);
        assert!(warnings[0].starts_with("line 4: 4 cells against 3"), "{warnings:?}");
        assert_eq!(warnings[1], "line 7: there is no answer");

        let (tasks, warnings) = read(
            "{\"question\":\"3-3?\",\"answer\":0}\n  \n{\"question\":\"2*4?\",\"answer\":8}\n\n{oops\n",
        );
        assert_eq!(tasks, [("3-3?".into(), "0".into()), ("2*4?".into(), "8".into())]);
        assert!(warnings[0].starts_with("line 5: this is not valid JSON"), "{warnings:?}");
    }

    #[test]
    fn names_the_cause_when_nothing_can_be_read() {
        let too_many = format!("question,answer\n{}", "q,1\n".repeat(100_001));
        let cases = [
            (" \n", "empty"),
            ("name,age\nBo,3\n", "neither a header"),
            ("[\n{\"question\": \"a\",\n", "line 3: the JSON stops"),
            ("{\"question\": \"a\"}", "line 1: there is no answer"),
            ("question,answer\na,\"1\nb,2\n", "is a quote left open"),
            (&"[".repeat(65), "nested deeper"),
            (&too_many, "the limit is 100,000"),
        ];
        for (file, cause) in cases {
            let message = read_tasks(file.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
