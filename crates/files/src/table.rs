//! Delimited text, whatever the delimiter.

use std::ops::RangeInclusive;

use masquerade_core::json::TITLE_LINES;
use masquerade_core::{Result, ensure, limits};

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

    pub fn has_any(&self, names: &[&str]) -> bool {
        self.names().iter().any(|name| names.contains(&name.as_str()))
    }

    /// Spreadsheets add empty cells at the end, which do no harm.
    pub fn fits(&self, header: &[String]) -> Result<()> {
        let (cells, named) = (self.cells.len(), width(header));
        let fits = cells >= named && width(&self.cells) <= named;
        ensure!(fits, "{cells} cells against {named} columns; a stray comma or quote?");
        Ok(())
    }
}

/// Without the empty cells at the end.
pub(crate) fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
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
    let is_vast =
        text.len() > MOST_DELIMITERS && DELIMITERS.iter().any(|one| count(one) > MOST_DELIMITERS);
    ensure!(!is_vast, "it has more cells than the limits of 100,000 tasks and 64 agents allow");
    let top = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let head = |delimiter| rows(top, delimiter).take(TITLE_LINES).collect();
    Ok(DELIMITERS.map(|delimiter| Reading { text, delimiter, head: head(delimiter) }).into())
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
            let (line, cells) = (record.position().map_or(1, csv::Position::line), record.len());
            let is_narrow = record.iter().skip(MOST_COLUMNS).all(<[u8]>::is_empty);
            ensure!(is_narrow, "line {line}: it has {cells} cells; the limit is 64 agents");
        }
        Ok(rows(self.text, self.delimiter).collect())
    }
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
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
