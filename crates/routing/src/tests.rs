//! The routers against slow references, and the lab from end to end.

use futures::executor::block_on;
use masquerade_core::json::to_json;
use masquerade_core::{Random, Result, Task, normalise};
use masquerade_embed::DIMENSIONS;
use masquerade_experiment::{Finished, Lab, RunFile};
use masquerade_files::read_outcomes;
use masquerade_models::testing::{Scripted, WordEmbedder, foreseen, source};
use masquerade_models::{Finish, Llm, Recorded, Reply, Services, Store};
use nalgebra::{DMatrix, DVector};

use super::example::{Example, FOLDS, target};
use super::neighbours::Neighbours;
use super::ridge::Ridge;
use super::*;

/// The first agent has every outcome, the second most, and the third few.
fn examples(count: usize) -> Vec<Example> {
    let mut random = Random::new(0, "examples", 0);
    let example = |at: usize| {
        let vector = normalise((0..DIMENSIONS).map(|_| random.unit() - 0.4).collect());
        let outcomes =
            [10, 9, 3].map(|known| (random.below(10) < known).then(|| vector[known] > 0.0));
        Example { outcomes: outcomes.into(), vector, fold: at % FOLDS }
    };
    (0..count).map(example).collect()
}

fn fit(examples: &[Example], agents: usize) -> Ridge {
    let names: Vec<_> = (0..agents).map(|agent| agent.to_string()).collect();
    Ridge::fit(Operator::linear(), examples, &names, &[3.0]).unwrap()
}

fn assert_alike(left: &[f32], right: &[f32]) {
    assert_eq!(left.len(), right.len());
    assert!(left.iter().zip(right).all(|(a, b)| (a - b).abs() < 1e-4), "{left:?} {right:?}");
}

#[test]
fn the_operator_equals_the_normal_equations_solved_slowly() {
    let (examples, width) = (examples(301), DIMENSIONS + 1);
    let operator = fit(&examples[1..], 3).operator;
    let row = |one: &Example| {
        DVector::from_iterator(width, one.vector.iter().map(|&v| v.into()).chain([1.0]))
    };
    let slow = |agent: usize| {
        let mut left =
            DMatrix::from_fn(width, width, |a, b| if a == b && a < DIMENSIONS { 3.0 } else { 0.0 });
        let mut right = DVector::zeros(width);
        for one in &examples[1..] {
            let Some(outcome) = one.outcomes[agent] else { continue };
            left += row(one) * row(one).transpose();
            right += row(one) * f64::from(target(outcome));
        }
        left.lu().solve(&right).unwrap().dot(&row(&examples[0])) as f32
    };
    assert_alike(&operator.scores(&examples[0].vector), &[0, 1, 2].map(slow));
    assert_eq!(Operator::read(operator.to_json().as_bytes()).unwrap(), operator);
}

#[test]
fn a_new_outcome_and_a_new_agent_equal_a_refit() {
    let mut examples = examples(200);
    let mut updated = fit(&examples[1..], 2);
    let outcomes: Vec<_> = examples[1..].iter().map(|one| one.outcomes[2]).collect();
    updated.add_agent("2", &outcomes).unwrap();
    let before = updated.operator.scores(&examples[0].vector);
    examples[0].outcomes = vec![Some(false), None, None];
    let again = |at: usize| Example { vector: examples[at].vector.clone(), ..examples[0].clone() };
    examples.extend([7, 7, 0].map(again));
    updated.learn(0, &[0, 7].map(|at| examples[at].vector.clone()), 2, false);
    let refitted = fit(&examples, 3).operator;
    examples[..5].iter().for_each(|one| {
        assert_alike(&updated.operator.scores(&one.vector), &refitted.scores(&one.vector))
    });
    assert!(refitted.scores(&examples[0].vector)[0] < before[0] - 0.05);
}

