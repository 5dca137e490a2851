//! A model that thinks, and never gets to its answer.

use crate::mock_server::MockServer;
use crate::support::{file, read};

#[test]
fn every_lab_stops_within_30_calls_and_saves_no_report() {
    for lab in ["topology", "frontier", "routing", "contamination"] {
        let server =
            MockServer::replying(|_| "<think>Let me weigh each option in turn, and".into());
        let record = file(&format!("mute-{lab}.jsonl"), "");
        let ran = server.run(&["run", lab, "--record", &record, "--concurrency=200"]);
        ran.assert_refused("m gave no answer");
        assert!(server.calls() <= 30, "{lab} made {} calls", server.calls());
        assert!(!read(&record).contains("{\"report\""), "{lab}");
    }
}

#[test]
fn a_run_too_short_to_be_stopped_and_a_test_are_refused_too() {
    let server = MockServer::replying(|_| String::new());
    server.run(&["run", "topology", "--limit=1"]).assert_refused("each reply was empty");
    server.run(&["test-connection"]).assert_refused("each reply was empty");
}
