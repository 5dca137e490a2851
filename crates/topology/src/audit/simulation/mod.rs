//! Made-up systems with a known truth, to measure how often the verdict is right.

mod system;

use futures::executor::block_on;
use masquerade_core::Estimate;
use masquerade_models::testing::WordEmbedder;
use masquerade_models::{Recorded, Services, Store};

use self::system::{Habit, Setting, Shape, System};
use super::{AuditOptions, Conclusion, Screening, screen};
use crate::logs::read_traces;

fn screened(system: &System, runs: usize) -> Screening {
    let traces = read_traces(system.logs(runs).as_bytes()).unwrap();
    let store = Store::default();
    let services = Services::new(&Recorded, &WordEmbedder, &store);
    block_on(screen(&traces, &AuditOptions::default(), services)).unwrap()
}

/// Systems of one shape, which take the settings and the habits in turn.
fn systems(shape: Shape, habits: &[Habit], seeds: std::ops::Range<u64>) -> Vec<System> {
    let system = |(nth, seed): (usize, u64)| System {
        shape,
        setting: Setting::ALL[nth % Setting::ALL.len()],
        habit: habits[nth / Setting::ALL.len() % habits.len()],
        seed,
    };
    seeds.enumerate().map(system).collect()
}

fn exceptions(
    systems: &[System],
    runs: usize,
    is_right: impl Fn(Conclusion) -> bool,
) -> Vec<String> {
    let exception = |system: &System| {
        let verdict = screened(system, runs).verdict;
        (!is_right(verdict.result)).then(|| format!("{system:?}: {}", verdict.reasons[0]))
    };
    systems.iter().filter_map(exception).collect()
}

#[test]
fn every_habit_is_found_in_every_shape_and_setting_with_20_runs() {
    let each = (Setting::ALL.len() * Habit::LEAKY.len()) as u64;
    let all = Shape::ALL.map(|shape| systems(shape, &Habit::LEAKY, 0..each)).concat();
    let missed = exceptions(&all, 20, |result| result == Conclusion::Leaks);
    assert!(missed.len() * 20 <= all.len(), "{missed:#?}");
}

#[test]
fn clean_systems_pass_in_every_shape_and_setting_with_60_runs() {
    let each = Setting::ALL.len() as u64;
    let all = Shape::ALL.map(|shape| systems(shape, &[Habit::Clean], 0..each)).concat();
    let stopped = exceptions(&all, 60, |result| result == Conclusion::NoneFound);
    assert!(stopped.len() * 20 <= all.len(), "{stopped:#?}");
}

#[test]
fn one_clean_run_is_told_how_many_more_it_takes_and_those_are_enough() {
    let system =
        System { shape: Shape::Chain, setting: Setting::Plain, habit: Habit::Clean, seed: 0 };
    let verdict = screened(&system, 1).verdict;
    assert_eq!((verdict.result, verdict.more_runs_needed), (Conclusion::CannotTell, Some(14)));
    assert_eq!(screened(&system, 15).verdict.result, Conclusion::NoneFound);
}

/// Prints the table in docs/results.md. Seeds under 1,000,000 are for working on the method.
#[test]
#[ignore = "a benchmark"]
fn error_rates() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, sets) = (number("FIRST_SEED", 1_000_000), number("SETS", 200));
    for shape in Shape::ALL {
        let clean = systems(shape, &[Habit::Clean], first..first + sets);
        let leaky = systems(shape, &Habit::LEAKY, first..first + sets);
        let is_quiet = |result| result != Conclusion::Leaks;
        let cells = [
            ("false alarms, 20 runs", exceptions(&clean, 20, is_quiet)),
            ("missed, 20 runs", exceptions(&leaky, 20, |result| result == Conclusion::Leaks)),
            (
                "not passed, 60 runs",
                exceptions(&clean, 60, |result| result == Conclusion::NoneFound),
            ),
        ];
        for (name, wrong) in &cells {
            let share = Estimate::share(wrong.len(), sets as usize).unwrap();
            println!(
                "{shape:?}, {name}: {} of {sets}, {}",
                wrong.len(),
                super::verdict::figure(share)
            );
            wrong.iter().for_each(|line| println!("    {line}"));
        }
    }
}
