//! `import`.

use serde_json::json;

use crate::support::{file, masquerade};

#[test]
fn a_cycle_is_kept_unless_it_is_cut_or_unrolled_and_each_says_so() {
    let chart = "\u{feff}graph TD\r\nuser --> coder --> tester --> coder\r\ntester --> lead\r\n";
    let team = file("loop.mmd", chart);
    let import =
        |flag: &[&str]| masquerade(&[&["import", &team, "--remove=user"], flag].concat()).json();
    let (kept, cut, unrolled) = (import(&[]), import(&["--cut"]), import(&["--unroll=2"]));
    assert_eq!(kept["edges"].as_array().unwrap().len(), 3);
    assert_eq!(cut["edges"], json!([["coder", "tester"], ["tester", "lead"]]));
    assert_eq!(unrolled["agents"].as_array().unwrap().len(), 5);
    for (team, word) in [(kept, "cycle"), (cut.clone(), "cut"), (unrolled, "round")] {
        assert!(team["warnings"].to_string().to_lowercase().contains(word), "{team}");
    }
    let graph = file("cut.json", cut.to_string());
    assert_eq!(masquerade(&["phantom", &graph, "--rho=0"]).json()["k_topo"], "3");
}

#[test]
fn a_file_that_is_no_team_is_named() {
    masquerade(&["import", &file("notes.txt", "Buy milk.")]).assert_refused("notes.txt");
}
