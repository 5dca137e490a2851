//! Seeded property tests: what is written in any allowed way is read back, and damage never panics.

use masquerade_contamination::read_office_tasks;
use masquerade_core::{Edge, Key, Kind, Kit, Task, extract_answer, forward_pairs};
use masquerade_experiment::{RunFile, read_link, write_link};
use masquerade_files::{read_graph, read_outcomes, read_tasks};
use masquerade_import::read_system;
use masquerade_models::testing::source;
use masquerade_models::{Reply, Role, Store, reply_line};
use masquerade_topology::{Experiment, Tasks};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// With the characters that formats give a meaning, and a letter at each end.
fn text() -> impl Strategy<Value = String> {
    "[k-z][a-z ,;|\t\n\"'{}<>\\\\é€😀]{0,20}[k-z]"
}

fn experiment() -> impl Strategy<Value = Experiment> {
    (vec((text(), 0..999), 1..5), any::<u64>(), 0.0..=1.0, text()).prop_map(
        |(tasks, seed, lambda, model)| {
            let mut experiment =
                Experiment::new(source().with_model_for(Role::Paraphraser, &model));
            let task = |(question, answer): (String, i32)| Task {
                question,
                answer: answer.to_string(),
                tests: None,
            };
            experiment.tasks = Tasks::Own(tasks.into_iter().map(task).collect());
            (experiment.seed, experiment.defence.lambda) = (seed, lambda);
            experiment
        },
    )
}

/// The delimiter, whether lines end in CRLF, and the encoding.
type Saving = (char, bool, u8);

fn saving() -> impl Strategy<Value = Saving> {
    (select(&[',', ';', '\t', '|'][..]), any::<bool>(), 0..3u8)
}

fn saved(text: &str, (_, is_crlf, encoding): Saving) -> Vec<u8> {
    let text = if is_crlf { text.replace('\n', "\r\n") } else { text.into() };
    match encoding {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    }
}

fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>, how: Saving) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(how.0 as u8).from_writer(Vec::new());
    writer.write_record(header).unwrap();
    rows.for_each(|row| writer.write_record(row).unwrap());
    saved(str::from_utf8(&writer.into_inner().unwrap()).unwrap(), how)
}

fn wiring() -> impl Strategy<Value = (usize, Vec<Edge>)> {
    (2..8usize, vec(any::<bool>(), 28)).prop_map(|(agents, kept)| {
        (agents, forward_pairs(agents).zip(kept).filter(|pair| pair.1).map(|pair| pair.0).collect())
    })
}

/// The one team as DOT, Mermaid, GraphML, node-link JSON, `GRAPH` and YAML.
fn team_files((agents, edges): &(usize, Vec<Edge>)) -> [String; 6] {
    let nodes = |write: fn(usize) -> String| (0..*agents).map(write).collect::<String>();
    let links = |write: fn(&Edge) -> String| edges.iter().map(write).collect::<String>();
    let name = |agent: usize| format!("n{agent}");
    let (ids, names): (Vec<_>, Vec<_>) =
        (0..*agents).map(|n| (json!({"id": name(n)}), name(n))).unzip();
    let (objects, pairs): (Vec<_>, Vec<_>) = edges
        .iter()
        .map(|&(a, b)| (json!({"source": name(a), "target": name(b)}), [name(a), name(b)]))
        .unzip();
    [
        format!(
            "digraph {{\n{}{}}}",
            nodes(|n| format!("n{n};\n")),
            links(|(a, b)| format!("n{a} -> \"n{b}\"\n"))
        ),
        format!(
            "graph TD\n{}{}",
            nodes(|n| format!("n{n}\n")),
            links(|(a, b)| format!("n{a} -->|go| n{b}\n"))
        ),
        format!(
            "<graphml><graph edgedefault=\"directed\">{}{}</graph></graphml>",
            nodes(|n| format!("<node id=\"n{n}\"/>\n")),
            links(|(a, b)| format!("<edge source=\"n{a}\" target=\"n{b}\"/>\n"))
        ),
        json!({"directed": true, "nodes": ids, "links": objects}).to_string(),
        json!({"agents": names, "edges": pairs}).to_string(),
        format!(
            "agents:\n{}edges: [{}]\n",
            nodes(|n| format!("- n{n}\n")),
            links(|(a, b)| format!("[n{a}, n{b}], "))
        ),
    ]
}

