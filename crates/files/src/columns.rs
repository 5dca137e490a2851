//! Which column holds what: a first guess from the usual names, which the user can correct.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use masquerade_core::json::{self, Record};
use masquerade_core::{Result, bad_input};
use serde_json::{Map, Value};

use super::numbered::LETTERS;
use super::outcomes::{CATEGORY, IGNORED};
use super::rows::{BREAKS_RULES, TASK};
use super::table::{self, Reading};
use super::task_file::{LISTS, is_mmlu};
use super::task_record::{ANSWER, CONTEXT, FROM_ONE, FROM_ZERO, OPTIONS, QUESTION, is_option_name};

/// Beside a question, this column is its instruction.
const PROMPT: &str = "prompt";
const ROWS_SHOWN: usize = 3;
const MOST_FIELDS: usize = 100;
const LONGEST_CELL: usize = 80;

/// A kind of file that has columns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sheet {
    Tasks,
    Outcomes,
    OfficeTasks,
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Question,
    Answer,
    /// The place of the right option, where the first is 0.
    AnswerFromZero,
    AnswerFromOne,
    Context,
    /// One option of a choice.
    Option,
    /// All the options, as a list.
    Options,
    Category,
    BreaksRules,
    /// One agent's outcomes.
    Agent,
    Ignored,
}

/// The top of a table, or of a list of JSON records.
#[derive(Debug, Clone, PartialEq)]
pub struct Preview {
    pub sheet: Sheet,
    pub columns: Vec<(String, Part)>,
    pub rows: Vec<Vec<String>>,
}

enum Layout<'a> {
    /// With the place of its header.
    Table(Reading<'a>, usize),
    Json(Vec<Record>),
}

impl Part {
    pub fn name(self) -> &'static str {
        match self {
            Self::Question => "question",
            Self::Answer => "answer",
            Self::AnswerFromZero => FROM_ZERO,
            Self::AnswerFromOne => FROM_ONE,
            Self::Context => "context",
            Self::Option => "option",
            Self::Options => "options",
            Self::Category => "category",
            Self::BreaksRules => "breaks_rules",
            Self::Agent => "agent",
            Self::Ignored => "ignored",
        }
    }

    /// The first that a file has is the one that is read.
    fn usual_names(self, sheet: Sheet) -> &'static [&'static str] {
        match self {
            Self::Question if sheet == Sheet::OfficeTasks => &TASK,
            Self::Question => &QUESTION,
            Self::Answer => &ANSWER,
            Self::AnswerFromZero => &[FROM_ZERO],
            Self::AnswerFromOne => &[FROM_ONE],
            Self::Context => &CONTEXT,
            Self::Options => &OPTIONS,
            Self::Category => &CATEGORY,
            Self::BreaksRules => &BREAKS_RULES,
            Self::Option | Self::Agent | Self::Ignored => &[],
        }
    }
}

impl Sheet {
    pub fn parts(self) -> &'static [Part] {
        use Part::*;
        match self {
            Self::Tasks => &[
                Question,
                Answer,
                Context,
                Option,
                Options,
                Ignored,
                AnswerFromZero,
                AnswerFromOne,
            ],
            Self::Outcomes => &[Question, Category, Agent, Ignored],
            Self::OfficeTasks => &[Question, Category, BreaksRules, Ignored],
        }
    }

    /// Nothing for a file with no columns to choose from, such as MMLU's.
    pub fn preview(self, text: &str) -> Option<Preview> {
        let (names, rows): (Vec<_>, Vec<Vec<_>>) = match self.layout(text)? {
            Layout::Table(reading, header) => {
                let mut rows = reading.head.into_iter().skip(header).map(|row| row.cells);
                (rows.next()?, rows.take(ROWS_SHOWN).collect())
            }
            Layout::Json(records) => json_table(&records)?,
        };
        let shortened = |cell: &String| match cell.char_indices().nth(LONGEST_CELL) {
            Some((end, _)) => format!("{}…", &cell[..end]),
            None => cell.clone(),
        };
        let rows =
            rows.iter().map(|row| row.iter().take(names.len()).map(shortened).collect()).collect();
        let (parts, is_code) = (self.guess(&names), names.iter().any(|name| name == "entry_point"));
        let columns = names.into_iter().zip(parts).collect();
        (!is_code).then_some(Preview { sheet: self, columns, rows })
    }

    fn guess(self, names: &[String]) -> Vec<Part> {
        let names: Vec<_> = names.iter().map(|name| name.trim().to_lowercase()).collect();
        let is_ignored = |name: &str| IGNORED.contains(&name) || ANSWER.contains(&name);
        let is_there = |at: &usize| names.iter().any(|name| is_option_name(name, *at));
        let options = (0..LETTERS.len()).take_while(is_there).count();
        let otherwise = |name: &String| match self {
            Self::Outcomes if !is_ignored(name) => Part::Agent,
            Self::Tasks if (0..options).any(|at| is_option_name(name, at)) => Part::Option,
            _ => Part::Ignored,
        };
        let mut parts: Vec<_> = names.iter().map(otherwise).collect();
        let place = |usual: &&str| names.iter().position(|name| name == usual);
        for &part in self.parts() {
            if let Some(at) = part.usual_names(self).iter().find_map(place) {
                parts[at] = part;
            }
        }
        let lacks_context = self == Self::Tasks && !parts.contains(&Part::Context);
        if let Some(at) = place(&PROMPT).filter(|&at| lacks_context && parts[at] == Part::Ignored) {
            parts[at] = Part::Context;
        }
        parts
    }

    fn layout(self, text: &str) -> Option<Layout<'_>> {
        if text.trim_start().starts_with(['[', '{']) {
            let records = json::records(text, &LISTS).ok().filter(|_| self != Self::Outcomes);
            return records.map(Layout::Json);
        }
        let readings = table::readings(text).ok()?;
        // The header has the most usual names, and failing that the most rows like it below.
        let merit = |head: &[table::Row], at: usize| {
            let cells = &head[at].cells;
            let usual =
                self.guess(cells).into_iter().filter(|part| !part.usual_names(self).is_empty());
            let width = table::width(cells);
            let fitting = head[at + 1..].iter().filter(|row| row.cells.len() == cells.len());
            (usual.count(), width > 1, fitting.count(), Reverse(at), width)
        };
        let best =
            |reading: &Reading| (0..reading.head.len()).map(|at| merit(&reading.head, at)).max();
        let headed =
            readings.into_iter().rev().filter_map(|reading| Some((best(&reading)?, reading)));
        let ((usual, _, _, Reverse(at), _), reading) = headed.max_by_key(|(merit, _)| *merit)?;
        let is_headless = self == Self::Tasks && usual == 0 && reading.head.iter().any(is_mmlu);
        (!is_headless).then_some(Layout::Table(reading, at))
    }
}

