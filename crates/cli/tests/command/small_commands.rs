//! `phantom`, `tasks` and `grade`.

use serde_json::json;

use crate::support::{file, masquerade, with_input};

#[test]
fn phantom_counts_and_draws_by_name() {
    let graph =
        r#"{"agents": ["a", "b", "c", "d"], "edges": [["a", "b"], ["b", "c"], ["c", "d"]]}"#;
    let chain = file("chain.json", graph);
    let phantom = |rho, seed| {
        masquerade(&["phantom", &chain, "--rho", rho, "--samples", "20", "--seed", seed]).json()
    };
    assert_eq!(phantom("0.6", "1")["k_topo"], "10");
    assert_eq!(phantom("0.6", "1"), phantom("3/5", "1"));
    assert_ne!(phantom("0.6", "1"), phantom("0.6", "2"));

    let empty = phantom("1", "1");
    assert_eq!((&empty["k_topo"], &empty["samples"]), (&json!("0"), &json!([])));
    let only = phantom(&empty["max_rho"].to_string(), "1");
    assert_eq!(only["samples"][0], json!([["a", "c"], ["a", "d"], ["b", "d"], ["c", "d"]]));
}

#[test]
fn tasks_lists_what_it_read_and_what_it_could_not() {
    let quiz = file("quiz.csv", "question,answer\nHalf of 8?,4\nRed, or blue?,red\n");
    let read = masquerade(&["tasks", &quiz]).json();
    assert_eq!(read["tasks"], json!([{"question": "Half of 8?", "answer": "4"}]));
    assert!(read["warnings"][0].as_str().unwrap().starts_with("line 3"));
}

#[test]
fn bad_files_are_named_with_the_cause() {
    let cycle = file("cycle.json", r#"{"agents": ["a", "b"], "edges": [["a", "b"], ["b", "a"]]}"#);
    masquerade(&["phantom", &cycle]).assert_refused("cycle.json: the wiring has a cycle");
    masquerade(&["tasks", "absent.csv"]).assert_refused("absent.csv: No such file");

    let huge = file("huge.jsonl", "");
    std::fs::File::create(&huge).unwrap().set_len(200_000_001).unwrap();
    masquerade(&["audit", &huge]).assert_refused("the limit is 200 MB");
    std::fs::remove_file(huge).unwrap();
}

#[test]
fn grade_gives_a_string_or_null() {
    let grade = |kind, reply| with_input(&["grade", "--kind", kind], reply).json();
    assert_eq!(grade("number", "It is $1,450.00."), json!({"answer": "1450"}));
    assert_eq!(grade("choice", "ANSWER: Cannot tell"), json!({"answer": null}));
}

#[test]
fn columns_with_other_names_can_be_named() {
    let quiz = file("quiz-de.csv", "Frage;Lösung\nRot, oder blau?;rot\n");
    masquerade(&["tasks", &quiz, "--column=Fage=question"])
        .assert_refused("the columns are Frage, Lösung");
    let read = masquerade(&["tasks", &quiz, "--column=frage=question", "--column=Lösung=answer"]);
    assert_eq!(read.json()["tasks"], json!([{"question": "Rot, oder blau?", "answer": "rot"}]));
}