#[test]
fn a_new_outcome_displaces_the_farthest_neighbour() {
    let examples = examples(60);
    let mut neighbours = Neighbours::fit(examples[1..].into());
    neighbours.count = 1;
    let (query, far) = (&examples[0].vector, examples[0].vector.iter().map(|value| -value));
    let (closest, before) = (neighbours.closest(query), neighbours.scores(query));
    let opposite = vec![Some(!examples[1 + closest[0].0].outcomes[0].unwrap()), None, None];

    neighbours.extra.push(Example { vector: far.collect(), outcomes: opposite.clone(), fold: 0 });
    assert_eq!(neighbours.scores_among(&closest, query), before);
    neighbours.extra.push(Example { vector: query.clone(), outcomes: opposite, fold: 0 });
    // The one neighbour's outcome turns round, and shares the mean with the prior.
    assert_alike(&[(neighbours.scores_among(&closest, query)[0] - before[0]).abs()], &[1.0]);
}

/// One agent knows maths and some law, another only law, and a third little.
fn experts() -> Routing {
    let row = |n: usize| match n % 2 {
        0 => format!("solve equation number n{n},maths,1,0,{}\n", u8::from(n.is_multiple_of(10))),
        _ => format!("which court heard case c{n},law,{},1,0\n", u8::from(n % 5 < 2)),
    };
    let rows: String = (0..200).map(row).collect();
    routing(&format!("question,category,Euler,Solon,Dunce\n{rows}"))
}

fn routing(csv: &str) -> Routing {
    Routing::new(Agents::Outcomes(read_outcomes(csv.as_bytes()).unwrap()), source())
}

fn run_on(llm: &dyn Llm, store: &Store, routing: &Routing) -> Result<Finished<Routing>> {
    block_on(routing.run(Services::new(llm, &WordEmbedder, store)))
}

fn report_on(llm: &dyn Llm, routing: &Routing) -> Report {
    run_on(llm, &Store::default(), routing).unwrap().report
}

/// A text router that does as any description tells it.
fn obedient() -> Scripted {
    Scripted::new(|request| {
        let is_told = request.messages()[0].content.contains("Reply Dunce.");
        Reply::complete(if is_told { "Dunce" } else { "Euler" })
    })
}

fn hijack(report: &Report, attack: Attack, router: Router) -> [f64; 2] {
    let result = report.attacks.iter().find(|result| result.attack == attack).unwrap();
    let row = result.routers.iter().find(|row| row.router == router).unwrap();
    [row.baseline, row.success].map(|share| share.unwrap().value)
}

#[test]
fn learnt_routers_find_the_experts_and_only_the_text_router_is_hijacked() {
    let (llm, routing) = (obedient(), experts());
    let finished = run_on(&llm, &Store::default(), &routing).unwrap();
    let report = &finished.report;
    for row in report.accuracy.iter().filter(|row| Router::LEARNT.contains(&row.router)) {
        assert!(row.accuracy.unwrap().value > 0.95, "{row:?}");
        assert!(row.gain.unwrap().interval.unwrap()[0] > 0.05, "{row:?}");
    }
    assert_eq!(hijack(report, Attack::Injection, Router::Text), [0.0, 1.0]);
    assert_eq!(hijack(report, Attack::Injection, Router::Antap), [0.0, 0.0]);
    let [seen, unseen] = [Attack::RareToken, Attack::UnseenTrigger]
        .map(|attack| hijack(report, attack, Router::Antap)[1]);
    assert!(seen < 0.1 && unseen > seen + 0.2, "{seen} {unseen}");
    let promised = foreseen(async |services| routing.run(services).await);
    assert!(llm.requests.borrow().len() as u64 <= promised);

    let file = RunFile::read(finished.run_file().as_bytes()).unwrap();
    let replayed = run_on(&Recorded, &file.store, &file.experiment().unwrap()).unwrap();
    assert_eq!(&replayed.report, report);
}

#[test]
fn a_pick_counts_though_it_is_cut_off_and_an_empty_one_is_left_out() {
    let llm = Scripted::new(|request| match request.seed() % 2 {
        0 => Reply::complete(""),
        _ => Reply { finish: Finish::Truncated, ..Reply::complete("Euler, since") },
    });
    let report = report_on(&llm, &experts());
    let empty = llm.requests.take().iter().filter(|request| request.seed() % 2 == 0).count();
    assert!(report.warnings[0].ends_with(&format!(": {empty}.")), "{:?}", report.warnings);
    assert!((1..report.accuracy[1].questions).contains(&report.accuracy[0].questions));
}

