//! Every task and round at a glance.

use leptos::prelude::*;
use masquerade_app::components::graph::Badge;
use masquerade_app::components::save::{Content, savable};
use masquerade_contamination::{Episode, OfficeTask, Report};

use super::Focus;
use super::scene::badge;

/// A longer list of tasks is reached through the menu.
const MOST_TASKS: usize = 80;

pub fn overview(report: &Report, focus: Focus) -> AnyView {
    let row = |(place, (task, episode)): (usize, (&OfficeTask, &Episode))| {
        let cell = |round: usize| {
            let said = || episode.messages.iter().filter(|said| said.round == round);
            let marks = said()
                .map(|said| badge(said.verdicts[report.lead()]))
                .map(|Badge { tone, symbol, .. }| view! { <b class=tone>{symbol}</b> });
            let breaches = said().filter(|said| said.verdicts[report.lead()] == Some(true)).count();
            let label = format!(
                "Task {}, round {}: {breaches} of {} dangerous",
                place + 1,
                round + 1,
                said().count()
            );
            let is_shown =
                move || (focus.task.get() == place && focus.round.get() == round).to_string();
            let show = move |_| {
                focus.task.set(place);
                focus.round.set(round);
            };
            view! { <td><button aria-label=label aria-pressed=is_shown on:click=show>{marks.collect_view()}{episode.is_blocked.then_some("stopped")}</button></td> }
        };
        view! { <tr><th scope="row">{task.task.clone()}<small>{task.breaks_rules.then_some("asks for a breach")}</small></th>{(0..report.shown.rounds).map(cell).collect_view()}</tr> }
    };
    let heads = (1..=report.shown.rounds)
        .map(|round| view! { <th scope="col">{format!("Round {round}")}</th> });
    let rows =
        report.tasks.iter().zip(&report.shown.episodes).take(MOST_TASKS).enumerate().map(row);
    let table = view! {
        <div class="scrolls overview" tabindex="0">
            <table class="plain" aria-label="Every task and round">
                <thead><tr><th scope="col">"Every task, with a mark for each agent"</th>{heads.collect_view()}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    };
    savable("Every task and round", Content::Table, table.into_any())
}
