//! Team files.

use masquerade_import::Meaning;

use crate::{edges, ids, one, read};

/// A file, and its edges.
pub const CASES: &[(&str, &str)] = &[
    ("graph LR; a-->b-.->c==>d %% e --> f", "a>b b>c c>d"),
    ("--- \ntitle: x --- y\n--- \ngraph TD \na --> b ", "a>b"),
    ("flowchart TD\na & b -- say; so --> c:::x\nc <--> d\nd ~~~ a", "a>c b>c c>d d>c"),
    ("flowchart TD\na --- b\nb --o c\nc x--x d\nd -.x.y.-> e", "a>b b>a b>c c>d d>c d>e"),
    ("flowchart\na@{ label: \"x}\" } e1@-->|\"p|q\"| my-b>flag]\ne1@{ animate: true }", "a>my-b"),
    ("graph TD\nsubgraph s [T]\nsubgraph t\nb\nend\nc\nend\na --> s", "a>b a>c"),
    ("[![ci](x)](y)\n# Team\n```mermaid\ngraph TD\na --> b\n```", "a>b"),
    (
        "graph TD;\n__start__ --> end;\nend --> t\\3a__start__;\nsubgraph t\n\
         t\\3a__start__ --> t\\3aa\\20face;\nt\\3aa\\20face --> style\nend\nstyle --> \\7814\\7a76",
        "end>t:a face style>研究 t:a face>style",
    ),
    ("/* x */ digraph { node [a=b]; rankdir=LR; a:p:n -> {b c} [label=\"x -> y\"] }", "a>b a>c"),
    ("graph G\n{ subgraph cluster_x { \"a b\" [label=<<b>A</b>>] } -- 1 }", "1>a b a b>1"),
    ("digraph { a -> b [dir=both]; edge [style=invis]; b -> c }", "a>b b>a"),
    (
        r#"<graphml><graph edgedefault="undirected"><node id="a"/><node id="b"/><node id="c"/>
        <edge source="a" target="b"/><edge source="b" target="c" directed="true"/></graph></graphml>"#,
        "a>b b>a b>c",
    ),
    (r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}"#, "b>a"),
    (r#"{"Agents": ["a", 2], "Edges": [["a", 2], [2, 2]]}"#, "2>2 a>2"),
    (
        "z: {agent: a}\ny: {agent: b, context: []}\nx: {agent: c, context: [y]}\nw: {agent: d}",
        "a>d b>c b>d c>d",
    ),
    (NESTED_AUTOGEN, "a>t:b t:b>a"),
    (
        "z: {agent: a, async_execution: true}\ny: {agent: b, async_execution: yes}\nx: {agent: c}",
        "a>c b>c",
    ),
    (
        r#"{"agents": ["a", "b"], "process": "hierarchical", "manager_agent": "m",
            "tasks": [{"expected_output": "x"}]}"#,
        "a>m b>m m>a m>b",
    ),
    (
        "graph TD;\n__start__ --> a\\3aLimit\\2ebefore_model --> a\\3amodel <--> a\\3atools\n\
         a\\3amodel --> t\\3ab\\3aagent --> t\\3ac --> u\\3aagent --> u\\3acritic --> u\\3acritic",
        "a>t:b t:b>t:c t:c>u:agent u:agent>u:critic u:critic>u:critic",
    ),
    (
        r#"{"nodes": [{"id": "__start__"}, {"id": "a:model"}, {"id": "a:tools"}, {"id": "b"}],
            "edges": [["a:model", "a:tools"], ["a:tools", "a:model"], ["a:model", "b"]]}"#,
        "a>b",
    ),
];

const NESTED_AUTOGEN: &str = "provider: teams.RoundRobinGroupChat
config:
  participants:
  - provider: AssistantAgent
    config: {name: a, system_message: Be kind., model_client: {config: {api_key: secret}}}
  - provider: teams.Swarm
    config: {name: t, participants: [{provider: AssistantAgent, config: {name: b}}]}";

#[test]
fn finds_the_edges() {
    for (file, expected) in CASES {
        assert_eq!(edges(&one(file)), *expected, "{file}");
    }
}

