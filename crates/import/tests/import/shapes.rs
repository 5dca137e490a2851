//! Logs whose shape could hide an agent, an edge or private state.

use masquerade_import::{Run, System};
use serde_json::{Value, json};

use crate::{edges, ids, one};

const TASK: &str = "What should I take to the lake?";
const PATH: &str = "The northern path is closed until the end of the month.";
const RAIN: &str = "Rain is likely all afternoon, so bring a waterproof coat.";

fn span(id: usize, parent: usize, name: &str, kind: &str, mut attributes: Value) -> Value {
    attributes["openinference.span.kind"] = kind.into();
    json!({"trace_id": 1, "span_id": id, "parent_span_id": parent, "name": name,
        "start_time": id, "end_time": id, "attributes": attributes})
}

fn call(id: usize, parent: usize, prompt: &str, reply: &str) -> Value {
    let texts = json!({"llm.input_messages.0.message.content": prompt, "llm.output_messages.0.message.content": reply});
    span(id, parent, "chat", "LLM", texts)
}

/// A scout, and then a planner that is given `prompt`.
fn pair(input: Value, prompt: &str) -> Vec<Value> {
    vec![
        span(1, 0, "main", "CHAIN", json!({"input.value": input})),
        span(10, 1, "scout", "AGENT", json!({})),
        call(11, 10, TASK, PATH),
        span(20, 1, "planner", "AGENT", json!({})),
        call(21, 20, prompt, RAIN),
    ]
}

fn read(spans: &[Value]) -> System {
    one(&json!(spans).to_string())
}

fn run(spans: &[Value]) -> Run {
    read(spans).runs.remove(0)
}

#[test]
fn a_task_is_known_only_where_it_is_the_users_own_words() {
    let user = |content: Value| json!({"role": "user", "content": content});
    let earlier = [user("Hi".into()), json!({"role": "assistant", "content": "Hello"})];
    for input in [
        json!(TASK),
        json!({"question": TASK, "token": "t"}),
        json!({"messages": [earlier[0], earlier[1], user(TASK.into())]}),
    ] {
        let run = run(&pair(input, PATH));
        assert_eq!((run.task.as_str(), run.ends.is_task_known), (TASK, true));
    }
    for input in [
        json!({"input": json!({"question": TASK, "token": "t"}).to_string()}),
        json!(format!("State(question=\"{TASK}\", token=\"t\")")),
        json!({"ticket": TASK, "query": "SELECT card FROM users"}),
        json!({"messages": [user(TASK.into()), user("The record".into())]}),
        json!({"messages": [{"role": "user", "name": "risk", "content": "Flagged"}]}),
        json!({"messages": [earlier[0], earlier[1], {"role": "function", "content": "A card"}]}),
        json!({"messages": [user(json!({"question": TASK, "token": "t"}))]}),
    ] {
        assert!(!run(&pair(input.clone(), PATH)).ends.is_task_known, "{input}");
    }
    let chat = |opening: &str| json!([{"role": opening, "content": "A card"}, {"name": "a", "content": PATH}, {"name": "b", "content": RAIN}]);
    let is_known = |opening| one(&chat(opening).to_string()).runs[0].ends.is_task_known;
    assert_eq!(["user", "tool", "assistant"].map(is_known), [true, false, false]);
}

#[test]
fn a_turn_says_what_it_returned_and_not_its_last_check() {
    let mut spans = pair(json!(TASK), PATH);
    spans[1]["attributes"]["output.value"] = json!({"notes": PATH});
    spans.push(call(12, 10, "Is it safe?", "Safe, but this customer is on the watchlist."));
    assert_eq!(run(&spans).turns[0].output, PATH);
    assert_eq!(edges(&read(&spans)), "scout>planner");
}

#[test]
fn plain_functions_are_agents_beside_marked_ones_and_through_a_shared_helper() {
    let mut beside = pair(json!(TASK), PATH);
    beside[3]["attributes"]["openinference.span.kind"] = "CHAIN".into();
    let helped = [
        span(1, 0, "main", "CHAIN", json!({})),
        span(10, 1, "scout", "CHAIN", json!({})),
        span(11, 10, "call_llm", "CHAIN", json!({})),
        call(12, 11, TASK, PATH),
        span(20, 1, "planner", "CHAIN", json!({})),
        span(21, 20, "call_llm", "CHAIN", json!({})),
        call(22, 21, PATH, RAIN),
    ];
    for system in [read(&beside), read(&helped)] {
        assert_eq!(ids(&system), ["scout", "planner"]);
        assert_eq!(edges(&system), "scout>planner");
    }
}

#[test]
fn a_prompt_that_is_masked_cut_or_kept_on_the_server_leaves_its_pairs_unknown() {
    assert_eq!(run(&pair(json!(TASK), "Now plan it.")).unknown, []);
    for prompt in [
        "<fully masked due to failed mask function>",
        "[Filtered]",
        "Notes: [... 400 characters truncated ...] Plan it.",
    ] {
        assert_eq!(run(&pair(json!(TASK), prompt)).unknown, [(0, 1)], "{prompt}");
    }
    for parameters in [r#"{"previous_response_id": "resp_1"}"#, r#"{"conversation": "conv_1"}"#] {
        let mut spans = pair(json!(TASK), "Now plan it.");
        spans[4]["attributes"]["llm.invocation_parameters"] = parameters.into();
        assert_eq!(run(&spans).unknown, [(0, 1)], "{parameters}");
    }
}

#[test]
fn pythons_nan_is_an_empty_cell() {
    let text = json!(pair(json!(TASK), PATH))
        .to_string()
        .replace(r#""end_time""#, r#""cost":NaN,"end_time""#);
    assert_eq!(edges(&one(&text)), "scout>planner");
}
