//! The link, the run file and the report.

use crate::protocol::{FileKind, Job};
use leptos::prelude::*;

use super::state::{Place, Status, use_lab};
use crate::components::fields::FileButton;
use crate::components::share::Share;

#[component]
pub fn ShareButtons() -> impl IntoView {
    let lab = use_lab();
    let publish = move || {
        lab.publish().map_err(|error| lab.refuse(Place::Page, error)).ok()?;
        Some(lab.experiment.read_untracked().source.recording().is_some())
    };
    let has_no_results = move || *lab.status.read() != Status::Ready;
    view! {
        <FileButton label="Open a run" on_file=move |file| lab.open_file(Place::Page, FileKind::Run, &file) />
        <button disabled=has_no_results on:click=move |_| lab.send(&Job::Export)>"Save this run"</button>
        <Share publish />
    }
}

/// Saves what `masquerade run --json` prints.
#[component]
pub fn ReportButton() -> impl IntoView {
    let lab = use_lab();
    let save = move |_| {
        let json =
            lab.finished.get_untracked().and_then(|last| serde_json::to_string(&last.report).ok());
        json.into_iter().for_each(|json| lab.download("masquerade-report.json", &(json + "\n")));
    };
    view! { <button disabled=move || *lab.status.read() != Status::Ready on:click=save>"Save the report"</button> }
}
