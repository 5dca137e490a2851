//! Tasks from GSM8K, SVAMP, MMLU and HumanEval as published, or from any table of them.

use masquerade_core::json::{self, Record};
use masquerade_core::{Result, Task, bad_input, ensure, limits};
use serde::Serialize;
use serde_json::{Map, Value};

use super::numbered::Numbering;
use super::table::{self, Row};
use super::task_record::{ANSWER, Entry, QUESTION, entry};

/// MMLU's files have no header.
const MMLU_COLUMNS: [&str; 6] = ["question", "a", "b", "c", "d", "answer"];
/// Where a JSON object may keep its tasks.
pub(crate) const LISTS: [&str; 4] = ["tasks", "examples", "data", "questions"];

#[derive(Debug, Clone, PartialEq, Serialize, serde::Deserialize)]
pub struct TaskFile {
    pub tasks: Vec<Task>,
    /// One for each row that could not be read, with its line and the cause.
    pub warnings: Vec<String>,
}

pub fn read_tasks(bytes: &[u8]) -> Result<TaskFile> {
    parse_tasks(&super::text_of(bytes)?)
}

pub fn parse_tasks(text: &str) -> Result<TaskFile> {
    ensure!(!text.trim_start().is_empty(), "the file is empty");
    let (as_json, as_table) = (|| json::records(text, &LISTS), || table_records(text));
    let records = match text.trim_start().starts_with(['[', '{']) {
        true => as_json().or_else(|error| as_table().or(Err(error)))?,
        false => as_table().or_else(|error| as_json().or(Err(error)))?,
    };
    limits::check_task_count(records.len())?;

    let read = |(place, record): Record| (place, record.and_then(|r| entry(&json::lower_keys(r))));
    let entries: Vec<_> = records.into_iter().map(read).collect();
    let numbered = entries.iter().filter_map(|(_, entry)| match entry {
        Ok(Entry::Numbered(choice)) => Some(choice),
        _ => None,
    });
    let numbering = Numbering::of(&numbered.collect::<Vec<_>>());

    let mut file = TaskFile { tasks: Vec::new(), warnings: Vec::new() };
    for (place, entry) in entries {
        let task = entry.and_then(|entry| match entry {
            Entry::Task(task) => Ok(task),
            Entry::Numbered(choice) => {
                let picked = numbering.clone()?.pick(&choice);
                choice.task(picked)
            }
        });
        match task {
            Ok(task) => file.tasks.push(task),
            Err(error) => file.warnings.push(format!("{place}: {error}")),
        }
    }
    match file.warnings.first() {
        Some(first) if file.tasks.is_empty() => Err(bad_input!("no task could be read; {first}")),
        _ => Ok(file),
    }
}

pub(crate) fn is_mmlu(row: &Row) -> bool {
    let cells = row.names();
    cells.len() >= 6
        && MMLU_COLUMNS[1..5].contains(&cells[5].as_str())
        && cells[6..].iter().all(String::is_empty)
}

fn table_records(text: &str) -> Result<Vec<Record>> {
    let is_header = |row: &Row| row.has_any(&QUESTION) && row.has_any(&ANSWER);
    for reading in table::readings(text)? {
        let (start, columns) = match reading.head.iter().position(is_header) {
            Some(header) => (header + 1, reading.head[header].names()),
            None if reading.head.iter().any(is_mmlu) => {
                (0, MMLU_COLUMNS.map(String::from).to_vec())
            }
            None => continue,
        };
        let rows = reading.rows()?.into_iter().skip(start).filter(|row| row.names() != columns);
        let placed = |row: Row| (row.place(), record(&columns, row, reading.delimiter));
        return Ok(rows.map(placed).collect());
    }
    Err(bad_input!(
        "line 1: found neither a header with `question` and `answer` columns, nor MMLU's six \
         columns, nor JSON"
    ))
}

