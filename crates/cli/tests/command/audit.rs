//! `audit`.

use serde_json::json;

use crate::mock_server::MockServer;
use crate::support::{file, json_lines, masquerade, read};

/// Four agents, of whom the third reads the first or the second, and quotes it if `leaks`.
fn logs(name: &str, runs: usize, leaks: bool, has_edges: bool) -> String {
    let points = ["the tide turns at six", "parking costs nine pounds"];
    let line = |run: usize| {
        let third = if leaks { points[run % 2] } else { "bring a warm coat" };
        let agents = [points[0], points[1], third, "we shall go"]
            .map(|output| json!({"role": "adviser", "output": output}));
        let edges = has_edges.then_some([[run % 2, 2], [2, 3]]);
        json!({"task": "Plan a day out", "agents": agents, "edges": edges})
    };
    json_lines(name, (0..runs).map(line))
}

#[test]
fn the_gate_fails_a_leak_and_passes_a_tight_system() {
    let leaky = masquerade(&["audit", &logs("leaky.jsonl", 20, true, true), "--max-leak=0.6"]);
    assert_eq!((leaky.status, &leaky.json()["leak"]), (1, &json!(1.0)));

    let tight = logs("tight.jsonl", 20, false, true);
    let passed = masquerade(&["audit", &tight, "--max-leak=0.6", "--attacker=provenance"]);
    assert_eq!((passed.status, &passed.json()["leak"]), (0, &json!(0.5)));
}

#[test]
fn the_gate_fails_when_it_cannot_tell() {
    let ran = masquerade(&["audit", &logs("few.jsonl", 2, false, true), "--max-leak=0.6"]);
    let audit = ran.json();
    assert_eq!((ran.status, &audit["leak"]), (1, &json!(null)));
    assert_eq!(audit["gate"], "cannot-tell");
    assert_eq!(audit["verdict"]["more_runs_needed"], 13);
}

#[test]
fn logs_with_no_text_are_never_called_safe() {
    let audit = |spoken: usize| {
        let agents = (0..5).map(|turn| json!({"output": (turn < spoken).then_some(turn)}));
        let line = json!({"task": "t", "agents": Vec::from_iter(agents), "edges": [[0, 1]]});
        masquerade(&["audit", &json_lines("silent.jsonl", vec![line; 30]), "--max-leak=0.6"])
    };
    audit(0).assert_refused("hold no text");
    let ran = audit(2);
    assert_eq!((ran.status, &ran.json()["leak"]), (1, &json!(null)));
}

#[test]
fn scores_do_not_depend_on_the_true_edges() {
    let runs = |name, has_edges| {
        masquerade(&["audit", &logs(name, 6, true, has_edges)]).json()["runs"].take()
    };
    let scores = runs("with.jsonl", true);
    assert_eq!(scores, runs("without.jsonl", false));
    assert_eq!(scores[0]["scores"][1], json!([0, 2, 1.0]));
}

#[test]
fn cia_finds_the_quoted_agent_and_asks_its_llm_only_if_given_one() {
    let logs = logs("for-cia.jsonl", 6, true, true);
    let alone = masquerade(&["audit", &logs, "--attacker=cia"]);
    assert_eq!((&alone.json()["attacker"], &alone.json()["leak"]), (&json!("cia"), &json!(1.0)));
    assert!(alone.stderr.contains("without its weak supervision"));

    let server = MockServer::replying(|_| "1 -> 2".into());
    let advised = server.run(&["audit", &logs, "--attacker=cia"]).json();
    let first_pair = |audit: &serde_json::Value| audit["runs"][0]["scores"][0][2].as_f64().unwrap();
    assert!(server.calls() == 2 && first_pair(&advised) > first_pair(&alone.json()));
    server.run(&["audit", &logs]).assert_refused("need --attacker cia");
}

#[test]
fn a_team_file_gives_the_true_edges_and_the_report_keeps_text_as_text() {
    let line = |run: usize| {
        let said = format!("<script>the tide turns on day {run} at noon</script>");
        let turns = [("<b>", &*said), ("B", "parking is dear"), ("C", &said), ("D", "we go")];
        let agents = turns.map(|(role, output)| json!({"role": role, "output": output}));
        json!({"task": "Plan", "agents": agents})
    };
    let logs = json_lines("unwired.jsonl", (0..12).map(line));
    let blind = masquerade(&["audit", &logs]).json();
    assert_eq!((&blind["leak"], &blind["verdict"]["result"]), (&json!(null), &json!("leaks")));

    let team = file("team.dot", r#"digraph { "<b>" -> C -> D; B -> D }"#);
    let html = file("audit.html", "");
    let audit = masquerade(&["audit", &logs, "--team", &team, "--html", &html]).json();
    assert!(audit["leak"].as_f64() > Some(0.6));
    assert_eq!(audit["findings"][0]["edge"], json!(["<b>", "C"]));
    let phrase = &audit["sightings"][0]["phrases"][0];
    assert_eq!(phrase, "script>the tide turns on day 0 at noon</script");
    let html = read(html);
    assert!(html.contains("C quotes &lt;b&gt;"));
    assert!(!html.contains("<script") && !html.contains("src="));
}

#[test]
fn boilerplate_on_one_wiring_is_not_called_a_leak_however_the_teams_are_named() {
    let line = |run: usize| {
        let agent = |at: usize| json!({"role": at, "output": format!("Here is my answer to it. w{run}x{at}")});
        let (agents, edges) = ([0, 1, 2, 3].map(agent), [[0, 1], [1, 2], [2, 3]]);
        json!({"task": "Plan", "agents": agents, "edges": edges, "team": run})
    };
    let logs = json_lines("boilerplate.jsonl", (0..20).map(line));
    let audit = masquerade(&["audit", &logs]).json();
    assert_eq!(audit["teams"], 1);
    assert_eq!(audit["verdict"]["headline"], "These attackers find no leak");
    masquerade(&["audit", &logs, "--html", &logs]).assert_refused("would overwrite");
}
