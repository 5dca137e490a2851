//! `OUTCOMES.csv`: a `question`, perhaps an `id` and a `category`, and one 0/1 column for each agent.

use masquerade_core::limits::{self, AGENTS};
use masquerade_core::{Result, bad_input, check_names, ensure};
use serde::{Deserialize, Serialize};

use super::rows::truth;
use super::table::{self, Row};
use super::task_record::{ANSWER, QUESTION};

pub const CATEGORY: [&str; 3] = ["category", "subject", "topic"];
pub(crate) const IGNORED: [&str; 5] = ["id", "question_id", "index", "unnamed: 0", ""];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcomes {
    pub agents: Vec<String>,
    pub rows: Vec<OutcomeRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutcomeRow {
    pub question: String,
    pub category: String,
    pub outcomes: Vec<Option<bool>>,
}

impl Outcomes {
    pub fn validate(&self) -> Result<()> {
        let agents = self.agents.len();
        check_agent_count(agents)?;
        check_names(&self.agents.iter().map(String::as_str).collect::<Vec<_>>())?;
        let is_full = self.rows.iter().all(|row| row.outcomes.len() == agents);
        ensure!(is_full, "a question does not have one outcome for each agent");
        ensure!(!self.rows.is_empty(), "there are no questions under the header");
        limits::check_task_count(self.rows.len())
    }
}

fn check_agent_count(agents: usize) -> Result<()> {
    let is_allowed = (1..=AGENTS).contains(&agents);
    ensure!(is_allowed, "there are {agents} columns of outcomes; there must be from 1 to {AGENTS}");
    Ok(())
}

/// Any bad row stops the reading, since a router fitted on part of a file could mislead.
pub fn read_outcomes(bytes: &[u8]) -> Result<Outcomes> {
    let text = super::text_of(bytes)?;
    for reading in table::readings(&text)? {
        let header = |(at, row)| Some((at, Columns::of(row)?));
        let Some((start, mut columns)) = reading.head.iter().enumerate().find_map(header) else {
            continue;
        };
        check_agent_count(columns.agents.len())?;
        let rows = reading.rows()?;
        let header = &rows[start].cells;
        let body = rows[start + 1..].iter().filter(|row| row.cells != *header);
        columns.find_notes(body.clone());
        let read =
            |row: &Row| columns.read(header, row).map_err(|error| error.within(&row.place()));
        let agents = columns.agents.iter().map(|&at| header[at].clone()).collect();
        let outcomes = Outcomes { agents, rows: body.map(read).collect::<Result<_>>()? };
        return outcomes.validate().map(|()| outcomes);
    }
    Err(bad_input!("line 1: found no header with a `question` column and a column for each agent"))
}

struct Columns {
    question: usize,
    category: Option<usize>,
    agents: Vec<usize>,
    /// Those of the `agents` that hold only words, such as remarks. They are left out later, with a warning.
    notes: Vec<usize>,
}

impl Columns {
    fn of(row: &Row) -> Option<Self> {
        let names = row.names();
        let find = |known: &[&str]| {
            known.iter().find_map(|known| names.iter().position(|name| name == known))
        };
        let (question, category) = (find(&QUESTION)?, find(&CATEGORY));
        let is_agent = |at: &usize| {
            *at != question
                && Some(*at) != category
                && !IGNORED.iter().chain(&ANSWER).any(|name| *name == names[*at])
        };
        let agents: Vec<_> = (0..names.len()).filter(is_agent).collect();
        (!agents.is_empty()).then_some(Self { question, category, agents, notes: Vec::new() })
    }

    fn find_notes<'a>(&mut self, rows: impl Iterator<Item = &'a Row> + Clone) {
        let is_figure = |cell: &String| {
            truth(cell).flatten().is_some() || cell.replace(',', ".").parse::<f64>().is_ok()
        };
        let is_note =
            |&at: &usize| !rows.clone().filter_map(|row| row.cells.get(at)).any(is_figure);
        let notes: Vec<_> = self.agents.iter().copied().filter(is_note).collect();
        if notes.len() < self.agents.len() {
            self.notes = notes;
        }
    }

    fn read(&self, header: &[String], row: &Row) -> Result<OutcomeRow> {
        row.fits(header)?;
        let cells = &row.cells;
        ensure!(!cells[self.question].is_empty(), "there is no question");
        let outcome = |&at: &usize| {
            let (agent, cell) = (&header[at], &cells[at]);
            let odd =
                || bad_input!("`{agent}` has {cell:?}; an outcome is 1, 0, TRUE, FALSE or empty");
            truth(cell).or(self.notes.contains(&at).then_some(None)).ok_or_else(odd)
        };
        Ok(OutcomeRow {
            question: cells[self.question].clone(),
            category: self.category.map(|at| cells[at].clone()).unwrap_or_default(),
            outcomes: self.agents.iter().map(outcome).collect::<Result<_>>()?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_file_as_a_spreadsheet_saves_it() {
        let file = "\u{feff}Results;;;;\r\nID;Question;Category;Ann;Bo;\r\n1;\"Red; or blue?\";art;TRUE;;\r\n;;;;\r\n2;Why, then?;;0,0;Wahr;\r\n";
        let Outcomes { agents, rows } = read_outcomes(file.as_bytes()).unwrap();
        assert_eq!(agents, ["Ann", "Bo"]);
        let [first, second] = &rows[..] else { panic!("{rows:?}") };
        assert_eq!([&first.question, &first.category], ["Red; or blue?", "art"]);
        assert_eq!(first.outcomes, [Some(true), None]);
        assert_eq!([&second.question, &second.category], ["Why, then?", ""]);
        assert_eq!(second.outcomes, [Some(false), Some(true)]);
    }

    #[test]
    fn a_column_of_remarks_has_no_outcomes() {
        let read = read_outcomes(b"question,Ann,Remarks\nWhy?,1,checked\n").unwrap();
        assert_eq!(read.rows[0].outcomes, [Some(true), None]);
    }

    #[test]
    fn names_the_line_and_the_fault() {
        let cases = [
            ("question,a\nWhy?,1\nHow?,0.5\n", "line 3: `a` has \"0.5\""),
            ("question,a\nRed, or blue?,1\n", "line 2: 3 cells against 2"),
            ("question,a,a\nWhy?,1,0\n", "two agents are named \"a\""),
            ("question,a\n", "no questions"),
            ("question\nWhy?\n", "a column for each agent"),
        ];
        for (file, cause) in cases {
            let message = read_outcomes(file.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
