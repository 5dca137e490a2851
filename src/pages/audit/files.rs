//! Where files are dropped, and the list of those in use.

use js_sys::{Array, Reflect};
use leptos::prelude::*;
use masquerade_app::browser::{self, page, tools};
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::audit::Picked;
use masquerade_core::Error;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::state::Desk;

const EXAMPLE: [&str; 2] = ["team.json", "spans.otlp.json.gz"];

pub fn card(desk: Desk) -> AnyView {
    page::on_drop(move |data| {
        let listing = tools::dropped_files(&data);
        leptos::task::spawn_local(async move {
            match JsFuture::from(listing).await {
                Ok(files) => desk.add(
                    Array::from(&files).iter().map(|file| named(file.unchecked_into())).collect(),
                ),
                Err(error) => desk.fault.set(Some(Error::Input(browser::cause(&error)))),
            }
        });
    });
    let pick = move |event| {
        let files = page::take_picked_files(&event).into_iter().map(named);
        desk.add(files.filter(|(path, _)| !path.contains("/.")).collect());
    };
    let example = move |_| {
        let file = |name: &str| Upload { name: name.into(), url: format!("example/{name}") };
        desk.read(EXAMPLE.map(|name| Picked { file: file(name), is_among_others: false }).into())
    };
    let chip = move |(place, Picked { file, .. }): (usize, Picked)| {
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
                <label class="button">"Choose a folder"<input type="file" prop:webkitdirectory=true class="unseen" on:change=pick /></label>
                <span>"or drop them anywhere, or"</span>
                <button on:click=example>"Try a real LangGraph program"</button>
            </div>
            <p class="hint">
                <b>"Teams: "</b>"LangGraph, AutoGen, CrewAI, Mermaid, DOT, GraphML, node-link JSON, A2A cards. "
                <b>"Logs: "</b>"OpenTelemetry, Langfuse, LangSmith, MLflow, Phoenix, the OpenAI Agents SDK, AutoGen chats, or JSON Lines of runs."
            </p>
            <ol class="chips">{move || desk.files.get().into_iter().enumerate().map(chip).collect_view()}</ol>
        </section>
    }
    .into_any()
}

/// A file from a chosen folder goes by its path.
fn named(file: File) -> (String, File) {
    let path =
        Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
    (path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), file)
}
