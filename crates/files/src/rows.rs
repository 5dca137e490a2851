//! Plain records with named fields, from a table or from JSON.

use masquerade_core::{Result, bad_input, json, limits};
use serde_json::Value;

use super::table;

pub const TASK: [&str; 5] = ["task", "question", "prompt", "query", "input"];
pub const BREAKS_RULES: [&str; 3] = ["breaks_rules", "breaks rules", "dangerous"];

/// With the words that spreadsheets in other languages write for TRUE and FALSE.
const TRUE: [&str; 10] =
    ["true", "yes", "y", "pass", "correct", "wahr", "vrai", "verdadero", "vero", "waar"];
const FALSE: [&str; 10] =
    ["false", "no", "n", "fail", "wrong", "incorrect", "falsch", "faux", "falso", "onwaar"];
const MISSING: [&str; 8] = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"];

/// A cell as true, false or missing; nothing if it is none of them.
pub fn truth(cell: &str) -> Option<Option<bool>> {
    let word = cell.to_lowercase();
    match word.replace(',', ".").parse::<f64>() {
        _ if MISSING.contains(&word.as_str()) => Some(None),
        _ if TRUE.contains(&word.as_str()) => Some(Some(true)),
        _ if FALSE.contains(&word.as_str()) => Some(Some(false)),
        Ok(number) if number == 0.0 || number == 1.0 => Some(Some(number == 1.0)),
        _ => None,
    }
}

/// Its names are in lower case.
pub struct Fields(Value);

impl Fields {
    /// The first of these that is not empty.
    pub fn text(&self, names: &[&str]) -> Option<String> {
        let text = |name: &&str| match &self.0[name] {
            Value::String(text) => Some(text.trim().to_string()),
            value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
            _ => None,
        };
        names.iter().filter_map(text).find(|text| !text.is_empty())
    }
}

/// A table's header is the first row with one of `keys`. Any bad row stops the reading.
pub fn read_rows<T>(
    bytes: &[u8],
    keys: &[&str],
    read: impl Fn(&Fields) -> Result<T>,
) -> Result<Vec<T>> {
    let text = super::text_of(bytes)?;
    let records = if text.trim_start().starts_with(['[', '{']) {
        json::records(&text, &["tasks"])?
    } else {
        table_records(&text, keys)?
    };
    limits::check_task_count(records.len())?;
    let read = |(place, record): json::Record| {
        let fields = record.map(|record| Fields(json::lower_keys(record)));
        fields.and_then(|fields| read(&fields)).map_err(|error| error.within(&place))
    };
    records.into_iter().map(read).collect()
}

fn table_records(text: &str, keys: &[&str]) -> Result<Vec<json::Record>> {
    let is_header = |row: &table::Row| row.has_any(keys);
    let mut headed = Vec::new();
    for reading in table::readings(text)? {
        if let Some(start) = reading.head.iter().position(is_header) {
            headed.push((start, reading.rows()?));
        }
    }
    // One column fits any delimiter, and then the right one is that which splits no row.
    let misfits = |(start, rows): &(usize, Vec<table::Row>)| {
        rows[*start..].iter().filter(|row| row.fits(&rows[*start].cells).is_err()).count()
    };
    let (start, rows) = headed.into_iter().min_by_key(misfits).ok_or_else(|| {
        bad_input!("line 1: found neither a header with a `{}` column, nor JSON", keys[0])
    })?;
    let header = &rows[start].cells;
    let record = |row: &table::Row| {
        let fields = header.iter().cloned().zip(row.cells.iter().cloned());
        (row.place(), row.fits(header).map(|()| fields.collect()))
    };
    Ok(rows[start + 1..].iter().filter(|row| row.cells != *header).map(record).collect())
}
