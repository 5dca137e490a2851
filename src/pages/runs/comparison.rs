//! Two runs, side by side.

use leptos::prelude::*;
use masquerade_app::components::fields::select;
use masquerade_app::components::figures::{decimal, stacked};
use masquerade_app::components::layout::{self, group, paragraph, table};
use masquerade_app::components::notices::alert;
use masquerade_app::protocol::runs::Pair;
use masquerade_core::Result;
use masquerade_labs::{Compared, Comparison};

const TITLE: &str = "Comparison";
const TASKS_SHOWN: usize = 200;
const LONGEST_TASK: usize = 160;

pub fn card([(_, first), (_, second)]: &Pair, comparison: Option<Result<Comparison>>) -> AnyView {
    let measures = match comparison {
        None => return layout::card(TITLE, "", vec![paragraph("hint", "Replaying both…")]),
        Some(Err(error)) => return layout::card(TITLE, "", [alert(error)]),
        Some(Ok(comparison)) => comparison.measures,
    };
    let row = |one: &Compared| {
        let figures =
            [one.means[0], one.means[1], one.change].map(|figure| stacked(figure, decimal));
        let unpaired = if one.unpaired > 0 {
            format!("\n{} more in only one", one.unpaired)
        } else {
            String::new()
        };
        [&[one.measure.clone()][..], &figures, &[format!("{}{unpaired}", one.tasks.len())]].concat()
    };
    let summary = table(
        "Both runs",
        &["Measure", first, second, "Change, paired", "Tasks"],
        measures.iter().map(row),
    );

    let (chosen, heads) = (RwSignal::new(0), ["Task", first, second, "Change"].map(String::from));
    let names: Vec<_> = measures.iter().map(|one| one.measure.clone()).collect();
    let tasks = move || {
        let mut tasks = measures[chosen.get()].tasks.clone();
        let gap = |[first, second]: [f64; 2]| (second - first).abs();
        tasks.sort_by(|a, b| gap(b.1).total_cmp(&gap(a.1)));
        let note = format!(
            "The largest changes come first; {} of {} are shown.",
            tasks.len().min(TASKS_SHOWN),
            tasks.len()
        );
        let row = |(task, [first, second]): (String, [f64; 2])| {
            let task = task.chars().take(LONGEST_TASK).collect();
            vec![task, decimal(first), decimal(second), decimal(second - first)]
        };
        vec![
            paragraph("hint", note),
            table("Task by task", &heads, tasks.into_iter().take(TASKS_SHOWN).map(row)),
        ]
    };
    let hint = "The change is the second minus the first, on the tasks that both scored. Intervals are 95%, over tasks; one that covers 0 shows no clear change.";
    let choice = select("Task by task", names, chosen);
    layout::card(TITLE, hint, vec![summary, group("row", [choice]), tasks.into_any()])
}
