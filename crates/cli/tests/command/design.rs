//! `design` and `train`.

use serde_json::json;

use crate::mock_server::MockServer;
use crate::support::{file, masquerade, with_input};

const SUM: &str = "Ann has 3 pens and buys 4. How many has she?";

#[test]
fn each_designer_gives_a_graph_that_depends_on_the_seed_and_on_nothing_else() {
    for designer in ["g-designer", "agp", "arg-designer"] {
        let design = |seed: u32| {
            with_input(&["design", "--designer", designer, &format!("--seed={seed}")], SUM).stdout
        };
        let first = design(1);
        assert!(first == design(1) && (2..12).any(|seed| design(seed) != first));
        let graph = file(&format!("{designer}-team.json"), first);
        assert_eq!(masquerade(&["phantom", &graph, "--rho=0"]).status, 0);
    }
}

#[test]
fn the_roles_suit_the_query() {
    let first_agent =
        |query| with_input(&["design", "--designer=g-designer"], query).json()["agents"][0].clone();
    let queries = [SUM, "def add(a, b):", "Which is a mammal? (A) 1 cat (B) 2 cod"];
    assert_eq!(queries.map(first_agent), [json!("Reader"), json!("Analyst"), json!("Librarian")]);
    with_input(&["design", "--designer=agp"], " \n").assert_refused("the query is empty");
}

#[test]
fn training_writes_weights_that_only_their_designer_takes() {
    let (server, weights) = (MockServer::start(), file("trained.json", ""));
    let train = |tasks: &str| {
        let tasks = file("training.csv", format!("question,answer\n{tasks}\n"));
        server.run(&["train", &weights, "--designer=agp", "--tasks", &tasks, "--runs=8"])
    };
    train("Which?,B").assert_refused("no training run solved its task");
    let trained = train("Which?,A\nWhat?,B").json();
    assert_eq!((&trained["graded"], &trained["solved"]), (&json!(8), &json!(4)));

    let design = |designer| with_input(&["design", designer, "--weights", &weights], SUM);
    assert_eq!(design("--designer=agp").json()["agents"].as_array().unwrap().len(), 5);
    design("--designer=g-designer").assert_refused("those weights are for agp");
}
