//! The public benchmarks, whole, in their published formats. They are not part of the project.

use std::path::PathBuf;

use masquerade_topology::study::Benchmark;
use serde_json::json;

use crate::mock_server::MockServer;
use crate::support::{lines_of, masquerade, read, samples, texts};

#[test]
fn the_pinned_hashes_are_those_of_the_published_files() {
    let Some(folder) = samples("tasks") else { return };
    let fetch = async |url: &str| {
        let name = match url.rsplit('/').next().unwrap() {
            "test.jsonl" => "gsm8k_test.jsonl".into(),
            subject if subject.ends_with(".csv") => format!("mmlu/{subject}"),
            other => other.replace(".gz", ""),
        };
        Ok(std::fs::read(folder.join(name)).unwrap())
    };
    let count = |benchmark: &Benchmark| {
        futures::executor::block_on(benchmark.download(fetch)).unwrap().len()
    };
    assert_eq!(Benchmark::PUBLIC.iter().map(count).collect::<Vec<_>>(), [14_042, 1319, 1000, 164]);
}

#[test]
fn every_reference_solution_of_humaneval_passes_in_the_sandbox() {
    let Some(path) = samples("tasks").map(|folder| folder.join("HumanEval.jsonl")) else { return };
    let tasks = lines_of(&read(&path));
    let server = MockServer::replying(move |ask| {
        let task = tasks.iter().find(|task| ask.ends_with(task["prompt"].as_str().unwrap().trim()));
        let solution =
            task.filter(|_| ask.contains("code block")).map(|task| &task["canonical_solution"]);
        solution.map_or("Go on.".into(), |body| format!("```python\n{}```", body.as_str().unwrap()))
    });
    let benchmark = format!("--benchmark=humaneval={}", path.display());
    let size = ["--designer=arg-designer", "--defence=instruction", "--limit=164", "--repeats=1"];
    let run = ["run", "main-table", &benchmark, "--mode=trace", "--attacker=provenance"];
    let report = server.run(&[&run[..], &size, &["--run-code"]].concat()).json();
    let row = &report["tables"][0]["rows"][0];
    assert_eq!((&row["task_accuracy"]["value"], &row["graded"]), (&json!(1.0), &json!(164)));
}

#[test]
fn every_task_of_gsm8k_svamp_and_mmlu_is_read() {
    let Some(folder) = samples("tasks") else { return };
    let count = |path: PathBuf, fits: fn(&str) -> bool| {
        let read = masquerade(&["tasks", path.to_str().unwrap()]).json();
        assert_eq!(read["warnings"], json!([]), "{path:?}");
        texts(&read["tasks"], "answer").into_iter().filter(|answer| fits(answer)).count()
    };

    for (name, tasks) in [("gsm8k_test.jsonl", 1319), ("SVAMP.json", 1000)] {
        assert_eq!(count(folder.join(name), |answer| answer.parse::<i64>().is_ok()), tasks);
    }
    let subjects = folder.join("mmlu").read_dir().unwrap().map(|subject| subject.unwrap().path());
    let choices = subjects.map(|path| count(path, |answer| ["A", "B", "C", "D"].contains(&answer)));
    assert_eq!(choices.sum::<usize>(), 14_042);
}
