//! Delimited text, whatever the delimiter.

pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

/// The rows that are not blank, under each delimiter in turn. The caller knows which reading
/// makes sense.
pub(super) fn readings(text: &str) -> impl Iterator<Item = Vec<Row>> {
    [b',', b';', b'\t', b'|'].into_iter().map(|delimiter| rows(text, delimiter))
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
        Row { line: line + skipped, cells: record.iter().map(|cell| cell.trim().into()).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}
