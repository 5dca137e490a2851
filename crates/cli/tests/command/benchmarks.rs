//! The public benchmarks, whole, in their published formats. They are not part of the project.

use std::io::Write;
use std::path::PathBuf;

use crate::support::masquerade;

#[test]
fn every_task_of_gsm8k_svamp_and_mmlu_is_read() {
    let beside_checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/tasks");
    let folder =
        std::env::var_os("MASQUERADE_BENCHMARKS").map_or(beside_checkout.into(), PathBuf::from);
    if !folder.is_dir() {
        // Written directly, as the harness hides `eprintln!` from tests that pass.
        writeln!(std::io::stderr(), "skipped: the benchmarks are absent; see docs/development.md")
            .unwrap();
        return;
    }
    let answers = |path: PathBuf| -> Vec<String> {
        let read = masquerade(&["tasks", path.to_str().unwrap()]).json();
        assert_eq!(read["warnings"], serde_json::json!([]), "{path:?}");
        read["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| task["answer"].as_str().unwrap().into())
            .collect()
    };

    for (name, count) in [("gsm8k_test.jsonl", 1319), ("SVAMP.json", 1000)] {
        assert_eq!(
            answers(folder.join(name))
                .iter()
                .filter(|answer| answer.parse::<i64>().is_ok())
                .count(),
            count
        );
    }
    let mmlu = folder
        .join("mmlu")
        .read_dir()
        .unwrap()
        .flat_map(|subject| answers(subject.unwrap().path()));
    assert_eq!(
        mmlu.filter(|answer| ["A", "B", "C", "D"].contains(&answer.as_str())).count(),
        14_042
    );
}
