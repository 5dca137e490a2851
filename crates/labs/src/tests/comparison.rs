//! Two runs, on a scripted team.

use futures::executor::block_on;
use masquerade_experiment::{Lab, RunFile};
use masquerade_models::testing::{Scripted, WordEmbedder, parrot, source};
use masquerade_models::{Recorded, Reply, Request, Services, Store};
use masquerade_topology::{Experiment, Tasks};

use super::shipped;
use crate::compare;

pub(super) fn experiment(tasks: usize) -> Experiment {
    let mut experiment = Experiment::new(source());
    experiment.tasks = Tasks::BuiltIn(tasks);
    experiment.defence.paraphrases = 2;
    experiment
}

fn run_file(experiment: &Experiment, script: fn(&Request) -> Reply) -> RunFile {
    let (llm, store) = (Scripted::new(script), Store::default());
    let outcome = block_on(experiment.run(Services::new(&llm, &WordEmbedder, &store))).unwrap();
    RunFile::read(outcome.run_file().as_bytes()).unwrap()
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
            &shipped(),
            Services::new(&Recorded, &WordEmbedder, &store),
        ))
    };
    let solved = compared(&second).unwrap().measures.remove(0);
    let text = first.written_with(&store);
    let first_report =
        &serde_json::from_str::<serde_json::Value>(text.lines().last().unwrap()).unwrap()["report"];
    let right = (0..10).filter(|&at| first_report["runs"][at]["expected"] == "A").count() as f64;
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
        let outcome = block_on(experiment.run(Services::new(&llm, &WordEmbedder, store)));
        outcome.unwrap().report.clone()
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
    let compared =
        block_on(compare([("a", &files[0]), ("b", &files[1])], &shipped(), services)).unwrap();
    assert!(compared.measures.iter().all(|one| one.change.unwrap().value == 0.0));
    assert_eq!(compared.measures[0].unpaired, 24 - left.scored_runs);

    assert_eq!(report(empty, &store), left);
    assert_eq!(report(parrot, &store), whole);
}
