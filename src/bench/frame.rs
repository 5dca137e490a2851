//! What surrounds a lab's own cards: the masthead, progress, faults and the live form.

use crate::protocol::lab::{Job, Served};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_engine::Error;
use masquerade_engine::llm::Role;

use super::Bench;
use crate::components::fields::FileButton;
use crate::components::layout::later;
use crate::components::masthead::Masthead;
use crate::components::notices::{fault, working};
use crate::components::share::Share;
use crate::components::terms::explained;
use crate::live::open_saved;

pub fn frame<T: Served>(
    bench: Bench<T>,
    [title, lead]: [&'static str; 2],
    cards: Vec<AnyView>,
    credits: AnyView,
) -> AnyView {
    let open = move |file| {
        bench.upload(&file).into_iter().for_each(|file| bench.send(&Job::OpenRun(file)))
    };
    let publish = move || bench.publish().map_err(|error| bench.refuse(error)).ok();
    let save_report = move |_| {
        let json =
            bench.shown.get_untracked().and_then(|shown| serde_json::to_string(&shown.1).ok());
        json.into_iter().for_each(|json| bench.download("masquerade-report.json", &(json + "\n")));
    };
    let is_empty = move || bench.shown.read().is_none();
    let is_working = move || bench.working.get().is_some() || bench.undrawn.get() > 0;
    let is_stale =
        move || bench.shown.get().is_some_and(|shown| shown.0 != *bench.experiment.read());
    view! {
        <Masthead>
            <FileButton label="Open a run" on_file=open />
            <button disabled=is_empty on:click=move |_| bench.send(&Job::Export)>"Save this run"</button>
            <Share publish />
        </Masthead>
        <main class="paper bench" class:stale=is_stale data-status=move || if is_working() { "working" } else { "ready" }>
            <div class="hero"><h1>{title}</h1><p>{explained(lead)}</p></div>
            {cards.into_iter().map(|card| later(|| card)).collect_view()}
            <div class="row"><button disabled=is_empty on:click=save_report>"Save the report"</button></div>
            <div class="dock">{open_saved(bench.runner, open)}{status(bench)}</div>
        </main>
        <footer>{credits}</footer>
    }
    .into_any()
}

fn status<T: Served>(bench: Bench<T>) -> AnyView {
    let is_working = Memo::new(move |_| bench.working.get().is_some() && !bench.runner.is_busy());
    let notice = move || {
        let error = bench.fault.get()?;
        let offer = matches!(error, Error::NotRecorded(_)).then(|| offer_live(bench));
        Some(fault(&error, offer, Callback::new(move |()| bench.fault.set(None))))
    };
    let progress = move || {
        is_working.get().then(|| working(bench.progress, Callback::new(move |()| bench.cancel())))
    };
    let skipped = move || {
        bench
            .skipped
            .get()
            .map(|error| fault(&error, None, Callback::new(move |()| bench.skipped.set(None))))
    };
    let panel = bench.runner.panel(bench.progress, Callback::new(move |()| bench.cancel()));
    view! { {progress} {skipped} {notice} {panel} }.into_any()
}

/// A button that names where the calls would go.
pub fn offer_live<T: Served>(bench: Bench<T>) -> AnyView {
    let label = move || format!("Run it on {}", bench.runner.connection.name());
    view! { <button type="button" on:click=move |_| bench.run_live()>{label}</button> }.into_any()
}

/// `fields` are the lab's own.
pub fn live_form<T: Served>(
    bench: Bench<T>,
    hint: &'static str,
    roles: &[Role],
    fields: AnyView,
) -> AnyView {
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        bench.run_live();
    };
    view! {
        <section id="own-model" class="card" aria-label="Your own model">
            <h2>"Run it on your own model"</h2>
            <p class="hint">{hint}" Calls go straight from this tab, and each reply is saved as it arrives."</p>
            {fields}
            <form on:submit=start>
                {bench.runner.connection.fields(roles)}
                <div class="row centred">
                    <button class="primary" type="submit">"Run live"</button>
                    <span class="hint">{move || bench.runner.summary()}</span>
                </div>
            </form>
        </section>
    }
    .into_any()
}

/// Whose replies are on screen.
pub fn model_note(experiment: &impl Served) -> String {
    let source = experiment.source();
    format!(
        "Replies {} {}.",
        if source.recording().is_some() { "recorded from" } else { "from" },
        source.model()
    )
}