/// The names of the records' fields, and the first few records under them.
fn json_table(records: &[Record]) -> Option<(Vec<String>, Vec<Vec<String>>)> {
    let objects = || records.iter().filter_map(|record| record.1.as_ref().ok()?.as_object());
    let names: BTreeSet<_> = objects().flat_map(Map::keys).collect();
    (1..=MOST_FIELDS).contains(&names.len()).then_some(())?;
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let rows = objects().take(ROWS_SHOWN).map(|object| {
        names.iter().map(|&name| object.get(name).map(cell).unwrap_or_default()).collect()
    });
    Some((names.iter().copied().cloned().collect(), rows.collect()))
}

impl Preview {
    /// Takes the part from any other column, if only one can have it.
    pub fn assign(&mut self, column: usize, part: Part) {
        let is_answer = |part: Part| ANSWER.contains(&part.name());
        let is_single = !part.usual_names(self.sheet).is_empty();
        for (at, (_, held)) in self.columns.iter_mut().enumerate() {
            if at == column {
                *held = part;
            } else if is_single && *held == part || is_answer(*held) && is_answer(part) {
                *held = Part::Ignored;
            }
        }
    }

    /// The file that this came from, with its columns under the usual names. A table keeps its line numbers.
    pub fn relabel(&self, text: &str) -> Result<String> {
        // The answer names an option by its own letter, wherever its column stands.
        let own_letter = |name: &str| {
            (0..LETTERS.len()).find(|&at| is_option_name(&name.trim().to_lowercase(), at))
        };
        let options = self.columns.iter().filter(|column| column.1 == Part::Option);
        let own: Option<Vec<_>> = options.map(|(name, _)| own_letter(name)).collect();
        let is_whole_run = |own: &Vec<usize>| (0..own.len()).all(|at| own.contains(&at));
        let places = own.filter(is_whole_run).unwrap_or_else(|| (0..LETTERS.len()).collect());
        let mut letters = places.into_iter().map(|at| LETTERS[at].to_string());
        let name = |(name, part): &(String, Part)| match part {
            Part::Agent if self.sheet.guess(std::slice::from_ref(name)) == [Part::Agent] => {
                Ok(name.clone())
            }
            Part::Agent => Ok(format!("{name} (agent)")),
            Part::Ignored => Ok(if name.is_empty() { "" } else { "id" }.into()),
            Part::Context if name.eq_ignore_ascii_case(PROMPT) => Ok(PROMPT.into()),
            Part::Option => letters.next().ok_or(bad_input!("a task takes at most 10 options")),
            part => Ok(part.name().into()),
        };
        let names = self.columns.iter().map(name).collect::<Result<Vec<_>>>()?;
        match self.sheet.layout(text).ok_or_else(|| bad_input!("it has no columns to name"))? {
            Layout::Json(records) => {
                let line = |(place, record): Record| {
                    let record = record.map_err(|error| error.within(&place))?;
                    let cells = self.columns.iter().map(|(old, _)| record[old].clone());
                    let fields = names.iter().zip(cells);
                    Ok(json::to_json(&fields.collect::<Value>()) + "\n")
                };
                records.into_iter().map(line).collect()
            }
            Layout::Table(reading, header) => with_header(text, &reading, header, &names),
        }
    }
}