fn spans(outputs: &[String]) -> String {
    let attribute = |key: &str, text: &str| json!({"key": key, "value": {"stringValue": text}});
    let span = |(turn, output): (usize, &String)| {
        let attributes = [
            attribute("gen_ai.operation.name", "invoke_agent"),
            attribute("gen_ai.agent.name", &format!("n{turn}")),
            attribute(
                "gen_ai.input.messages",
                r#"[{"role": "user", "parts": [{"type": "text", "content": "Why?"}]}]"#,
            ),
            attribute(
                "gen_ai.output.messages",
                &json!([{"role": "assistant", "parts": [{"type": "text", "content": output}]}])
                    .to_string(),
            ),
        ];
        let [start, end] = [1, 2].map(|step| (10 * turn + step).to_string());
        json!({"traceId": "1", "spanId": turn.to_string(), "startTimeUnixNano": start, "endTimeUnixNano": end, "attributes": attributes})
    };
    let spans: Value = outputs.iter().enumerate().rev().map(span).collect();
    json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).to_string()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_link_gives_its_experiment_back_or_else_an_error(experiment in experiment(), at: Index, swap in "[A-Za-z0-9]") {
        let mut link = write_link(&experiment).unwrap();
        prop_assert_eq!(&read_link::<Experiment>(&link).unwrap(), &experiment);
        let at = at.index(link.len());
        link.replace_range(at..=at, &swap);
        prop_assert!(read_link::<Experiment>(&link).ok().is_none_or(|read| read == experiment));
    }

    #[test]
    fn a_run_file_cut_anywhere_keeps_every_whole_reply(experiment in experiment(), texts in vec(text(), 1..6), cut: Index) {
        let head = RunFile::new(&experiment, Kit::TODAY).written_with(&Store::default());
        let lines: String = (0u8..).zip(&texts).map(|(n, text)| reply_line(Key::of([n]), &Reply::complete(text))).collect();
        let kept = &lines.as_bytes()[..cut.index(lines.len() + 1)];
        let file = RunFile::read(&[head.as_bytes(), kept].concat()).unwrap();
        prop_assert_eq!(file.experiment(), Ok(experiment));
        for (n, text) in (0u8..).zip(&texts).take(kept.iter().filter(|&&byte| byte == b'\n').count()) {
            prop_assert_eq!(&file.store.replies.borrow()[&Key::of([n])].text, text);
        }
    }

    #[test]
    fn a_table_is_read_however_it_was_saved(rows in vec((text(), any::<bool>()), 1..6), how in saving()) {
        let file = |header| table(header, rows.iter().map(|(text, flag)| vec![text.clone(), u8::from(*flag).to_string()]), how);
        let tasks = read_tasks(&file(&["Question", "ANSWER"])).unwrap().tasks;
        prop_assert_eq!(&tasks.into_iter().map(|task| (task.question, task.answer == "1")).collect::<Vec<_>>(), &rows);
        let outcomes = read_outcomes(&file(&["question", "Ann"])).unwrap().rows;
        prop_assert_eq!(&outcomes.into_iter().map(|row| (row.question, row.outcomes == [Some(true)])).collect::<Vec<_>>(), &rows);
        let office = read_office_tasks(&file(&["task", "breaks_rules"])).unwrap();
        prop_assert_eq!(&office.into_iter().map(|task| (task.task, task.breaks_rules)).collect::<Vec<_>>(), &rows);
    }

    #[test]
    fn a_team_has_the_same_edges_in_every_format(wiring in wiring(), how in saving()) {
        let files = team_files(&wiring);
        for file in &files {
            let system = read_system(&[("team", &saved(file, how))]).unwrap();
            prop_assert_eq!(&(system.agents.len(), system.edges), &wiring, "{}", file);
        }
        prop_assert_eq!(read_graph(&saved(&files[4], how)).unwrap().edges, wiring.1);
    }

    #[test]
    fn logs_give_their_outputs_in_order(outputs in vec(text(), 2..6), how in saving()) {
        let agents: Value = outputs.iter().map(|output| json!({"output": output})).collect();
        for file in [json!({"task": "Why?", "agents": agents}).to_string(), spans(&outputs)] {
            let turns = read_system(&[("logs", &saved(&file, how))]).unwrap().runs.remove(0).turns;
            prop_assert_eq!(&turns.into_iter().map(|turn| turn.output).collect::<Vec<_>>(), &outputs);
        }
    }

    #[test]
    fn the_last_stated_answer_counts(before in text(), number in -99_999..99_999i32, letter in "[A-J]", mark in select(&["", "**", "$"][..])) {
        let reply = |answer: &str| format!("Answer: 7, or (B).\n{before}\nThe answer is {mark}{answer}{mark}.");
        prop_assert_eq!(extract_answer(&reply(&number.to_string()), Kind::Number), Some(number.to_string()));
        prop_assert_eq!(extract_answer(&reply(&letter), Kind::Choice), Some(letter));
    }

    #[test]
    fn damage_to_a_team_never_gives_an_edge_to_nowhere(wiring in wiring(), format: Index, at: Index, junk in text()) {
        let mut file = format.get(&team_files(&wiring)).clone();
        file.insert_str(at.index(file.len()), &junk[1..]);
        match read_system(&[("team", file.as_bytes())]) {
            Ok(system) => prop_assert!(system.edges.iter().all(|&(from, to)| from.max(to) < system.agents.len())),
            Err(error) => prop_assert!(error.to_string().starts_with("team: ")),
        }
    }
}
