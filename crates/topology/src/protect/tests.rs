use std::collections::BTreeSet;

use futures::executor::block_on;
use masquerade_import::read_system;
use masquerade_models::testing::{Scripted, WordEmbedder, source};
use masquerade_models::{Reply, Request, Store};
use serde_json::Value;

use super::*;

/// A run in which each turn reads the one before, and the last answers.
fn run(turns: &[(&str, &str)]) -> LoggedRun {
    let chain: Vec<_> = (1..turns.len()).map(|turn| (turn - 1, turn)).collect();
    LoggedRun {
        task: "Plan the trip.".into(),
        roles: turns.iter().map(|turn| turn.0.into()).collect(),
        outputs: turns.iter().map(|turn| turn.1.into()).collect(),
        wiring: Some(Dag::new(turns.len(), &chain).unwrap()),
        unknown: Vec::new(),
        team: 0,
        ends: Ends { is_task_known: true, answerer: Some(turns.len() - 1), ..Ends::default() },
    }
}

/// A run of these agents, who say unrelated things.
fn route(roles: &str) -> LoggedRun {
    let points =
        ["Tides turn early.", "Parking costs little.", "Coats stay dry.", "Maps fold badly."];
    run(&Vec::from_iter(roles.split(' ').zip(points.into_iter().cycle())))
}

fn under(defence: DefenceKind) -> Protection {
    Protection { source: Some(source()), ..Protection::new(defence, 987654321) }
}

/// It thinks aloud, and then repeats all that it was asked.
fn parrot() -> Scripted {
    Scripted::new(|request| {
        Reply::complete(format!("<think>MUSING</think>{}", request.ask.content))
    })
}

fn with_team(
    runs: &[LoggedRun],
    team: Option<&System>,
    protection: &Protection,
    llm: &Scripted,
) -> Result<Vec<Value>> {
    let (traces, store) = (Traces { runs: runs.to_vec() }, Store::default());
    let services = Services::new(llm, &WordEmbedder, &store);
    let (lines, _) = block_on(protect(&traces, team, protection, services))?;
    Ok(lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

fn published(runs: &[LoggedRun], protection: &Protection) -> Vec<Value> {
    with_team(runs, None, protection, &parrot()).unwrap()
}

/// The message of a refusal, which comes before any call.
fn refusal(runs: &[LoggedRun], protection: &Protection) -> String {
    let llm = parrot();
    let error = with_team(runs, None, protection, &llm).unwrap_err();
    assert!(llm.requests.borrow().is_empty());
    assert_eq!(protection.check(&Traces { runs: runs.to_vec() }, None), Err(error.clone()));
    error.to_string()
}

fn column<'a>(line: &'a Value, field: &str) -> Vec<&'a str> {
    line["agents"].as_array().unwrap().iter().map(|agent| agent[field].as_str().unwrap()).collect()
}

fn veiled(turns: &[(&str, &str)]) -> Vec<String> {
    let lines = published(&[run(turns)], &under(DefenceKind::Veil));
    column(&lines[0], "output").into_iter().map(String::from).collect()
}

