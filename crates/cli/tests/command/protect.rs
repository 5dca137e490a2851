//! `protect`.

use serde_json::json;

use crate::mock_server::MockServer;
use crate::support::{Ran, file, json_lines, lines_of, masquerade, read, scratch};

/// The third agent reads `source`, and repeats it.
fn logs(name: &str, source: usize) -> String {
    let points = ["The tide turns at six.", "Parking costs nine pounds."];
    let third = format!("{} I add that coats keep us warm.", points[source]);
    let outputs = [points[0], points[1], &third, "We go. The answer is (B)."];
    let agent = |(role, output)| json!({"role": role, "output": output});
    let agents: Vec<_> =
        ["Sailor", "Driver", "Medic", "Chair"].into_iter().zip(outputs).map(agent).collect();
    let edges = [[source, 2], [1 - source, 3], [2, 3]];
    let line = |run| json!({"task": format!("Plan day {run}"), "agents": agents, "edges": edges, "team": "SECRET"});
    json_lines(name, (0..3).map(line))
}

/// Also gives what it wrote.
fn protect(logs: &str, flags: &[&str]) -> (Ran, String) {
    let (out, seed) = (format!("{logs}.out"), format!("{logs}.seed"));
    std::fs::write(&out, "").unwrap();
    std::fs::write(&seed, "987654321\n").unwrap();
    let ran =
        masquerade(&[&["protect", logs, "--out", &out, "--seed-file", &seed], flags].concat());
    (ran, read(&out))
}

#[test]
fn shadows_exposed_trace_is_the_same_for_two_different_true_graphs() {
    let server = MockServer::replying(|ask| format!("I was asked {} bytes.", ask.len()));
    let flags = [&["--defence=shadow", "--answer=choice"][..], &server.flags()].concat();
    let [one, other] = [0, 1].map(|source| protect(&logs("shadow.jsonl", source), &flags).1);
    assert_eq!((&one, one.lines().count()), (&other, 3));
    let first = &lines_of(&one)[0];
    assert_eq!(first["answer"], "B");
    assert!(first["agents"][2]["output"].as_str().unwrap().starts_with("I was asked"));
    assert!(!server.bodies().iter().any(|body| body.contains("tide")));
}

#[test]
fn no_defence_writes_an_edge_a_team_name_or_the_seed() {
    let (server, logs) = (MockServer::start(), logs("every.jsonl", 0));
    let mirages = ["mirage", "redraw", "evidence-only", "paraphrases-only"];
    for defence in mirages.iter().chain(&["veil", "veil-once", "veil-many", "shadow", "withhold"]) {
        let flags = [["--defence", defence, "--answer=choice"], server.flags()].concat();
        let (ran, out) = protect(&logs, &flags);
        assert_eq!(ran.json()["runs"], 3, "{defence}");
        let all = out + &ran.stdout + &ran.stderr;
        assert!(!["edges", "SECRET", "987654321"].iter().any(|word| all.contains(word)), "{all}");
    }
}

#[test]
fn veil_and_withhold_need_no_model_and_the_others_say_that_they_do() {
    let logs = logs("offline.jsonl", 0);
    let veiled = &lines_of(&protect(&logs, &["--defence=veil"]).1)[0];
    assert!(veiled["agents"][2]["output"].as_str().unwrap().ends_with("Coats keep us warm."));
    assert!(veiled.get("answer").is_none() && !veiled.to_string().contains("We go. The answer"));
    protect(&logs, &["--defence=none"]).0.assert_refused("no defence");
    protect(&logs, &["--defence=withhold"]).0.assert_refused("--answer");
    let withheld = lines_of(&protect(&logs, &["--defence=withhold", "--answer=choice"]).1);
    assert_eq!(withheld[0], json!({"task": "Plan day 0", "answer": "B"}));
    let (ran, out) = protect(&logs, &["--defence=shadow"]);
    ran.assert_refused("--base-url");
    assert_eq!(out, "");
}

#[test]
fn the_seed_is_made_once_and_the_logs_are_never_overwritten() {
    let (logs, seed) = (logs("kept.jsonl", 0), file("made.seed", ""));
    std::fs::remove_file(&seed).unwrap();
    let command = ["protect", &logs, "--defence=withhold", "--answer=choice", "--seed-file", &seed];
    let run = |out: &str| masquerade(&[&command[..], &["--out", out]].concat());
    assert_eq!(run("kept.out").status, 0);
    let made = read(&seed);
    assert!(made.trim().parse::<u64>().is_ok());
    run(&logs).assert_refused("would overwrite");
    assert_eq!(read(&seed), made);
}

#[cfg(unix)]
#[test]
fn output_goes_through_a_link_or_a_pipe_and_leaves_it_in_place() {
    use std::os::unix::fs::{FileTypeExt, symlink};
    let (logs, target) = (logs("through.jsonl", 0), file("target.out", ""));
    let [link, pipe] = ["link.out", "pipe.out"].map(scratch);
    [&link, &pipe].into_iter().for_each(|old| drop(std::fs::remove_file(old)));
    symlink(&target, &link).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let piped = pipe.clone();
    let reader = std::thread::spawn(move || read(piped));
    for out in [&link, &pipe] {
        let args = ["protect", &logs, "--defence=withhold", "--answer=choice", "--out", out];
        assert_eq!(masquerade(&args).status, 0);
    }
    let kind = |path: &str| std::fs::symlink_metadata(path).unwrap().file_type();
    assert!(kind(&link).is_symlink() && kind(&pipe).is_fifo());
    assert_eq!((read(&target).lines().count(), reader.join().unwrap()), (3, read(&target)));
}