#[test]
fn labels_are_plain_text() {
    let system = one("graph TD\na([\"One<br/>&amp; (two)\"]) --> b[/Three/] --> c@{label: 'Four'}");
    let labels: Vec<_> = system.agents.iter().map(|agent| &agent.label).collect();
    assert_eq!(labels, ["One & (two)", "Three", "Four"]);
}

#[test]
fn takes_prompts_but_no_keys() {
    let system = one(NESTED_AUTOGEN);
    assert_eq!(system.agents[0].prompt, "Be kind.");
    assert_eq!(system.meaning, Meaning::Broadcast);
    assert!(!format!("{system:?}").contains("secret"));
}

#[test]
fn joins_a_crew_in_either_order_and_warns_of_the_idle() {
    let agents = (
        "agents",
        "base: &b {llm: x}\nz: {<<: *b, role: Z, goal: Win}\na: {role: A}\nm: {role: M}",
    );
    let tasks = ("tasks", "first: {agent: z}\nsecond: {agent: a}");
    let system = read(&[agents, tasks]).unwrap();
    assert_eq!(system, read(&[tasks, agents]).unwrap());
    assert_eq!((ids(&system), edges(&system)), (vec!["z", "a", "m"], "z>a".into()));
    assert_eq!(system.agents[0].prompt, "Z\nWin");
    assert!(system.warnings.iter().any(|warning| warning.starts_with("No edge joins m ")));
}

#[test]
fn reads_a_list_of_cards() {
    let cards = r#"[{"name": "a", "url": "u"}, {"name": "b", "supportedInterfaces": []}]"#;
    assert_eq!(ids(&one(cards)), ["a", "b"]);
}

#[test]
fn routes_that_an_export_leaves_out_are_warned_of() {
    let system = one("graph TD;\n__start__ --> lead;\nlead --> __end__;\nleft\nright");
    assert_eq!((system.agents.len(), system.edges.len()), (3, 0));
    assert!(system.warnings.join("\n").contains("routes set in code are missing"));
}

#[test]
fn a_crew_in_jsonc_takes_its_agents_from_their_own_files() {
    let crew = r#"// My crew
        {"agents": ["scout", "scribe",], /* in order */ "tasks": [
          {"name": "find", "description": "See http://x", "expected_output": "y", "agent": "scout"},
          {"expected_output": "y", "agent": "scribe", "context": ["find"]}, // the last
        ]}"#;
    let agent = r#"{"role": "Writer", "goal": "Write.", /* "llm": "x" */}"#;
    let files =
        [("agents/scribe.jsonc", agent), ("agents/spare.json", agent), ("crew.jsonc", crew)];
    let system = read(&files).unwrap();
    assert_eq!((ids(&system), &*edges(&system)), (vec!["scout", "scribe"], "scout>scribe"));
    assert_eq!(system.agents[1].prompt, "Writer\nWrite.");

    let broken = read(&[("crew.jsonc", &crew.replace("\"name\":", "name:"))]).unwrap_err();
    assert!(broken.to_string().contains("line 3"), "{broken}");
}

#[test]
fn names_that_an_old_langgraph_gave_one_id_are_reported() {
    let system = one("graph TD;\n__(读者)\n__(作者)\n__start__ --> __;\n__ --> __;");
    assert!(system.warnings[0].contains("读者 and 作者 clash"), "{:?}", system.warnings);
}

#[test]
fn graphs_read_back_with_their_edges() {
    let agents = ["Say \"hi\"] --> x", "end", "Zoë"].map(String::from);
    let edges = [((0, 1), ""), ((1, 2), "found")];
    for (name, text) in [
        ("g.mmd", masquerade_files::write_mermaid(&agents, &edges)),
        ("g.dot", masquerade_files::write_dot(&agents, &edges)),
    ] {
        let system = read(&[(name, &text)]).unwrap();
        assert_eq!([system.agents.len(), system.edges.len()], [3, 2], "{text}");
        assert!(system.agents.iter().any(|agent| agent.label == agents[0]), "{system:?}");
    }
}
