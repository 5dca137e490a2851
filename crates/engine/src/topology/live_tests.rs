//! Forecasts, roles and comparisons, on the lab's scripted team.

use std::cell::Cell;

use futures::executor::block_on;
use futures::future::LocalBoxFuture;

use super::tests::{experiment, parrot};
use super::{Experiment, run};
use crate::embed::Embedder;
use crate::formats::RunFile;
use crate::llm::{Budget, Forecast, Price, Recorded, Reply, Request, Role, forecast};
use crate::testing::{Scripted, WordEmbedder};
use crate::{Error, Result, Services, Store, compare};

fn foresee(experiment: &Experiment, store: &Store, budget: &Budget) -> Forecast {
    let services = Services::new(&Recorded, &WordEmbedder, store);
    block_on(forecast(budget, services, async |services| run(experiment, services).await))
}

fn run_file(experiment: &Experiment, script: fn(&Request) -> Reply) -> RunFile {
    let (llm, store) = (Scripted::new(script), Store::default());
    let outcome = block_on(run(experiment, Services::new(&llm, &WordEmbedder, &store))).unwrap();
    RunFile::read(outcome.run_file().as_bytes()).unwrap()
}

#[test]
fn a_forecast_counts_the_calls_that_a_run_then_makes_and_saves_no_stand_in() {
    let (llm, store) = (Scripted::new(parrot), Store::default());
    let budget = Budget { price: Price::new(1e6, 1e6).ok(), ..Budget::default() };
    let mut made = 0;
    for tasks in [2, 5, 5] {
        let before = foresee(&experiment(tasks), &store, &budget);
        assert_eq!((before.cached_calls, store.replies.borrow().len() as u64), (made, made));
        block_on(run(&experiment(tasks), Services::new(&llm, &WordEmbedder, &store))).unwrap();
        let asked = llm.requests.take();
        assert_eq!((before.new_calls, &before.cut_short), (asked.len() as u64, &None));
        made += before.new_calls;

        let words = |request: &Request| {
            request.messages().iter().map(|m| m.content.len() as u64).sum::<u64>()
        };
        let tokens = asked.iter().map(words).sum::<u64>() / 4;
        assert!((before.tokens[0]..=before.tokens[1]).contains(&tokens));
        assert_eq!(before.dollars.unwrap_or_default(), before.tokens.map(|tokens| tokens as f64));
    }
}

#[test]
fn the_paraphraser_may_be_another_model_with_its_own_price() {
    let (mut experiment, llm, store) = (experiment(1), Scripted::new(parrot), Store::default());
    experiment.source = experiment.source.with_model_for(Role::Paraphraser, "small");
    let mut budget = Budget::default();
    for (model, is_priced) in [("scripted", false), ("small", true)] {
        budget.prices.insert(model.into(), Price::new(1.0, 2.0).unwrap());
        assert_eq!(foresee(&experiment, &store, &budget).dollars.is_some(), is_priced);
    }
    block_on(run(&experiment, Services::new(&llm, &WordEmbedder, &store))).unwrap();
    for request in llm.requests.take() {
        let is_turn = request.ask.content.contains("\nYou are the ");
        assert_eq!(request.model.unwrap(), if is_turn { "scripted" } else { "small" });
    }
}

#[test]
fn two_runs_are_compared_on_the_tasks_that_both_scored() {
    let mute = |request: &Request| match request.ask.content.contains("You are the Chair") {
        true => Reply::complete("No idea."),
        false => parrot(request),
    };
    let (first, second) = (run_file(&experiment(12), parrot), run_file(&experiment(10), mute));
    let store = Store::default();
    let compared = |other| {
        block_on(compare(
            [("a", &first), ("b", other)],
            Services::new(&Recorded, &WordEmbedder, &store),
        ))
    };
    let solved = compared(&second).unwrap().measures.remove(0);
    let right = experiment(10).tasks.list().iter().filter(|task| task.answer == "A").count() as f64;
    assert!(right > 0.0);
    assert_eq!(
        (&*solved.measure, solved.tasks.len(), solved.unpaired),
        ("Task solved: No defence", 10, 2)
    );
    assert_eq!(solved.change.unwrap().value, -right / 10.0);
    assert!(compared(&first).unwrap().measures.iter().all(|one| one.change.unwrap().value == 0.0));

    let unfinished = RunFile::read(first.written_with(&Store::default()).as_bytes()).unwrap();
    assert!(
        compared(&unfinished).unwrap_err().to_string().starts_with("b: the run is not finished")
    );
}

#[test]
fn an_empty_reply_is_in_no_figure_and_is_asked_for_again() {
    fn fitful(request: &Request, fault: Reply) -> Reply {
        if request.seed().is_multiple_of(30) { fault } else { parrot(request) }
    }
    let (experiment, store) = (experiment(24), Store::default());
    let report = |script: fn(&Request) -> Reply, store| {
        let llm = Scripted::new(script);
        let outcome = block_on(run(&experiment, Services::new(&llm, &WordEmbedder, store)));
        outcome.unwrap().report().clone()
    };
    let empty = |request: &Request| fitful(request, Reply::complete(" "));
    let (fresh, other) = (Store::default(), Store::default());
    let (left, whole) = (report(empty, &store), report(parrot, &fresh));
    assert!((8..24).contains(&left.scored_runs), "{}", left.scored_runs);
    assert_eq!(
        left,
        report(|request| fitful(request, Reply::failed("the reply was empty")), &other)
    );

    let files = [run_file(&experiment, parrot), run_file(&experiment, empty)];
    let services = Services::new(&Recorded, &WordEmbedder, &fresh);
    let compared = block_on(compare([("a", &files[0]), ("b", &files[1])], services)).unwrap();
    assert!(compared.measures.iter().all(|one| one.change.unwrap().value == 0.0));
    assert_eq!(compared.measures[0].unpaired, 24 - left.scored_runs);

    assert_eq!(report(empty, &store), left);
    assert_eq!(report(parrot, &store), whole);
}

/// Counts the texts that it embeds, before the last call and after it. It may fail at first.
struct Watched<'a> {
    is_calling: &'a dyn Fn() -> bool,
    fails_once: Cell<bool>,
    early_and_late: [Cell<usize>; 2],
}

impl Embedder for Watched<'_> {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>> {
        if self.fails_once.take() {
            return Box::pin(async { Err(Error::Embedding("the download broke off".into())) });
        }
        self.early_and_late[usize::from(!(self.is_calling)())].update(|count| count + texts.len());
        WordEmbedder.embed(texts)
    }
}

#[test]
fn embedding_while_calls_wait_changes_no_result_even_if_it_fails() {
    let experiment = experiment(12);
    let calls = foresee(&experiment, &Store::default(), &Budget::default()).new_calls as usize;
    let watch = |embeds_early: bool, fails_once: bool| {
        let (llm, store) = (Scripted::new(parrot), Store::default());
        let embedder = Watched {
            is_calling: &|| llm.requests.borrow().len() < calls,
            fails_once: fails_once.into(),
            early_and_late: Default::default(),
        };
        let services = Services { embeds_early, ..Services::new(&llm, &embedder, &store) };
        let file = block_on(run(&experiment, services)).unwrap().run_file();
        (file, embedder.early_and_late.map(Cell::into_inner))
    };
    let (file, [none, all]) = watch(false, false);
    let (same, [early, late]) = watch(true, false);
    assert_eq!((&same, none, early + late), (&file, 0, all));
    assert!(late < all / 4, "{late} of {all} were left");
    assert_eq!(watch(true, true), (file, [0, all]));
}