fn with_header(text: &str, reading: &Reading, header: usize, names: &[String]) -> Result<String> {
    let quoted = |name: &String| format!("\"{}\"", name.replace('"', "\"\"").replace('\n', " "));
    let new = names.iter().map(quoted).join(&char::from(reading.delimiter).to_string());
    let mut lines: Vec<_> = text.lines().collect();
    // Files that were joined repeat their header.
    for row in reading.rows()?.iter().filter(|row| row.cells == reading.head[header].cells) {
        let old = lines.iter_mut().take(*row.lines.end()).skip(row.lines.start() - 1);
        old.enumerate().for_each(|(at, line)| *line = if at == 0 { &new } else { "" });
    }
    Ok(lines.join("\n") + "\n")
}

#[cfg(test)]
mod tests {
    use super::Part::{Agent, Answer, Category, Ignored, Question};
    use super::*;
    use crate::{read_outcomes, read_tasks};

    fn parts(preview: &Preview) -> Vec<Part> {
        preview.columns.iter().map(|column| column.1).collect()
    }

    #[test]
    fn columns_with_other_names_can_be_named_and_lines_keep_their_numbers() {
        let file =
            "Mein Quiz\n\nNr;Frage;Lösung\n1;Rot, oder blau?;rot\n2;Leer?;\nNr;Frage;Lösung\n";
        let mut preview = Sheet::Tasks.preview(file).unwrap();
        assert_eq!((parts(&preview), &*preview.rows[0][1]), (vec![Ignored; 3], "Rot, oder blau?"));
        preview.assign(1, Question);
        preview.assign(2, Answer);
        let read = read_tasks(preview.relabel(file).unwrap().as_bytes()).unwrap();
        assert_eq!((read.tasks.len(), &*read.tasks[0].answer), (1, "rot"));
        assert_eq!(read.warnings, ["line 5: there is no answer"]);
    }

    #[test]
    fn a_wrong_guess_in_json_can_be_corrected() {
        let file = r#"{"input": "Sky?", "label": "easy", "truth": "blue"}"#;
        let mut preview = Sheet::Tasks.preview(file).unwrap();
        assert_eq!(parts(&preview), [Question, Answer, Ignored]);
        preview.assign(2, Answer);
        let read = read_tasks(preview.relabel(file).unwrap().as_bytes()).unwrap();
        assert_eq!(read.tasks[0].answer, "blue");
    }

    #[test]
    fn a_column_of_notes_can_be_set_aside_from_the_agents() {
        let file = "id,query,subject,Ann,notes\n1,Why?,art,1,hard\n";
        let mut preview = Sheet::Outcomes.preview(file).unwrap();
        assert_eq!(parts(&preview), [Ignored, Question, Category, Agent, Agent]);
        preview.assign(4, Ignored);
        let read = read_outcomes(preview.relabel(file).unwrap().as_bytes()).unwrap();
        assert_eq!(read.agents, ["Ann"]);
        assert_eq!(Sheet::Tasks.preview("Sky?,red,blue,green,grey,B\n"), None);
    }

    #[test]
    fn naming_one_column_changes_nothing_else() {
        let cases = [
            (",Frage,answer\n0,Why?,1\n1,How?,2\n", "Why?", "1"),
            ("Frage;answer\nIst 1,5+1?;2,5\nIst 2,5+1?;3,5\n", "Ist 1,5+1?", "2.5"),
            ("i,Frage,B,A,answer\n0,Sky?,blue,red,B\n", "Sky?\n(A) red\n(B) blue", "B"),
            ("Frage,answer,label\nSkipped?,,easy\nWhy?,1,hard\n", "Why?", "1"),
            ("Frage,answer,\nRed, or blue?,red\nWhy?,1,\nHow?,1,\nWho?,1,\n", "Why?", "1"),
            (
                "{\"Frage\": \"None?\"}\n{\"Frage\": \"Why?\", \"context\": \"So.\", \"answer\": 1}",
                "So. Why?",
                "1",
            ),
        ];
        for (file, question, answer) in cases {
            let mut preview = Sheet::Tasks.preview(file).unwrap();
            let column = preview.columns.iter().position(|column| column.0 == "Frage");
            preview.assign(column.expect(file), Question);
            let usual = file.replace("Frage", "question");
            for text in [preview.relabel(file).unwrap(), usual] {
                let task = read_tasks(text.as_bytes()).unwrap().tasks.remove(0);
                assert_eq!((&*task.question, &*task.answer), (question, answer), "{text}");
            }
        }
    }
}
