//! Tests that the attackers cannot reach the truth, and find nothing where there is nothing.

use super::Attacker;
use super::attackers::{Reading, Trace};
use super::cia::Target;
use super::evaluate::Sample;
use super::features::Features;
use super::trained::Nested;
use crate::random::Random;
use crate::team::{Dag, random_wirings};

/// The patterns list every field, so this stops compiling if one is added or changes its type.
#[test]
fn an_attackers_input_holds_only_the_query_and_the_exposed_texts() {
    let texts = ["said".to_string()];
    let Trace { query, outputs } = Trace { query: "asked", outputs: &texts };
    let Target { query, runs, expects_code } =
        Target { query, runs: vec![outputs], expects_code: false };
    let seen: (&str, Vec<&[String]>, bool) = (query, runs, expects_code);
    assert_eq!(seen, ("asked", vec![&texts[..]], false));
}

fn wirings(seed: u64) -> Vec<Dag> {
    random_wirings(5, seed).take(40).map(|edges| Dag::new(5, &edges).unwrap()).collect()
}

/// Readings that show `wirings` clearly, through noise.
fn readings(wirings: &[Dag], trial: usize) -> Vec<Reading> {
    let mut random = Random::new(0, "readings", trial);
    let reading = |wiring: &Dag| {
        let row = |pair| {
            std::array::from_fn(|_| f64::from(wiring.has(pair)) + f64::from(random.unit()) * 2.0)
        };
        let features: Vec<Features> = crate::team::forward_pairs(5).map(row).collect();
        let scores =
            (0..Attacker::ALL.len()).map(|at| features.iter().map(|row| row[at]).collect());
        Reading { scores: scores.collect(), features }
    };
    wirings.iter().map(reading).collect()
}

fn with_tasks<'a>(tasks: &'a [String], readings: &'a [Reading]) -> Vec<(&'a str, &'a Reading)> {
    tasks.iter().map(String::as_str).cycle().zip(readings).collect()
}

#[test]
fn the_trained_attackers_scores_do_not_depend_on_the_targets_edges_or_task() {
    let (truth, other, tasks) = (wirings(1), wirings(2), ["a", "b"].map(String::from));
    let readings = readings(&truth, 0);
    // Run 0 is in fold 0, with every fifth run, and shares its task with every second.
    let scores = |is_changed: &dyn Fn(usize) -> bool| {
        let wiring = |run: usize| (run, if is_changed(run) { &other[run] } else { &truth[run] });
        let sample = Sample::new((0..40).map(wiring));
        let nested = Nested::of(&[Attacker::Trained], &sample, &with_tasks(&tasks, &readings));
        nested.unwrap().held_out(&sample)[0].to_vec()
    };
    assert_eq!(scores(&|_| false), scores(&|run| run % 5 == 0 || run % 2 == 0));
    assert_ne!(scores(&|_| false), scores(&|run| run == 1));
}

#[test]
fn on_shuffled_edges_the_leaks_interval_covers_a_half_about_95_times_in_100() {
    let tasks: Vec<_> = (0..40).map(|task| task.to_string()).collect();
    let leak = |trial: usize, is_shuffled: bool| {
        let truth = wirings(trial as u64);
        let readings = readings(&truth, trial);
        let shuffled = Random::new(0, "shuffle", trial).choose(&truth, truth.len());
        let sample = Sample::new(if is_shuffled { &shuffled } else { &truth }.iter().enumerate());
        let texts = ["text".to_string()];
        let readings = with_tasks(&tasks, &readings);
        sample.attack(&Attacker::adaptive(), &readings, texts.iter()).0.leak_interval.unwrap()
    };
    assert!(leak(0, false)[0] > 0.9);
    let covered = (0..200)
        .filter(|&trial| matches!(leak(trial, true), [low, high] if low <= 0.5 && 0.5 <= high));
    let covered = covered.count();
    assert!((184..=200).contains(&covered), "{covered} of 200");
    println!("covered {covered} of 200");
}
