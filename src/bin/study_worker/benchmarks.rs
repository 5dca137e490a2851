//! The benchmarks that this tab has, from files or from their published addresses.

use std::cell::RefCell;

use masquerade_app::browser::fetch;
use masquerade_core::{Result, Task, bad_input};
use masquerade_topology::study::{Benchmark, Suite};

#[derive(Default)]
pub struct Benchmarks(RefCell<Vec<(Benchmark, Vec<Task>)>>);

impl Benchmarks {
    pub fn put(&self, benchmark: Benchmark, tasks: Vec<Task>) {
        self.0.borrow_mut().retain(|(held, _)| *held != benchmark);
        self.0.borrow_mut().push((benchmark, tasks));
    }

    /// The first so many tasks.
    pub async fn tasks(&self, benchmark: Benchmark, most: usize) -> Result<Vec<Task>> {
        if !self.0.borrow().iter().any(|(held, _)| *held == benchmark) {
            let title = benchmark.title();
            let advise =
                |error| bad_input!("{title}: {error}. Open its file instead, or untick it");
            self.put(benchmark, benchmark.download(fetch::bytes).await.map_err(advise)?);
        }
        let held = self.0.borrow();
        let tasks = held.iter().filter(|(held, _)| *held == benchmark).flat_map(|(_, tasks)| tasks);
        Ok(tasks.take(most).cloned().collect())
    }

    pub async fn suites(&self, benchmarks: &[Benchmark], most: usize) -> Result<Vec<Suite>> {
        let mut suites = Vec::new();
        for &benchmark in benchmarks {
            suites.push(match benchmark {
                Benchmark::Everyday => Suite::everyday(most),
                _ => Suite::new(benchmark, self.tasks(benchmark, most).await?),
            });
        }
        Ok(suites)
    }
}
