//! Logs.

use masquerade_import::Meaning;
use serde_json::{Value, json};

use crate::{edges, one, read};

fn span(trace: usize, id: usize, parent: usize, attributes: Value) -> Value {
    let typed = |(key, value)| json!({"key": key, "value": {"string_value": value}});
    let attributes: Vec<_> = attributes.as_object().unwrap().iter().map(typed).collect();
    json!({"trace_id": trace, "span_id": id, "parent_span_id": parent, "attributes": attributes,
        "start_time_unix_nano": id.to_string()})
}

/// One line for each run, in which c reads a, and b reads nobody.
pub fn langgraph(runs: usize) -> String {
    let run = |trace: usize| {
        let mut spans = vec![span(trace, 1, 0, json!({"input.value": r#"{"question": "Why?"}"#}))];
        for (id, node, prompt) in [(2, "b", "Go"), (4, "a", "Go"), (6, "c", "Go: the note of a")] {
            let metadata =
                json!({"langgraph_node": node, "langgraph_step": 1 + id / 6}).to_string();
            let state = json!({"metadata": metadata, "input.value": "the note of b"});
            spans.push(span(trace, id, 1, state));
            let call = json!({"metadata": metadata, "llm.input_messages.0.message.content": prompt,
                "llm.output_messages.0.message.content": format!("the note of {node}")});
            spans.push(span(trace, id + 1, id, call));
        }
        json!({"resource_spans": [{"scope_spans": [{"spans": spans}]}]}).to_string() + "\n"
    };
    (0..runs).map(run).collect()
}

#[test]
fn splits_runs_and_takes_edges_from_prompts_not_state() {
    let system = one(&langgraph(200));
    assert_eq!((system.runs.len(), system.meaning), (200, Meaning::Reads));
    assert_eq!(edges(&system), "a>c");
    let run = &system.runs[199];
    assert_eq!((run.task.as_str(), run.turns[0].output.as_str()), ("Why?", "the note of a"));
    assert_eq!(run.reads, Some(vec![(0, 2)]));
}

#[test]
fn a_team_files_edges_win() {
    let system = read(&[("log", &langgraph(1)), ("team", "digraph { a -> b -> c }")]).unwrap();
    assert_eq!(edges(&system), "a>b b>c");
    assert_eq!(system.runs[0].reads, Some(vec![(0, 2)]));
}

#[test]
fn reads_genai_messages_from_jaeger() {
    let turn = |id: usize, agent: &str, prompt: &str, reply: &str| {
        let says = |role, text| json!([{"role": role, "parts": [{"content": text}]}]).to_string();
        json!({"traceID": "t", "spanID": id, "operationName": format!("invoke_agent {agent}"),
            "startTime": id, "tags": [{"key": "gen_ai.input.messages", "value": says("user", prompt)},
            {"key": "gen_ai.output.messages", "value": says("assistant", reply)}]})
    };
    let spans = [turn(2, "b", "Check: take a tent", "Fine"), turn(1, "a", "Camp?", "take a tent")];
    let system = one(&json!({"data": [{"spans": spans}]}).to_string());
    assert_eq!((system.runs[0].task.as_str(), edges(&system)), ("Camp?", "a>b".into()));
    assert_eq!(system.runs[0].reads, Some(vec![(0, 1)]));
}

#[test]
fn without_text_there_is_only_start_order() {
    let turn = |(id, agent)| {
        let marks = json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent});
        span(id, id, 9, marks)
    };
    let spans: Vec<_> = ["a", "b", "a", "b"].into_iter().enumerate().map(turn).collect();
    let system = one(&json!({"batches": [{"scopeSpans": [{"spans": spans}]}]}).to_string());
    assert_eq!((edges(&system), system.meaning), ("a>b".into(), Meaning::StartOrder));
    assert!(system.runs.is_empty() && system.warnings.concat().contains("nothing can be attacked"));
}

#[test]
fn reads_traces_as_spreadsheets_write_them() {
    let line = r#"{"Task": "t", "AGENTS": [{"Role": "x", "Output": "p"}, {"output": 4}], "edges": [[0.0, "1"]]}"#;
    let system = one(&format!("{line}\n\n{line}"));
    assert_eq!((system.runs.len(), edges(&system)), (2, "x>1".into()));
    assert_eq!(system.runs[1].turns[1].output, "4");
}
