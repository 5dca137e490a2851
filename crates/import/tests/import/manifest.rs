//! Real exports, which live outside the repository.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{ids, read};

#[test]
fn real_exports_match_their_manifest() {
    let Some(folder) = std::env::var_os("MASQUERADE_IMPORTS").map(PathBuf::from) else {
        return eprintln!("skipped: MASQUERADE_IMPORTS names no folder of exports");
    };
    let load = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let sorted = |list: &Value| {
        let mut items: Vec<_> = list.as_array().unwrap().iter().map(Value::to_string).collect();
        items.sort();
        items
    };
    let manifest: Value = serde_json::from_str(&load("MANIFEST.json")).unwrap();
    for case in manifest["files"].as_array().unwrap() {
        let names = [&case["file"], &case["pair_with"]].into_iter().filter_map(Value::as_str);
        let texts: Vec<_> = names.map(|name| (name, load(name))).collect();
        let files: Vec<_> = texts.iter().map(|(name, text)| (*name, text.as_str())).collect();
        let (name, system) = (files[0].0, read(&files).unwrap());
        let ids = ids(&system);
        let edges: Vec<_> = system.edges.iter().map(|&(from, to)| [ids[from], ids[to]]).collect();
        assert_eq!(sorted(&json!(ids)), sorted(&case["agents"]), "{name}");
        assert_eq!(sorted(&json!(edges)), sorted(&case["edges"]), "{name}");

        if case["format"] == "otlp-json" {
            let [run] = &system.runs[..] else { panic!("{name} holds one run") };
            assert!(run.task.ends_with('?') && run.turns.iter().all(|t| t.output.ends_with('.')));
            let reads = name.contains("openinference").then(|| vec![(0, 1), (0, 2), (1, 2)]);
            assert_eq!(run.reads, reads, "{name}");
        }
    }
}
