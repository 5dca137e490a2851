//! `import`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{file, masquerade, read};

fn set(list: &Value) -> BTreeSet<String> {
    list.as_array().unwrap().iter().map(Value::to_string).collect()
}

#[test]
fn every_sample_gives_its_expected_agents_and_edges() {
    let Some(folder) = std::env::var_os("MASQUERADE_IMPORTS").map(PathBuf::from) else {
        return eprintln!("skipped: MASQUERADE_IMPORTS names no folder of samples");
    };
    let manifest: Value = serde_json::from_str(&read(folder.join("MANIFEST.json"))).unwrap();
    for sample in manifest["files"].as_array().unwrap() {
        let names = ["file", "pair_with"].into_iter().filter_map(|key| sample[key].as_str());
        let paths: Vec<_> = names.map(|name| folder.join(name).display().to_string()).collect();
        let team =
            masquerade(&[vec!["import"], paths.iter().map(String::as_str).collect()].concat())
                .json();
        assert_eq!(set(&team["agents"]), set(&sample["agents"]), "{paths:?}");
        assert_eq!(set(&team["edges"]), set(&sample["edges"]), "{paths:?}");
    }
}

#[test]
fn a_cycle_is_kept_unless_it_is_cut_or_unrolled_and_each_says_so() {
    let team = file(
        "loop.mmd",
        "\u{feff}graph TD\r\nuser --> coder --> tester --> coder\r\ntester --> lead\r\n",
    );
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