fn record(columns: &[String], row: Row, delimiter: u8) -> Result<Value> {
    row.fits(columns)?;
    let mut fields = Map::new();
    // One column has the answers: an empty cell there is not filled from a `label` beside it.
    let answers = ANSWER.iter().find(|usual| columns.iter().any(|name| name == *usual));
    let is_spare =
        |name: &&String| ANSWER.contains(&name.as_str()) && answers != Some(&name.as_str());
    for (name, cell) in columns.iter().zip(row.cells).filter(|(name, _)| !is_spare(name)) {
        let is_answer = ANSWER.contains(&name.as_str());
        let is_unclear = delimiter == b';' && is_answer && is_ambiguous(&cell);
        ensure!(
            !is_unclear,
            "{cell} could be thousands or decimals; drop the mark, or add a decimal"
        );
        let is_read = is_answer || QUESTION.contains(&name.as_str());
        let is_new = fields.insert(name.clone(), cell.into()).is_none();
        ensure!(is_new || !is_read, "two columns are named `{name}`");
    }
    Ok(fields.into())
}

/// Files with semicolons come from places where 1.250 and 1,250 can each mean either number.
fn is_ambiguous(number: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let Some((left, right)) = number.trim_start_matches('-').split_once(['.', ',']) else {
        return false;
    };
    let is_group = (1..=3).contains(&left.len()) && left != "0" && right.len() == 3;
    is_group && is_digits(left) && is_digits(right)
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
        let sky = "Sky?\n(A) red\n(B) blue";
        let gsm8k = r#"{"question": "Twice 600?", "answer": "2*600=<<2*600=1200>>\n#### 1,200"}"#;
        let svamp = r#"[{"Body": "Bo has 5 figs", "Question": "How many?", "Answer": 5.0}]"#;
        let hub_mmlu = r#"{"question": "Sky, by day?", "choices": ["red", "blue", "None", 4], "subject": "s", "answer": 1}"#;
        let keyed =
            r#"{"question": "Sky?", "options": {"A": "red", "B": "blue"}, "answer": "blue"}"#;
        let arc = r#"{"question": "First?", "choices": {"text": ["z", "a"]}, "answer": "a"}"#;
        let marked = "\u{feff}\"question\",answer\r\nLargest planet?,Jupiter\r\n";
        let titled = "My quiz\n\nID;Question ;ANSWER;\n1;Half of 5, please?;2,5;\n";
        let cases = [
            (gsm8k, "Twice 600?", "1200"),
            (svamp, "Bo has 5 figs. How many?", "5"),
            ("\"Sky, by day?\",red,blue,None,4,B\n", mmlu, "B"),
            (hub_mmlu, mmlu, "B"),
            (r#"{"examples": [{"input": "Which?", "target": "(c)"}]}"#, "Which?", "C"),
            (marked, "Largest planet?", "Jupiter"),
            (titled, "Half of 5, please?", "2.5"),
            ("question,Option A,option_b,answer\nSky?,red,blue,b\n", sky, "B"),
            (keyed, sky, "B"),
            (arc, "First?\n(A) z\n(B) a", "B"),
            ("question,answer\nMany?,1E+06\n", "Many?", "1000000"),
            ("question;answer\nFew?;-2,50E-03\n", "Few?", "-0.0025"),
            ("question,answer\nPart?,-\\dfrac{3}{4}\n", "Part?", "-0.75"),
            ("question,context,answer\nHow many?,Bo has 5.,5\n", "Bo has 5. How many?", "5"),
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
            ("question,answer\n\"Open?,4\nNext?,6\n\"Red, or blue?\",red\n", "lines 2 to 4"),
            ("question;answer\nCost?;1.250\n", "thousands or decimals"),
            ("question,choices,answer\nSky?,red or blue,1\n", "`choices` is not a JSON list"),
            (&"[".repeat(65), "nested deeper"),
            (&too_many, "the limit is 100,000"),
        ];
        for (file, cause) in cases {
            let message = read_tasks(file.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
