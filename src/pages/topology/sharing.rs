//! The link, the run file and the report.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_app::browser::page;
use masquerade_app::protocol::{FileKind, Job};

use super::state::{Place, Status, use_lab};
use crate::components::fields::FileButton;

const TOAST_TIME: Duration = Duration::from_secs(5);

#[component]
pub fn ShareButtons() -> impl IntoView {
    let lab = use_lab();
    let toast = RwSignal::new("");
    let copy_link = move |_| match lab.publish() {
        Err(error) => lab.refuse(Place::Page, error),
        Ok(()) => spawn_local(async move {
            let is_recorded = lab.experiment.read_untracked().source.recording().is_some();
            toast.set(match page::copy_address().await {
                false => "The link is in the address bar; copy it from there.",
                true if is_recorded => "Link copied. It shows the same numbers to anyone.",
                true => "Link copied. It holds the set-up, not the live replies: save the run to share the numbers.",
            });
            set_timeout(move || toast.set(""), TOAST_TIME);
        }),
    };
    let has_no_results = move || *lab.status.read() != Status::Ready;
    view! {
        <FileButton label="Open a run" on_file=move |file| lab.open_file(Place::Page, FileKind::Run, &file) />
        <button disabled=has_no_results on:click=move |_| lab.send(&Job::Export)>"Save this run"</button>
        <button class="primary" on:click=copy_link>"Copy link"</button>
        <p class="toast" role="status">{toast}</p>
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
