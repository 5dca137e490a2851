//! Real libraries' exports through `import`, `audit` and `protect`: our fixtures, and others' samples.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::mock_server::MockServer;
use crate::support::{
    Ran, file, fixture, lines_of, list, masquerade, read, read_json, samples, scratch,
};

fn set(list: &Value) -> BTreeSet<String> {
    list.as_array().into_iter().flatten().map(Value::to_string).collect()
}

fn on(command: &str, folder: &Path, names: &[&str], flags: &[&str]) -> Ran {
    let paths: Vec<_> = names.iter().map(|name| folder.join(name).display().to_string()).collect();
    masquerade(&[&[command], &Vec::from_iter(paths.iter().map(String::as_str))[..], flags].concat())
}

/// Also gives the lines that it wrote.
fn protect(folder: &Path, names: &[&str], flags: &[&str]) -> (Ran, Vec<Value>) {
    let name = format!("{:?}", std::thread::current().id());
    let (out, seed) = (file(&format!("{name}.out"), ""), file(&format!("{name}.seed"), "5\n"));
    let ran =
        on("protect", folder, names, &[&["--out", &out, "--seed-file", &seed], flags].concat());
    (ran, lines_of(&read(out)))
}

/// The true edges that an audit used, by name.
fn audited_edges(audit: &Value) -> Value {
    let name = |end: &Value| &audit["graph"]["agents"][end.as_u64().unwrap() as usize];
    let real = list(&audit["graph"]["edges"]).iter().filter(|edge| edge["is_real"] == true);
    real.map(|edge| json!([name(&edge["from"]), name(&edge["to"])])).collect()
}

#[test]
fn each_fixture_gives_its_team_task_and_answer_in_every_command() {
    let folder = Path::new(&fixture("logs")).to_owned();
    for log in list(&read_json(folder.join("expected.json"))) {
        let names: Vec<_> = list(&log["files"]).iter().filter_map(Value::as_str).collect();
        let team = on("import", &folder, &names, &[]).json();
        assert_eq!(set(&team["agents"]), set(&log["agents"]), "{log}");
        let audit = on("audit", &folder, &names, &["--attacker=provenance"]);
        let (ran, lines) = protect(&folder, &names, &["--defence=withhold", "--answer=whole"]);
        if log["no_text"] == true {
            assert!(team["warnings"].to_string().contains("hold no text"), "{team}");
            audit.assert_refused("hold no text");
            ran.assert_refused("hold no text");
            continue;
        }
        if team["formats"] == json!(["AutoGen chat history"]) {
            assert!(set(&team["edges"]).is_superset(&set(&log["edges"])), "{log}");
        } else {
            assert_eq!(set(&team["edges"]), set(&log["edges"]), "{log}");
            assert_eq!(set(&team["unknown"]), set(&log["unknown"]), "{log}");
            assert_eq!(set(&audited_edges(&audit.json())), set(&log["edges"]), "{log}");
        }

        // It publishes the right task and answer, or else names the flag that it needs.
        if ran.status == 0 {
            let from = format!("--answer-from={}", log["answerer"].as_str().unwrap());
            let named =
                protect(&folder, &names, &["--defence=withhold", "--answer=whole", &from]).1;
            assert_eq!((&lines[0]["task"], &lines), (&log["task"], &named), "{log}");
        } else {
            let flags = ["--task-field NAME", "--answer-from AGENT"];
            assert!(flags.iter().any(|flag| ran.stderr.contains(flag)), "{log}: {}", ran.stderr);
        }
    }
}

