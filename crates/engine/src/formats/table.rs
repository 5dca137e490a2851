//! Delimited text, whatever the delimiter.

use crate::Result;
use crate::error::bad_input;

pub(super) struct Row {
    /// "line 2", or "lines 2 to 4" where a quoted cell runs on.
    pub place: String,
    pub cells: Vec<String>,
}

impl Row {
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

/// Each delimiter in turn, with the rows that are not blank under it. The caller knows which
/// reading makes sense.
pub(super) fn readings(text: &str) -> impl Iterator<Item = (u8, Vec<Row>)> {
    b",;\t|".iter().map(|&delimiter| (delimiter, rows(text, delimiter)))
}

fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    // Flexible reading of valid UTF-8 from memory cannot fail.
    let rows = reader.records().flatten().map(|record| {
        // A record's position is before any empty lines that the reader skipped.
        let (line, byte) =
            record.position().map_or((0, 0), |at| (at.line() as usize, at.byte() as usize));
        let skipped = text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count();
        let first = line + skipped;
        let place = match record.as_slice().trim_end().matches('\n').count() {
            0 => format!("line {first}"),
            more => format!("lines {first} to {}", first + more),
        };
        Row { place, cells: record.iter().map(|cell| cell.trim().into()).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}
