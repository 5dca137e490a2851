//! Where files are dropped, and the list of those in use.

use crate::protocol::Upload;
use leptos::ev;
use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::state::Desk;

const EXAMPLE: [&str; 2] = ["team.json", "spans.otlp.json.gz"];

pub fn card(desk: Desk) -> AnyView {
    // The whole window takes a drop, since one that missed would leave the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        desk.add(event.data_transfer().and_then(|data| data.files()));
    });
    let pick = move |event| {
        let input: HtmlInputElement = event_target(&event);
        desk.add(input.files());
        input.set_value("");
    };
    let example = move |_| {
        desk.read(
            EXAMPLE.map(|name| Upload { name: name.into(), url: format!("example/{name}") }).into(),
        )
    };
    let chip = move |(place, file): (usize, Upload)| {
        let remove = move |_| {
            let mut files = desk.files.get_untracked();
            files.remove(place);
            desk.read(files);
        };
        view! { <li>{file.name.clone()}<button class="quiet" aria-label=format!("Remove the file {}", file.name) on:click=remove>"×"</button></li> }
    };
    view! {
        <section class="card drop" aria-label="Your files">
            <div class="row centred">
                <label class="button">"Choose files"<input type="file" multiple class="unseen" on:change=pick /></label>
                <span>"or drop them anywhere, or"</span>
                <button on:click=example>"Try a real LangGraph program"</button>
            </div>
            <p class="hint">
                <b>"Teams: "</b>"LangGraph, AutoGen, CrewAI, Mermaid, DOT, GraphML, node-link JSON, A2A cards. "
                <b>"Logs: "</b>"OpenTelemetry JSON with OpenInference or GenAI spans, or JSON Lines of runs."
            </p>
            <ol class="chips">{move || desk.files.get().into_iter().enumerate().map(chip).collect_view()}</ol>
        </section>
    }
    .into_any()
}