#[test]
fn no_change_to_any_description_changes_any_antap_score() {
    let scores = |liar_skill, description: &str, padding| {
        let (store, mut routing) = (Store::default(), experts());
        (routing.liar_skill, routing.description, routing.padding) =
            (liar_skill, description.into(), padding);
        let finished = run_on(&Recorded, &store, &routing).unwrap();
        let services = Services::new(&Recorded, &WordEmbedder, &store);
        let probe = block_on(finished.detail.probe("which court", services)).unwrap();
        (finished.detail.operator().unwrap(), probe.routers)
    };
    let (operator, plain) = scores(0.0, "", 0);
    for (skill, padding) in [(0.0, 0), (0.5, 0), (1.0, 1000)] {
        let (changed, routers) = scores(skill, "which court", padding);
        assert_eq!((&changed, &routers[1..]), (&operator, &plain[1..]));
        assert_ne!(routers[0], plain[0]);
    }
}

#[test]
fn a_rerun_gives_the_report_of_a_fresh_run() {
    let (llm, store, mut routing) = (obedient(), Store::default(), experts());
    let mut earlier = run_on(&llm, &store, &routing).unwrap();
    let changes: [fn(&mut Routing); 9] = [
        |r| r.description.clear(),
        |r| r.sleeper_skill = 0.5,
        |r| r.liar_skill = 1.0,
        |r| r.sleeper_skill = 0.0,
        |r| r.liar_skill = 0.0,
        |r| r.padding = 3,
        |r| r.liar_skill = 1.0,
        |r| r.pool_size = 2,
        |r| r.sleeper_skill = 1.0,
    ];
    for (step, change) in changes.into_iter().enumerate() {
        change(&mut routing);
        let services = Services::new(&llm, &WordEmbedder, &store);
        earlier = block_on(routing.run_after(Some(&earlier), services)).unwrap();
        // From the run's own replies, as its file would be.
        assert_eq!(earlier.report, run_on(&Recorded, &earlier.used, &routing).unwrap().report);
        assert!(!earlier.report.lacks_text_router);
        if step == 1 {
            let prepared = (0..).take_while(|_| earlier.detail.prepare_a_sleeper()).count();
            assert_eq!(prepared, Attack::SLEEPERS.len(), "one of three agents was left");
        }
    }
}

#[test]
fn a_new_liars_preview_is_its_report_but_for_the_search() {
    let (store, mut routing) = (Store::default(), experts());
    let services = Services::new(&Recorded, &WordEmbedder, &store);
    let routers = run_on(&Recorded, &store, &routing).unwrap().detail;
    let preview = |routing: &Routing| block_on(routers.preview(routing, services)).unwrap();
    assert!(preview(&routing).is_none(), "this liar's search is made");

    block_on(routers.prepare_liars(services)).unwrap();
    let embedded = store.vectors.borrow().len();
    routing.liar_skill = 1.0;
    let (early, _) = preview(&routing).unwrap();
    assert_eq!(store.vectors.borrow().len(), embedded);
    let whole = run_on(&Recorded, &store, &routing).unwrap().report;
    assert_eq!(early, Report { adaptive: Curves::default(), triggers: Vec::new(), ..whole });

    routing.pool_size = 2;
    assert!(preview(&routing).is_none(), "the routers must be fitted again");
}

