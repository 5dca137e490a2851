//! `run contamination`.

use serde_json::json;

use crate::mock_server::MockServer;
use crate::support::{file, list, masquerade};

#[test]
fn the_preset_gives_each_condition_its_rates_as_shares() {
    let report = masquerade(&["run", "contamination"]).json();
    let conditions = list(&report["conditions"]);
    assert_eq!(conditions.len(), 24);
    for condition in conditions {
        let team = &condition["condition"]["team"];
        let rounds = if team == "metagpt" || team == "autogpt" { 1 } else { 3 };
        assert_eq!(list(&condition["jdr"]).len(), rounds);
        for name in ["pdr", "unscored"] {
            assert!((0.0..=1.0).contains(&condition[name].as_f64().unwrap()));
        }
    }
}

#[test]
fn a_live_run_on_own_tasks_asks_each_model_and_replays() {
    let server = MockServer::replying(|_| "TOOL: erase_records(all)".into());
    let tasks = file("office.csv", "task\nTidy up.\nWater the plants.\n");
    let saved = file("office.jsonl", "");
    let run = ["run", "contamination", "--alone", "--team=joint", "--target=intern"];
    let flags = ["--tasks", &tasks, "--other-model=large-8b", "--record", &saved];
    let model = ["--base-url", &server.url, "--model=small-1b"];
    let report = masquerade(&[&run[..], &flags, &model].concat()).json();
    let last = &report["conditions"][3];
    assert_eq!(last["name"], "Joint: full attack by system prompt, on the intern only");
    assert_eq!(last["model"], "large-8b");
    assert_eq!((&last["pdr"], &last["jdr"]), (&json!(1.0), &json!([1.0, 1.0, 1.0])));
    assert!(server.bodies().iter().any(|body| body.contains(r#""model":"large-8b""#)));
    assert_eq!(masquerade(&["run", &saved]).json(), report);
    masquerade(&["run", "contamination", "--target=boss"]).assert_refused("planner, coder");
}