#[test]
fn a_folder_is_read_and_its_other_files_are_named() {
    let folder = scratch("export");
    std::fs::create_dir_all(format!("{folder}/day 1")).unwrap();
    for name in ["day 1/a.pb", "b.pb"] {
        std::fs::copy(fixture("logs/langgraph-chain.otlp.pb"), format!("{folder}/{name}")).unwrap();
    }
    file("export/README.md", "```mermaid\ngraph TD\nx --> y\n```");
    file("export/logo.png", b"\x89PNG\0\0");
    let team = masquerade(&["import", &folder]).json();
    assert_eq!((list(&team["agents"]).len(), &team["logged_runs"]), (3, &json!(1)));
    let warnings = team["warnings"].to_string();
    assert!(warnings.contains("README.md") && warnings.contains("logo.png"));

    let damaged = file("export/c.json", r#"{"resourceSpans": [{"scopeSpans": ["#);
    masquerade(&["audit", &folder]).assert_refused("c.json");
    std::fs::remove_file(damaged).unwrap();
}

#[test]
fn every_sample_gives_its_agents_and_edges() {
    for folder in ["imports", "logs"].into_iter().filter_map(samples) {
        let manifest = read_json(folder.join("MANIFEST.json"));
        for sample in list(&manifest["files"]).iter().filter(|sample| sample["agents"].is_array()) {
            let names =
                Vec::from_iter(["file", "pair_with"].iter().filter_map(|key| sample[key].as_str()));
            let team = on("import", &folder, &names, &[]).json();
            assert_eq!(set(&team["agents"]), set(&sample["agents"]), "{names:?}");
            let mut found = vec![set(&team["edges"])];
            if team["logged_runs"] != 0 {
                let audit = on("audit", &folder, &names, &["--attacker=provenance"]).json();
                found.extend((audit["runs_with_edges"] != 0).then(|| set(&audited_edges(&audit))));
            }
            for edges in found {
                assert!(sample["edges"].is_null() || edges == set(&sample["edges"]), "{names:?}");
                assert!(edges.is_superset(&set(&sample["edges_include"])), "{names:?}");
                assert!(edges.is_disjoint(&set(&sample["edges_exclude"])), "{names:?}");
            }
        }
    }
}

#[test]
fn the_samples_of_whole_systems_give_their_edges() {
    let Some(folder) = samples("logs") else { return };
    let workers = "researcher>writer billing>risk billing>writer risk>reviewer writer>reviewer reviewer>writer";
    let clear = "planner>classifier planner>analyst planner>reviewer planner>writer analyst>reviewer analyst>writer";
    let chain = "billing>risk risk>writer";
    let specialists = "math_specialist>coordinator research_specialist>coordinator";
    for (name, edges) in [
        ("systems/json-outputs.otlp.json.gz", workers),
        ("systems/revise-loop.otlp.json.gz", workers),
        ("systems/agents-handoff.otlp.json.gz", "triage>billing triage>researcher"),
        ("systems/agents-as-tools.otlp.json.gz", "researcher>writer billing>writer risk>writer"),
        ("systems/agents-native.jsonl", "triage>billing"),
        ("systems/console-exporter.json", chain),
        ("systems/otlp-exporter.pb", chain),
        ("public/langfuse-api_langgraph-5agents.json", clear),
        ("public/mlflow_langgraph-5agents.json", clear),
        ("public/openinference-flat_openai-agents.json", "math_specialist>coordinator"),
        ("public/genai-flat_openai-agents.json", specialists),
    ] {
        let edges =
            set(&edges.split(' ').map(|edge| json!(Vec::from_iter(edge.split('>')))).collect());
        assert_eq!(set(&on("import", &folder, &[name], &[]).json()["edges"]), edges, "{name}");
        let audit = on("audit", &folder, &[name], &[]).json();
        assert_eq!(set(&audited_edges(&audit)), edges, "{name}");
        assert!(!name.ends_with(".gz") || audit["verdict"]["result"] == "leaks", "{name}");
    }
    for names in [
        ["frameworks/lg_agents_oi.json", "frameworks/lg_agents.xray.json"],
        ["systems/json-outputs.otlp.json.gz", "systems/xray.team.json"],
    ] {
        let agents = |names: &[&str]| set(&on("import", &folder, names, &[]).json()["agents"]);
        assert_eq!(agents(&names), agents(&names[..1]));
    }
}

#[test]
fn the_samples_that_cannot_be_measured_say_why() {
    let Some(folder) = samples("logs") else { return };
    let opt_in = "SPAN_ONLY and OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental";
    for (name, words) in [
        ("frameworks/agents_native.json", "trace_include_sensitive_data"),
        ("frameworks/adk_true.json", opt_in),
        ("public/langfuse-ui_langgraph.json", "one agent"),
        ("public/langsmith_runs.jsonl", "one agent"),
    ] {
        assert!(on("import", &folder, &[name], &[]).json()["warnings"].to_string().contains(words));
        on("audit", &folder, &[name], &[]).assert_refused(words);
    }
    let import = |name| on("import", &folder, &[name], &[]).json();
    assert!(import("systems/clashing-ids.mmd")["warnings"].to_string().contains("clash"));
    assert_eq!(set(&import("public/autogen_groupchat_history.json")["agents"]).len(), 4);
    let cut_off = on("audit", &folder, &["systems/cut-off-prompt.otlp.json"], &[]);
    assert!(set(&cut_off.json()["unknown_pairs"]).contains(r#"["scout","planner"]"#));
    assert!(cut_off.stderr.contains("cut off"));
}

#[test]
fn protect_lets_out_nothing_private_from_the_samples() {
    let Some(folder) = samples("logs") else { return };
    let server = MockServer::start();
    let shadow = [&["--defence=shadow"][..], &server.flags()].concat();

    let state = ["systems/state-becomes-task.otlp.json"];
    protect(&folder, &state, &shadow).0.assert_refused("--task-field");
    assert_eq!(server.calls(), 0);
    let lines = protect(&folder, &state, &[&shadow[..], &["--task-field=ticket"]].concat()).1;
    let task = lines[0]["task"].as_str().unwrap();
    let token = protect(&folder, &state, &["--defence=veil", "--task-field=api_token"]).1;
    let token = token[0]["task"].as_str().unwrap();
    assert!(!task.contains('\n') && !task.contains(token));
    assert!(server.bodies().iter().all(|body| body.contains(task) && !body.contains(token)));

    let revise = ["systems/revise-loop.otlp.json.gz"];
    let withhold = ["--defence=withhold", "--answer=whole"];
    let drafts = protect(&folder, &revise, &[&withhold[..], &["--answer-field=draft"]].concat()).1;
    assert_eq!((drafts.len(), &protect(&folder, &revise, &withhold).1), (20, &drafts));
    let veiled = protect(&folder, &revise, &["--defence=veil"]).1;
    assert_eq!(veiled.len(), 20);
    for line in veiled {
        let mut own = list(&line["agents"]).iter().filter(|turn| turn["role"] == "supervisor");
        assert!(!own.any(|turn| turn.to_string().contains("Internal")));
        assert!(line.to_string().matches("Internal only").count() <= 1);
    }

    let star = ["systems/prebuilt-supervisor.otlp.json.gz"];
    let findings = on("audit", &folder, &star, &[]).json()["findings"].to_string();
    assert!(findings.contains("The order of the names gives the star away"));
    let decoy = protect(&folder, &star, &shadow).1;
    assert!(decoy.len() == 20 && !json!(decoy).to_string().contains("supervisor"));
}
