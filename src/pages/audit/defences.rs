//! Tries a defence on the audited logs, and says what each one would cost.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_app::components::fields::select;
use masquerade_app::components::layout::{self, folded, group, paragraph, table};
use masquerade_import::Cycles;
use masquerade_models::Role;
use masquerade_topology::{DefenceKind, Price, Remains, Trial};

use super::state::Desk;

const HINT: &str = "Each defence is applied to these logs with many seeds, and what it would publish is audited again.";

pub fn card(desk: Desk) -> AnyView {
    let is_audited = Memo::new(move |_| desk.audited.read().is_some());
    let result = move || desk.audited.get()?.0.trial.as_ref().map(remains);
    let costs = move || {
        let list = prices(&desk.audited.get()?.0.prices);
        Some(folded("What each defence would cost", [list]))
    };
    let card = move || match is_audited.get() {
        true => Some(layout::card(
            "Try a defence",
            HINT,
            [form(desk), result.into_any(), costs.into_any()],
        )),
        false => costs_of_a_team(desk),
    };
    card.into_any()
}

fn form(desk: Desk) -> AnyView {
    let mut defences: Vec<_> = DefenceKind::of_outputs().collect();
    defences.sort_by_key(|defence| defence.about().asks_a_model());
    let title = |one: &DefenceKind| match one.about().asks_a_model() {
        true => format!("{} (needs a model)", one.title()),
        false => one.title().into(),
    };
    let (titles, chosen) = (defences.iter().map(title).collect::<Vec<_>>(), RwSignal::new(0));
    let defence = Memo::new(move |_| defences[chosen.get()]);
    let asks_a_model = Memo::new(move |_| defence.get().about().asks_a_model());

    let candidates =
        move || desk.loaded.get_untracked().map(|one| one.task_candidates).unwrap_or_default();
    // No field is chosen at first, as its text goes to the model.
    let field = RwSignal::new(0_usize);
    let model = move || {
        asks_a_model.get().then(|| {
            let options = [vec!["Choose one".to_string()], candidates()].concat();
            let choice = (options.len() > 1).then(|| {
                select("The field that holds the public request", options, field)
            });
            let warning = paragraph("hint", "The model is sent each run’s request, or the agents’ own words. Its replies are saved in this browser.");
            view! { {warning}{choice}{desk.runner.connection.fields(&[Role::Paraphraser])} }
        })
    };
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        let task_field =
            field.get_untracked().checked_sub(1).and_then(|at| candidates().into_iter().nth(at));
        desk.try_defence(defence.get_untracked(), task_field);
    };
    view! {
        <form on:submit=start>
            <div class="row">{select("Defence", titles, chosen)}</div>
            <p class="hint">{move || defence.get().about().description_on_logs()}</p>
            {model}
            <div class="row"><button class="primary" type="submit" disabled=move || desk.is_working.get()>"Try it on these logs"</button></div>
        </form>
    }
    .into_any()
}

fn remains(trial: &Trial) -> AnyView {
    let row = |one: &Remains| vec![one.title.clone(), one.describe(trial.seeds)];
    let head = format!("Under {}", trial.defence.title());
    let left = (!trial.findings.is_empty())
        .then(|| table("What is left", &["Finding", &head], trial.findings.iter().map(row)));
    let summary = group("side", trial.summary.iter().map(|line| paragraph("", line)));
    view! { <div class="beside" role="status">{summary}{left}</div> }.into_any()
}

/// For one pass of a team that has no logs.
fn costs_of_a_team(desk: Desk) -> Option<AnyView> {
    let loaded = desk.loaded.get().filter(|loaded| loaded.runs == 0)?;
    let list = prices(&Price::list(loaded.system.arrange(Cycles::Cut).ok()?.agents.len()));
    let hint = "The Defences page measures how much each one hides.";
    Some(layout::card("What each defence would cost", hint, [list]))
}

fn prices(prices: &[Price]) -> AnyView {
    let row = |price: &Price| {
        let work = price.defence.about().description_on_logs();
        vec![price.defence.title().into(), price.describe(), work.into()]
    };
    table("Defences", &["Defence", "For each run", "What it does"], prices.iter().map(row))
}
