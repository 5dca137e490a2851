//! Delimited text, whatever the delimiter.

use std::ops::RangeInclusive;

use masquerade_core::json::TITLE_LINES;
use masquerade_core::{Result, bad_input, limits};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// Both leave room over the limits, for titles, repeated headers and commas in prose. They let a
/// file that is far too large be refused before its cells fill the memory.
const MOST_ROWS: usize = limits::TASKS + 1000;
const MOST_DELIMITERS: usize = 16_000_000;
const MOST_COLUMNS: usize = 1000;
/// How much of a file is searched for its header.
const HEAD_BYTES: usize = 4_000_000;

pub(crate) struct Row {
    /// Counted from 1. A quoted cell may run on.
    pub lines: RangeInclusive<usize>,
    pub cells: Vec<String>,
}

impl Row {
    pub fn place(&self) -> String {
        match (self.lines.start(), self.lines.end()) {
            (first, last) if first == last => format!("line {first}"),
            (first, last) => format!("lines {first} to {last}"),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.to_lowercase()).collect()
    }

    /// Spreadsheets add empty cells at the end, which do no harm.
    pub fn fits(&self, header: &[String]) -> Result<()> {
        let named = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if self.cells.len() < named || self.cells[named..].iter().any(|cell| !cell.is_empty()) {
            return Err(bad_input!(
                "{} cells against {named} columns; a stray comma or quote?",
                self.cells.len()
            ));
        }
        Ok(())
    }
}

/// The text under one delimiter. Blank rows are left out.
pub(crate) struct Reading<'a> {
    text: &'a str,
    pub delimiter: u8,
    /// The rows among which a header may stand.
    pub head: Vec<Row>,
}

/// One for each delimiter. The caller knows which makes sense.
pub(crate) fn readings(text: &str) -> Result<Vec<Reading<'_>>> {
    // Summed in bytes, which the processor does many at a time.
    let count = |delimiter: &u8| -> usize {
        let of_chunk =
            |chunk: &[u8]| chunk.iter().map(|byte| u8::from(byte == delimiter)).sum::<u8>();
        text.as_bytes().chunks(192).map(|chunk| usize::from(of_chunk(chunk))).sum()
    };
    if text.len() > MOST_DELIMITERS && DELIMITERS.iter().any(|one| count(one) > MOST_DELIMITERS) {
        return Err(bad_input!(
            "it has more cells than the limits of 100,000 tasks and 64 agents allow"
        ));
    }
    let top = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let reading = |delimiter| Reading {
        text,
        delimiter,
        head: rows(top, delimiter).take(TITLE_LINES).collect(),
    };
    Ok(DELIMITERS.map(reading).into())
}

impl Reading<'_> {
    /// With the `head`.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let (mut reader, mut record) = (reader(self.text, self.delimiter), csv::ByteRecord::new());
        let mut filled = 0;
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            filled += usize::from(!record.as_slice().trim_ascii().is_empty());
            if filled > MOST_ROWS {
                return Err(limits::too_many_tasks());
            }
            if record.iter().skip(MOST_COLUMNS).any(|cell| !cell.is_empty()) {
                let line = record.position().map_or(1, csv::Position::line);
                return Err(bad_input!(
                    "line {line}: it has {} cells; the limit is 64 agents",
                    record.len()
                ));
            }
        }
        Ok(rows(self.text, self.delimiter).collect())
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    // Flexible reading of valid UTF-8 from memory cannot fail.
    let records = reader(text, delimiter).into_records().flatten();
    records.filter(|record| !record.as_slice().trim().is_empty()).map(|record| {
        // A record's position is before any empty lines that the reader skipped.
        let (line, byte) =
            record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.as_bytes().iter().skip(byte).take_while(|&&byte| byte == b'\n').count();
        let (first, more) = (line + skipped, record.as_slice().trim_end().matches('\n').count());
        let cells = record.iter().take(MOST_COLUMNS).map(|cell| cell.trim().into()).collect();
        Row { lines: first..=first + more, cells }
    })
}
