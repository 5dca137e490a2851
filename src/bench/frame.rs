//! What surrounds a lab's own cards: the masthead, progress, faults and the live form.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_app::protocol::lab::{Job, Served};
use masquerade_engine::Error;

use super::Bench;
use crate::components::fields::FileButton;
use crate::components::figures::grouped;
use crate::components::masthead::Masthead;
use crate::components::notices::{fault, working};
use crate::components::share::CopyLink;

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
    let is_stale =
        move || bench.shown.get().is_some_and(|shown| shown.0 != *bench.experiment.read());
    view! {
        <Masthead>
            <FileButton label="Open a run" on_file=open />
            <button disabled=is_empty on:click=move |_| bench.send(&Job::Export { is_finished: true })>"Save this run"</button>
            <CopyLink publish />
        </Masthead>
        <main class="paper bench" class:stale=is_stale data-status=move || if bench.working.get().is_some() { "working" } else { "ready" }>
            <div class="hero"><h1>{title}</h1><p>{lead}</p></div>
            {cards}
            <div class="row"><button disabled=is_empty on:click=save_report>"Save the report"</button></div>
            <div class="dock">{status(bench)}</div>
        </main>
        <footer>{credits}</footer>
    }
    .into_any()
}

fn status<T: Served>(bench: Bench<T>) -> AnyView {
    let is_working = Memo::new(move |_| bench.working.get().is_some());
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
    view! { {progress} {skipped} {notice} }.into_any()
}

/// A button that names where the calls would go, and how many.
pub fn offer_live<T: Served>(bench: Bench<T>) -> AnyView {
    let label = move || {
        format!(
            "Run it on {}, in at most {} calls",
            bench.connection.name(),
            grouped(bench.experiment.read().most_calls())
        )
    };
    view! { <button type="button" on:click=move |_| bench.run_live()>{label}</button> }.into_any()
}

/// `fields` are the lab's own.
pub fn live_form<T: Served>(bench: Bench<T>, hint: &'static str, fields: AnyView) -> AnyView {
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        bench.run_live();
    };
    let most_calls = move || {
        let calls = grouped(bench.experiment.read().most_calls());
        format!("At most {calls} calls. Replies that this tab already has are not asked for again.")
    };
    view! {
        <section id="own-model" class="card" aria-label="Your own model">
            <h2>"Run it on your own model"</h2>
            <p class="hint">{hint}" Any OpenAI-compatible address works, and the key stays in memory. Save the run before you close the tab."</p>
            {fields}
            <form on:submit=start>
                {bench.connection.fields()}
                <div class="row centred">
                    <button class="primary" type="submit">"Run live"</button>
                    <button type="button" hidden=move || !bench.is_unfinished.get() on:click=move |_| bench.send(&Job::Export { is_finished: false })>"Save the replies so far"</button>
                    <span class="hint">{most_calls}</span>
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
