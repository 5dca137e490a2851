//! Tables and graphs for other tools. Text stays text in each.

use itertools::Itertools;
use masquerade_core::Edge;
use serde_json::{Map, Value};

/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];
/// Where semicolons or tabs split cells, a quote after a comma protects nothing.
const CELL_ENDS: [char; 4] = [';', '\t', '\n', '\r'];

/// With a byte-order mark, without which Excel misreads UTF-8.
pub fn write_csv(rows: &[Vec<String>]) -> String {
    let piece = |text: &str| {
        let bare = text.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = bare.starts_with(FORMULA_STARTS)
            && number(bare.trim_end_matches(CELL_ENDS).trim_end_matches('%')).is_none();
        if is_formula { format!("'{text}") } else { text.into() }
    };
    let cell = |text: &String| text.split_inclusive(CELL_ENDS).map(piece).collect::<String>();
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::from("\u{feff}"));
    for row in rows {
        writer.write_record(row.iter().map(cell)).expect("memory takes any record");
    }
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
}

/// An object for each row after the first, which has the keys.
pub fn write_json_table(rows: &[Vec<String>]) -> String {
    let object = |row: &Vec<String>| {
        let mut fields = Map::new();
        for (head, text) in rows[0].iter().zip(row) {
            let mut keys = (1..)
                .map(|count| if count == 1 { head.clone() } else { format!("{head} {count}") });
            let value = number(text).map_or_else(|| text.as_str().into(), Value::Number);
            fields.insert(keys.find(|key| !fields.contains_key(key)).unwrap_or_default(), value);
        }
        Value::Object(fields)
    };
    format!("{:#}\n", rows.iter().skip(1).map(object).collect::<Value>())
}

/// A `tabular` that needs no package.
pub fn write_latex(rows: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| row.iter().map(|text| latex(text)).join(" & ") + " \\\\\n";
    let columns = "l".repeat(rows.iter().map(Vec::len).max().unwrap_or(1));
    let mut lines = rows.iter().map(line);
    let (head, body) = (lines.next().unwrap_or_default(), lines.join(""));
    format!(
        "\\begin{{tabular}}{{{columns}}}\n\\hline\n{head}\\hline\n{body}\\hline\n\\end{{tabular}}\n"
    )
}

/// Each edge has a label, which may be empty.
pub fn write_mermaid(agents: &[String], edges: &[(Edge, &str)]) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " .,-_".contains(c);
    let plain = |c: char| if is_plain(c) { c.into() } else { format!("#{};", u32::from(c)) };
    let quoted = |text: &str| format!("\"{}\"", text.chars().map(plain).collect::<String>());
    let nodes =
        agents.iter().enumerate().map(|(place, name)| format!("  n{place}[{}]\n", quoted(name)));
    let edge = |&((from, to), label): &(Edge, &str)| match label {
        "" => format!("  n{from} --> n{to}\n"),
        _ => format!("  n{from} -->|{}| n{to}\n", quoted(label)),
    };
    format!("flowchart LR\n{}", nodes.chain(edges.iter().map(edge)).collect::<String>())
}

/// Each edge has a label, which may be empty.
pub fn write_dot(agents: &[String], edges: &[(Edge, &str)]) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " "))
    };
    let nodes = agents.iter().map(|name| format!("  {};\n", quoted(name)));
    let edge = |&((from, to), label): &(Edge, &str)| {
        let ends = format!("{} -> {}", quoted(&agents[from]), quoted(&agents[to]));
        match label {
            "" => format!("  {ends};\n"),
            _ => format!("  {ends} [label={}];\n", quoted(label)),
        }
    };
    format!("digraph team {{\n  rankdir=LR;\n{}}}\n", nodes.chain(edges.iter().map(edge)).join(""))
}

fn number(text: &str) -> Option<serde_json::Number> {
    text.parse().ok()
}

fn latex(text: &str) -> String {
    let escape = |character: char| match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        // After a line's `\\`, these would be read as its options.
        '[' | '*' => format!("{{{character}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${character}$"),
        '−' => "$-$".into(),
        '→' => "$\\to$".into(),
        'ρ' => "$\\rho$".into(),
        'λ' => "$\\lambda$".into(),
        '₀' => "$_0$".into(),
        '★' => "$\\star$".into(),
        '✓' => "$\\surd$".into(),
        '✕' => "$\\times$".into(),
        '\n' => " ".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_formula_starts_where_semicolons_split_cells() {
        let row = ["a;=1+1", "b\t@c; -2", "d;e"].map(String::from).to_vec();
        assert_eq!(write_csv(&[row]), "\u{feff}a;'=1+1,b\t'@c; -2,d;e\n");
    }

    fn rows(cells: &[&[&str]]) -> Vec<Vec<String>> {
        cells.iter().map(|row| row.iter().map(|&cell| cell.into()).collect()).collect()
    }

    #[test]
    fn csv_has_no_formula_and_keeps_negative_numbers() {
        let table = rows(&[&["=1+1", " @x", "-0.13", "-4%", "-1+2", "a,\"b\""]]);
        assert_eq!(write_csv(&table), "\u{feff}'=1+1,' @x,-0.13,-4%,'-1+2,\"a,\"\"b\"\"\"\n");
    }

    #[test]
    fn json_has_numbers_and_loses_no_column() {
        let json = write_json_table(&rows(&[&["AUC", "AUC", "Name"], &["0.5", "-1", "007"]]));
        let expected = serde_json::json!([{ "AUC": 0.5, "AUC 2": -1, "Name": "007" }]);
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap(), expected);
    }

    #[test]
    fn latex_runs_no_command() {
        let table = write_latex(&rows(&[&["ρ₀", "5%"], &["[a]", "\\input{x}"]]));
        assert!(table.contains(
            "$\\rho$$_0$ & 5\\% \\\\\n\\hline\n{[}a] & \\textbackslash{}input\\{x\\} \\\\"
        ));
    }
}
