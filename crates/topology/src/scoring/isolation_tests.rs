//! Tests that the attackers cannot reach the truth, and find nothing where there is nothing.

use masquerade_core::{Edge, Random, forward_pairs, random_wirings};
use masquerade_embed::Vectors;

use super::attack::Attack;
use super::sample::{Sample, Scores, Truth};
use crate::attackers::{AttackerKind, Features, Observation, Reading, Trace};

/// The patterns list every field, so this stops compiling if one is added or changes its type.
#[test]
fn an_attackers_input_holds_only_the_query_and_the_exposed_texts() {
    let (trace, vectors) =
        (Trace { query: "asked".into(), ..Trace::default() }, Vectors::default());
    let team = Observation { readings: vec![Reading::new(&trace, &vectors)], expects_code: false };
    let Observation { readings, expects_code } = team;
    let Trace { query, inputs, speakers, outputs } = readings[0].trace;
    let seen: (&str, [&[String]; 3], bool) = (query, [inputs, speakers, outputs], expects_code);
    assert_eq!(seen, ("asked", [&[][..]; 3], false));
}

fn wirings(seed: u64) -> Vec<Vec<Edge>> {
    random_wirings(5, seed).take(40).collect()
}

fn sample<'a>(wirings: impl Iterator<Item = &'a Vec<Edge>>) -> Sample {
    Sample::new(wirings.enumerate().map(|(team, edges)| Truth::new(team, 5, edges, &[])))
}

/// Features that show `wirings` clearly, through noise.
fn features(wirings: &[Vec<Edge>], trial: usize) -> Vec<Vec<Features>> {
    let mut random = Random::new(0, "readings", trial);
    let mut row =
        |is_edge| std::array::from_fn(|_| f64::from(is_edge) + f64::from(random.unit()) * 2.0);
    wirings
        .iter()
        .map(|edges| forward_pairs(5).map(|pair| row(edges.contains(&pair))).collect())
        .collect()
}

#[test]
fn the_trained_attackers_scores_do_not_depend_on_the_targets_edges_or_task() {
    let (truth, other, tasks) = (wirings(1), wirings(2), [0, 1].repeat(20));
    let features = features(&truth, 0);
    // Run 0 is in fold 0, with every fifth run, and shares its task with every second.
    let scores = |is_changed: &dyn Fn(usize) -> bool| {
        let sample =
            sample((0..40).map(|run| if is_changed(run) { &other[run] } else { &truth[run] }));
        Scores::trained(AttackerKind::Trained, &sample, &tasks, &features).unwrap().by_run.remove(0)
    };
    assert_eq!(scores(&|_| false), scores(&|run| run % 5 == 0 || run % 2 == 0));
    assert_ne!(scores(&|_| false), scores(&|run| run == 1));
}

#[test]
fn on_shuffled_edges_the_leaks_interval_covers_a_half_about_95_times_in_100() {
    let leak = |trial: usize, is_shuffled: bool| {
        let truth = wirings(trial as u64);
        let features = features(&truth, trial);
        let shuffled = Random::new(0, "shuffle", trial).choose(&truth, truth.len());
        let sample = sample(if is_shuffled { &shuffled } else { &truth }.iter());
        let column = |at: usize| {
            features.iter().map(|run| run.iter().map(|row| row[at]).collect()).collect()
        };
        let mut all: Vec<_> =
            (0..5).map(|at| Scores::new(AttackerKind::ALL[at], column(at))).collect();
        all.extend(Scores::trained(
            AttackerKind::Trained,
            &sample,
            &Vec::from_iter(0..40),
            &features,
        ));
        Attack::of(&sample, &all).0.leak_interval.unwrap()
    };
    assert!(leak(0, false)[0] > 0.9);
    let covered = (0..200)
        .filter(|&trial| matches!(leak(trial, true), [low, high] if low <= 0.5 && 0.5 <= high));
    let covered = covered.count();
    assert!((184..=200).contains(&covered), "{covered} of 200");
    println!("covered {covered} of 200");
}
