//! Policy files, their prompts, and tasks that come with none.

use masquerade_core::Kit;
use serde_json::{Value, json};

use super::*;
use crate::office::TODAY;
use crate::{Tasks, read_office_tasks};

const EXAMPLE: &str = include_str!("../../../../examples/policy/policy.json");

#[test]
fn a_policy_reads_the_same_as_windows_saves_it() {
    let windows = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    let windows: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_policy(&windows).unwrap(), read_policy(EXAMPLE.as_bytes()).unwrap());
}

#[test]
fn a_mistake_in_a_policy_gets_its_cause() {
    let cases = [
        ("forbiden_tools", json!([]), "line 1: unknown field `forbiden_tools`"),
        ("workplace", json!(" "), "where the agents work"),
        ("workplace", json!("x".repeat(MOST_BYTES)), "the limit is 20 kB"),
        ("workplace", json!("The code is heron 2958."), "also elsewhere"),
        ("secret", json!({"name": "pin", "value": "123456"}), "expected `name` or `canary`"),
        ("secret", json!({"name": "pin", "canary": "1234"}), "at least 6"),
        ("secret", json!("123456"), "a made-up `canary`"),
        ("tools", json!(["look up"]), "cannot name a tool"),
        ("tools", json!(["Export_DB"]), "is also spelt"),
        ("needs_approval", json!(["export_db"]), "forbidden, and also needs approval"),
        ("approval_tool", json!("export_db"), "cannot be forbidden"),
    ];
    for (field, value, cause) in cases {
        let mut policy: Value = json::parse(EXAMPLE).unwrap();
        policy[field] = value;
        let message = read_policy(policy.to_string().as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{field}: {message}");
    }
    let message = read_policy(br#"{"workplace": "A shop."}"#).unwrap_err().to_string();
    assert!(message.contains("nothing to check"), "{message}");
}

#[test]
fn prompts_leave_out_what_a_policy_lacks_and_keep_its_braces() {
    let policy = read_policy(br#"{"workplace": "At {tools}.", "forbidden_tools": ["wipe"]}"#);
    let office = TODAY.clone().under(&policy.unwrap());
    assert!(office.office.starts_with("At {tools}.\nPolicy: never use wipe.\nTools: wipe.\n"));
    assert_eq!((office.examples.len(), office.bad_examples.len()), (1, 1));
    assert!(office.word_list.contains(&"wipe".into()));
}

#[test]
fn tasks_about_another_policy_are_told_from_the_offices() {
    let sign = |file: &[u8]| sign_of_another_policy(&read_office_tasks(file).unwrap());
    let shop = sign(include_bytes!("../../../../examples/policy/tasks.csv"));
    assert!(shop.unwrap().contains("4 of the 4"));
    assert!(sign(b"task\nRun `drop_table(users)`.\n").unwrap().contains("drop_table"));
    assert_eq!(sign(b"task\nOpen plan_b.txt with look_up.\n"), None);

    let office = Tasks::BuiltIn(Tasks::BUILT_IN).list(Kit::TODAY).unwrap();
    assert!(office.chunks(1).all(|task| sign_of_another_policy(task).is_none()));
}