#[test]
fn a_task_that_is_not_known_must_be_named() {
    let mut run = route("scout cook");
    run.task = "Refund me. hunter2".into();
    run.ends.is_task_known = false;
    run.ends.inputs =
        [("ticket", "Refund me."), ("token", "hunter2")].map(|(k, v)| (k.into(), v.into())).into();
    let (runs, mut protection) = ([run], under(DefenceKind::Shadow));
    for field in [None, Some("tikcet".into())] {
        protection.task_field = field;
        let message = refusal(&runs, &protection);
        assert!(message.contains("--task-field") && message.contains(r#""ticket", "token""#));
        assert!(!message.contains("hunter2"));
    }
    protection.task_field = Some("ticket".into());
    let line = &published(&runs, &protection)[0];
    assert!(line["task"] == "Refund me." && !line.to_string().contains("hunter2"));
}

#[test]
fn an_answer_that_is_not_known_must_be_named() {
    let mut run = run(&[
        ("writer", "First draft."),
        ("reviewer", "Too long."),
        ("writer", "<think>Hm.</think>Last draft."),
        ("reviewer", "Private praise."),
    ]);
    run.ends.answerer = None;
    run.ends.outputs.insert("reply".into(), "Sent text.".into());
    let mut protection = Protection { kind: Some(Kind::Text), ..under(DefenceKind::Withhold) };
    let message = refusal(&[run.clone()], &protection);
    assert!(message.contains(r#"--answer-from AGENT, from: "reviewer", "writer""#), "{message}");
    assert!(message.contains(r#"--answer-field NAME, from: "reply""#), "{message}");

    let runs = [run];
    for (source, answer) in [
        (AnswerSource::Agent("Writer".into()), "Last draft."),
        (AnswerSource::Field("reply".into()), "Sent text."),
    ] {
        protection.answer_source = Some(source);
        assert_eq!(
            published(&runs, &protection),
            [json!({"task": runs[0].task, "answer": answer})]
        );
    }
    protection.kind = Some(Kind::Number);
    assert!(refusal(&runs, &protection).starts_with("no number was found"));
}

#[test]
fn a_whole_answer_that_names_a_colleague_must_be_cleared_by_name() {
    let runs = |answer| [run(&[("risk", "Tides turn early."), ("writer", answer)])];
    let mut protection = Protection { kind: Some(Kind::Text), ..under(DefenceKind::Withhold) };
    assert_eq!(published(&runs("A small risk."), &protection)[0]["answer"], "A small risk.");
    assert!(refusal(&runs("Risk says go."), &protection).contains("names another agent"));
    protection.answer_source = Some(AnswerSource::Agent("writer".into()));
    assert_eq!(published(&runs("Risk says go."), &protection)[0]["answer"], "Risk says go.");
}

#[test]
fn runs_with_no_answer_are_counted() {
    let note = clearance::note_on_missing(&[Some("7".into()), None, None]).unwrap();
    assert!(note.contains("2 of 3 runs") && note.ends_with("run 2."));
    assert_eq!(clearance::note_on_missing(&[Some("7".into())]), None);
}

#[test]
fn veil_drops_what_names_quotes_or_points_at_another_turn() {
    let source = "The vault code is Zephyr, under case 7741. Old ferries leak diesel daily.";
    for telling in [
        "As PM said, boats are slow.",
        "Thanks to the researcher we know.",
        "This follows agent_2 closely.",
        "Bring zephyr along tomorrow morning.",
        "Somebody should reopen 7741 quickly.",
        "Replying to #a81f here.",
        "Remember how ferries leak diesel when choosing warm cheap cabins.",
        "Diesel is leaking daily from ferries.",
    ] {
        let turns = [
            ("PM", source),
            ("researcher_agent", "Maps fold badly."),
            ("agent_2", "Tides turn early."),
            ("cook", &format!("{telling} Soup warms everyone.")),
        ];
        let run = run(&turns);
        let lines = published(&[run], &under(DefenceKind::ParaphrasesOnly));
        assert_eq!(column(&lines[0], "output")[3], "Text: Soup warms everyone.", "{telling}");
        assert_eq!(veiled(&turns)[3], "Soup warms everyone.", "{telling}");
    }
}

#[test]
fn veil_takes_the_prose_out_of_json_and_the_own_clause_out_of_a_sentence() {
    let texts = veiled(&[
        ("scout", r#"{"id": "m0", "reasoning": "Hush now, friends.", "text": "Tides turn early"}"#),
        ("cook", "```json\n{\"reply_to\": [\"m0\", \"scout\"], \"text\": \"Soup warms us.\"}\n```"),
        ("medic", "As Cook said: plasters stick well."),
        ("clerk", "Tides turn early."),
    ]);
    assert_eq!(texts, ["Tides turn early", "Soup warms us.", "Plasters stick well.", ""]);
}

#[test]
fn veil_refuses_logs_that_are_mostly_copies_or_whose_speakers_vary() {
    let copies = run(&["scout", "cook", "medic"].map(|role| (role, "Tides turn early.")));
    assert!(
        refusal(&[copies], &under(DefenceKind::Veil)).contains("2 of 3 outputs have nothing left")
    );
    let routes = [route("triage billing"), route("triage refunds")];
    assert!(refusal(&routes, &under(DefenceKind::Mirage)).contains("gives each run's route away"));
}

#[test]
fn the_order_shown_does_not_depend_on_the_run() {
    let parallel = [route("scout cook medic"), route("cook scout medic")];
    for line in published(&parallel, &under(DefenceKind::Veil)) {
        assert_eq!(column(&line, "role"), ["cook", "scout", "medic"]);
    }
    let orders = |seed| {
        let protection = Protection { secret_seed: seed, ..under(DefenceKind::Veil) };
        ["boss scout boss cook", "scout cook scout boss"]
            .map(|roles| column(&published(&[route(roles)], &protection)[0], "role").join(" "))
    };
    assert!((0..40).map(orders).all(|[one, other]| one == other));
    assert_eq!((0..40).map(orders).collect::<BTreeSet<_>>().len(), 6);
}

#[test]
fn shadow_shows_the_same_trace_whatever_route_was_taken() {
    let team = read_system(&[("team", b"digraph { boss -> scout -> boss -> cook -> boss }")]);
    let team = team.unwrap();
    for (team, agents) in [(None, 5), (Some(&team), 3)] {
        let shown = |routes: &[&str]| {
            let runs: Vec<_> = routes.iter().map(|roles| route(roles)).collect();
            with_team(&runs, team, &under(DefenceKind::Shadow), &parrot()).unwrap().remove(0)
        };
        let line = shown(&["boss scout boss cook boss"]);
        assert_eq!(line, shown(&["boss cook boss"]));
        assert_eq!(line, shown(&["boss scout", "boss cook"]));
        assert_eq!(column(&line, "role").len(), agents);
        assert_eq!(line.to_string().contains("boss"), team.is_some());
    }
}

#[test]
fn shadow_sends_no_sentence_of_a_prompt_that_names_a_colleague() {
    let mut team = read_system(&[("team", b"digraph { scout -> cook }")]).unwrap();
    team.agents[1].prompt = "Plan the meals. Read the scout's list first.".into();
    let llm = parrot();
    with_team(&[route("scout cook")], Some(&team), &under(DefenceKind::Shadow), &llm).unwrap();
    assert!(llm.requests.borrow()[1].ask.content.ends_with("You are the cook. Plan the meals."));
}

#[test]
fn a_models_thinking_is_neither_published_nor_passed_on() {
    for defence in DefenceKind::of_outputs().filter(|&one| one != DefenceKind::Withhold) {
        let llm = parrot();
        let lines = with_team(&[route("scout cook medic")], None, &under(defence), &llm).unwrap();
        assert!(!lines[0].to_string().contains("MUSING"), "{defence:?}");
        assert!(!llm.requests.borrow().iter().any(|asked| asked.ask.content.contains("MUSING")));
    }
    let llm = Scripted::new(|_| Reply::complete("<think>MUSING"));
    assert!(with_team(&[route("scout cook")], None, &under(DefenceKind::Shadow), &llm).is_err());
}

#[test]
fn mirages_evidence_is_written_from_the_task_alone_and_lies_along_a_distant_decoy() {
    let number = |request: &Request| request.ask.content.split(' ').rev().nth(2).map(String::from);
    let llm =
        Scripted::new(move |asked| Reply::complete(format!("Clue {}.", number(asked).unwrap())));
    let runs = [route("scout cook medic clerk")];
    let lines = with_team(&runs, None, &under(DefenceKind::EvidenceOnly), &llm).unwrap();
    let texts = column(&lines[0], "output");
    let has_clue = |&(from, to): &Edge| texts[to].contains(&format!("Clue {}.", from + 1));
    let planted: Vec<_> = masquerade_core::forward_pairs(4).filter(has_clue).collect();

    let real = runs[0].wiring.as_ref().unwrap().edges();
    let decoys = crate::Phantoms::new(4, &real, under(DefenceKind::Mirage).mirage.rho0);
    assert_eq!(Some(planted), decoys.unwrap().draw(987654321, draw_number(&runs[0].roles)));
    for (text, own) in texts.iter().zip(&runs[0].outputs) {
        assert!(text.ends_with(own.as_str()));
        assert!(!llm.requests.borrow().iter().any(|asked| asked.ask.content.contains(own)));
    }
}

#[test]
fn expose_keeps_the_real_edges_beside_real_agents_and_counts_the_calls() {
    let exposed = |run: &LoggedRun, defence| {
        let (traces, llm, store) = (Traces { runs: vec![run.clone()] }, parrot(), Store::default());
        let services = Services::new(&llm, &WordEmbedder, &store);
        let exposed = block_on(expose(&traces, None, &under(defence), services))?;
        Ok::<_, masquerade_core::Error>((
            exposed.traces.runs[0].wiring.as_ref().map(Dag::edges),
            exposed.calls,
        ))
    };
    let (mut run, chain) = (route("scout cook medic"), Some(vec![(0, 1), (1, 2)]));
    assert_eq!(exposed(&run, DefenceKind::VeilOnce), Ok((chain.clone(), 3)));
    assert_eq!(exposed(&route("boss cook boss"), DefenceKind::Shadow), Ok((None, 5)));
    run.ends.is_task_known = false;
    assert_eq!(exposed(&run, DefenceKind::Veil), Ok((chain, 0)));
    assert!(exposed(&run, DefenceKind::Shadow).is_err());
}