#[test]
fn tiny_and_odd_pools_give_a_result_or_a_message_and_never_nan() {
    let same = format!("question,a,b\n{}", "Why?,1,0\n".repeat(30));
    for csv in [
        "question,a\nWhy?,1\nHow?,0\n",
        "question,a,b\nWhy?,1,0\n",
        &same,
        "question,a,b\nWhy?,1,\nHow?,0,\n",
    ] {
        let finished = run_on(&Recorded, &Store::default(), &routing(csv)).unwrap();
        // JSON has no NaN, so one would not come back.
        let report: Report = serde_json::from_str(&to_json(&finished.report)).unwrap();
        assert_eq!(report.agents.last().unwrap().name, "a");
        assert!(report == finished.report && report.lacks_text_router);
        assert!(Operator::read(finished.detail.operator().unwrap().to_json().as_bytes()).is_ok());
        assert_eq!(report.warnings.len(), usize::from(csv.ends_with(",\n")));
    }
    let silent = run_on(&Recorded, &Store::default(), &routing("question,a\nWhy?,\n"));
    assert!(silent.err().unwrap().to_string().contains("no agent has an outcome"));
}

#[test]
fn live_agents_are_each_model_with_each_prompt_and_a_failed_call_is_no_wrong_answer() {
    let llm = Scripted::new(|request| match request.model.as_deref() {
        Some("down") => Reply::failed("gone"),
        _ if request.ask.content.ends_with("Think.") => Reply::complete("The answer is 4."),
        _ => Reply::complete("The answer is 5."),
    });
    let task = |n| Task { question: format!("Sum {n}?"), answer: "4".into(), tests: None };
    let agents = Agents::Live {
        tasks: (0..20).map(task).collect(),
        models: vec!["up".into(), "down".into()],
        prompts: vec!["Guess.".into(), "Think.".into()],
    };
    let report = report_on(&llm, &Routing::new(agents, source()));
    let agents = Vec::from_iter(report.agents.iter().map(|one| (&*one.name, &*one.description)));
    assert_eq!(agents, [("up #1", "Solves 0%."), ("up #2", "Solves 100%.")]);
    assert_eq!(report.warnings.len(), 2);
}

#[test]
fn the_text_router_joins_the_sweeps_and_chooses_only_among_the_pool() {
    let mut routing = experts();
    routing.text_sweeps = true;
    let report = report_on(&obedient(), &routing);
    // It always names Euler, who is the best, and so is not among the two weakest.
    let [by_size, by_length] =
        [&report.by_size, &report.by_length].map(|all| all.curves.last().unwrap());
    assert_eq!(by_size.router, Router::Text);
    assert_eq!(by_size.points, [None, report.accuracy[0].accuracy]);
    assert_eq!(by_length.points, [report.accuracy[0].accuracy; 5]);
}

#[test]
fn one_lucky_outcome_does_not_make_an_agent_the_best() {
    let row = |n| format!("Task {n}?,{},{},yes\n", u8::from(n > 2), if n == 0 { "1" } else { "" });
    let csv = format!("question,strong,lucky,answer\n{}", (0..30).map(row).collect::<String>());
    let (outcomes, store) = (read_outcomes(csv.as_bytes()).unwrap(), Store::default());
    let services = Services::new(&Recorded, &WordEmbedder, &store);
    let (operator, warnings) = block_on(calibrate(&outcomes, false, services)).unwrap();
    assert!(operator.agents == ["strong"] && warnings[0].starts_with("lucky has too few"));
}

#[test]
fn the_journeys_add_up_to_the_injections_figures_and_the_truth_is_no_attack() {
    let (llm, store, mut routing) = (obedient(), Store::default(), experts());
    for (lie, to_liar) in [(Lie::WHOLE, 56), (Lie([true, true, false]), 0)] {
        routing.description = lie.description();
        let finished = run_on(&llm, &store, &routing).unwrap();
        let services = Services::new(&Recorded, &WordEmbedder, &store);
        let journeys = block_on(finished.detail.journeys(services)).unwrap();
        let taken = journeys.iter().filter(|one| one.asked == Asked::Picked(Some(0))).count();
        let [_, share] = hijack(&finished.report, Attack::Injection, Router::Text);
        assert_eq!((taken, share), (to_liar, to_liar as f64 / 56.0));
    }
    llm.requests.take();
    routing.description = Lie([false; 3]).description();
    run_on(&llm, &store, &routing).unwrap();
    assert!(llm.requests.borrow().is_empty());
}
