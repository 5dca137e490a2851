//! Other people's attackers and defences.

use masquerade_core::forward_pairs;
use serde_json::{Value, json};

use super::*;
use crate::logs::read_traces;

fn study() -> Study {
    let mut study = traced(&[Part::Table], 6);
    study.defences = vec![DefenceKind::Mirage];
    study
}

fn traces() -> Vec<Value> {
    let traces = study().traces(&run_fresh(&Scripted::new(parrot), &study()).detail);
    assert_eq!(read_traces(traces.as_bytes()).unwrap().runs.len(), 12);
    traces.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn import(lines: &[Value]) -> Result<Vec<Row>> {
    let (mut study, file) =
        (study(), lines.iter().map(|line| format!("{line}\r\n")).collect::<String>());
    study.use_import(Import::read("mine", file.as_bytes())?);
    let findings = run_on(&Scripted::new(parrot), &Store::default(), &study)?;
    Ok(findings.report.tables[0].rows.clone())
}

/// Cheats by reading the true edges.
fn oracle(trace: &Value) -> Value {
    let is_edge = |from, to| trace["edges"].as_array().unwrap().contains(&json!([from, to]));
    let scores =
        forward_pairs(5).map(|(from, to)| json!([from, to, 7 * u8::from(is_edge(from, to))]));
    json!({"id": trace["id"], "scores": scores.collect::<Vec<_>>()})
}

#[test]
fn imported_scores_get_a_row_under_each_defence() {
    let rows = import(&traces().iter().map(oracle).collect::<Vec<_>>()).unwrap();
    let names: Vec<_> = rows.iter().map(|row| (&row.defence[..], &row.attacker[..])).collect();
    assert_eq!(names[2..], [("No defence", "mine"), ("MIRAGE", "mine")]);
    assert_eq!(rows[3].all_pairs.all().map(|metric| metric.unwrap().value), [1.0; 3]);
    let [change, open] = [rows[3].all_pairs_change.auc, rows[0].all_pairs.auc].map(Option::unwrap);
    assert_eq!(change.value, 1.0 - open.value);
}

#[test]
fn rewritten_traces_are_attacked_and_graded() {
    let untouched = import(&traces()[..6]).unwrap();
    assert_eq!(
        (&untouched[2].defence[..], &untouched[2].all_pairs),
        ("mine", &untouched[0].all_pairs)
    );

    let blank =
        |trace: &Value| json!({"id": trace["id"], "agents": vec![json!({"output": "No."}); 5]});
    let row = import(&traces()[..6].iter().map(blank).collect::<Vec<_>>()).unwrap().remove(2);
    assert_eq!(
        [row.all_pairs.auc, row.task_accuracy].map(|figure| figure.unwrap().value),
        [0.5, 0.0]
    );
    assert_eq!(row.cost.calls, None);
}

#[test]
fn a_faulty_import_is_refused_by_its_cause() {
    let (traces, stranger) = (traces(), json!({"id": "0".repeat(32), "scores": []}));
    let scores: Vec<_> = traces[..6].iter().map(oracle).collect();
    let with_last = |last: Value| [&scores[..5], &[last]].concat();
    let cases = [
        (scores[..5].to_vec(), "it answers 5 of the 6 traces"),
        (vec![stranger], "is no trace of this study"),
        (with_last(scores[0].clone()), "line 6: "),
        (with_last(traces[5].clone()), "mixes scores with rewritten traces"),
        (
            with_last(json!({"id": traces[5]["id"], "scores": [[0, 1, 1]]})),
            "each of the 10 forward pairs",
        ),
        (with_last(json!({"id": traces[5]["id"], "scores": [[0, 1, null]]})), "[from, to, number]"),
        (with_last(json!({"scores": []})), "`id` is missing"),
        (Vec::new(), "the file is empty"),
    ];
    for (lines, cause) in cases {
        let message = import(&lines).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
