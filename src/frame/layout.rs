//! What surrounds a lab's own cards: the masthead, progress, faults and the live form.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use masquerade_core::Error;
use masquerade_models::Role;

use super::state::Frame;
use crate::components::fields::FileButton;
use crate::components::layout::later;
use crate::components::masthead::Masthead;
use crate::components::notices::{fault, working};
use crate::components::share::Share;
use crate::components::terms::explained;
use crate::live::open_saved;
use crate::protocol::lab::{Job, Served};

pub fn layout<T: Served>(
    frame: Frame<T>,
    [title, lead]: [&'static str; 2],
    cards: Vec<AnyView>,
    credits: AnyView,
) -> AnyView {
    let is_stale =
        move || (frame.is_slow.get() || frame.working.read().is_none()) && frame.is_behind();
    view! {
        {run_buttons(frame, false)}
        <main class="paper framed" class:stale=is_stale data-status=move || frame.status()>
            <div class="hero"><h1>{title}</h1><p>{explained(lead)}</p></div>
            {super::switcher(frame)}
            {remark(frame)}
            {cards.into_iter().map(|card| later(|| card)).collect_view()}
            <div class="row"><button disabled=move || has_nothing_to_save(frame) on:click=move |_| frame.save_report()>"Save the report"</button></div>
            {dock(frame, status(frame))}
        </main>
        <footer>{credits}</footer>
    }
    .into_any()
}

/// Part of a slow change may be on screen already, and a file would not have it.
fn has_nothing_to_save<T: Served>(frame: Frame<T>) -> bool {
    frame.shown.read().is_none() || frame.is_slow.get() && frame.is_replaying()
}

/// The masthead. It shares the last result or the one on its way, or with `shares_controls` what
/// the controls show.
pub fn run_buttons<T: Served>(frame: Frame<T>, shares_controls: bool) -> AnyView {
    let publish = move || {
        let is_replaying = untrack(|| frame.is_replaying());
        let shown = frame.shown.get_untracked().filter(|_| !shares_controls && !is_replaying);
        let experiment =
            shown.map_or_else(|| frame.experiment.get_untracked(), |shown| shown.0.clone());
        frame.publish(&experiment).map_err(|error| frame.refuse(error)).ok()
    };
    let has_no_run = move || {
        has_nothing_to_save(frame)
            || shares_controls && (frame.working.get().is_some() || frame.blocked.read().is_some())
    };
    view! {
        <Masthead>
            <FileButton label="Open a run" on_file=move |file| frame.open_run(&file) />
            <button disabled=has_no_run on:click=move |_| frame.send(None, Job::Export)>"Save this run"</button>
            <Share publish />
        </Masthead>
    }
    .into_any()
}

/// Says so where the figures are not those that a link or a file first gave.
pub fn remark<T: Served>(frame: Frame<T>) -> AnyView {
    let note = |remark: String| view! { <div class="message" role="status"><p>{remark}</p></div> };
    (move || frame.remark.get().map(note)).into_any()
}

/// The offer of an unfinished run, the page's own `notices`, and the panel of a live run.
pub fn dock<T: Served>(frame: Frame<T>, notices: AnyView) -> AnyView {
    let panel = frame.runner.panel(frame.progress, Callback::new(move |()| frame.cancel()));
    view! { <div class="dock">{open_saved(frame.runner, move |file| frame.open_run(&file))}{notices}{panel}</div> }.into_any()
}

fn status<T: Served>(frame: Frame<T>) -> AnyView {
    let is_working = Memo::new(move |_| frame.is_slow.get() && !frame.runner.is_busy());
    let notice = move || {
        let error = frame.fault()?;
        let offer = matches!(error, Error::NotRecorded(_)).then(|| offer_live(frame));
        Some(fault(&error, offer, Callback::new(move |()| frame.dismiss())))
    };
    let progress = move || {
        is_working.get().then(|| working(frame.progress, Callback::new(move |()| frame.cancel())))
    };
    let skipped = move || {
        Some(fault(&frame.skipped.get()?, None, Callback::new(move |()| frame.skipped.set(None))))
    };
    view! { {progress} {skipped} {notice} }.into_any()
}

/// A button that names where the calls would go.
pub fn offer_live<T: Served>(frame: Frame<T>) -> AnyView {
    let label = move || format!("Run it on {}", frame.runner.connection.name());
    view! { <button type="button" on:click=move |_| frame.run_live()>{label}</button> }.into_any()
}

/// `fields` are the lab's own.
pub fn live_form<T: Served>(
    frame: Frame<T>,
    hint: &'static str,
    roles: &[Role],
    fields: AnyView,
) -> AnyView {
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        frame.run_live();
    };
    let form = view! {
        <p class="hint">{hint}" Calls go straight from this tab, and each reply is saved as it arrives."</p>
        {fields}
        <form on:submit=start>
            {frame.runner.connection.fields(roles)}
            <div class="row centred">
                <button class="primary" type="submit">"Run live"</button>
                <span class="hint">{move || frame.runner.summary()}</span>
            </div>
        </form>
    };
    live_shelf(frame, form.into_any())
}

/// The live form is one click away, and opens by itself for an experiment on the user's own model.
pub fn live_shelf<T: Served>(frame: Frame<T>, form: AnyView) -> AnyView {
    let is_live = frame.watch(|experiment| experiment.source().recording().is_none());
    let was_live = Memo::new(move |was: Option<&bool>| is_live.get() || was == Some(&true));
    view! {
        <details id="own-model" class="shelf" open=was_live>
            <summary><b>"Run it on your own model"</b>" With a provider’s key, or a local server"</summary>
            <section class="card live" aria-label="Your own model">{form}</section>
        </details>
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
