//! A button for a file with columns, and a preview in which the user can say what each holds.

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_core::{Error, Result};
use masquerade_files::{Part, Preview, Sheet};
use web_sys::File;

use super::controls::file;
use super::figures::sentence;
use crate::browser::{page, text};

/// The preview is made on the page's thread, which a larger file would freeze.
const LARGEST_PREVIEWED: f64 = 32e6;

async fn previewed_text(file: &File) -> Option<String> {
    let url = page::address_of(Some(file).filter(|file| file.size() <= LARGEST_PREVIEWED)?).ok()?;
    let job = text::Job { url, wanted: text::Wanted::Text };
    let text = text::decode(&job).await;
    let _ = web_sys::Url::revoke_object_url(&job.url);
    text.ok()
}

/// `open` gets the file as it is, and again after each correction.
pub fn sheet_file(
    label: &'static str,
    sheet: Sheet,
    open: impl Fn(File) + Copy + Send + Sync + 'static,
) -> AnyView {
    let (content, preview) =
        (StoredValue::new((String::new(), String::new())), RwSignal::new(None::<Preview>));
    let (fault, files) = (RwSignal::new(None::<Error>), RwSignal::new(0));
    let picks = StoredValue::new(0);
    let pick = move |file: File| {
        let this_pick = picks.get_value() + 1;
        picks.set_value(this_pick);
        open(file.clone());
        fault.set(None);
        spawn_local(async move {
            // Whoever opens the file reports what is wrong with it.
            let text = previewed_text(&file).await.unwrap_or_default();
            if picks.try_get_value() != Some(this_pick) {
                return;
            }
            preview.set(sheet.preview(&text));
            content.set_value((file.name(), text));
            *files.write() += 1;
        });
    };
    let correct = move |column: usize, part: Part| {
        let relabel = || -> Result<()> {
            let Some(preview) = &mut *preview.write() else { return Ok(()) };
            preview.assign(column, part);
            let (name, text) = &*content.read_value();
            page::file_of(name, &preview.relabel(text)?).map(open)
        };
        fault.set(relabel().err());
    };
    let head = move |(column, (name, _)): (usize, (String, Part))| {
        let option = |(at, &part): (usize, &Part)| {
            let is_chosen = move || {
                preview
                    .read()
                    .as_ref()
                    .and_then(|all| all.columns.get(column))
                    .is_some_and(|one| one.1 == part)
            };
            view! { <option value=at prop:selected=is_chosen>{part.name().replace('_', " ")}</option> }
        };
        let change = move |event| {
            event_target_value(&event)
                .parse()
                .into_iter()
                .for_each(|at: usize| correct(column, sheet.parts()[at]))
        };
        view! {
            <th scope="col">
                {name.clone()}
                <select aria-label=format!("What “{name}” holds") on:change=change>{sheet.parts().iter().enumerate().map(option).collect_view()}</select>
            </th>
        }
    };
    // Drawn once for each file, so that a menu keeps the focus.
    let table = move || {
        files.track();
        let Preview { columns, rows, .. } = preview.get_untracked()?;
        let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> };
        Some(view! {
            <details class="columns" open>
                <summary>"The columns of "{content.read_value().0.clone()}", as read. Correct any that is wrong."</summary>
                <div class="scrolls" tabindex="0">
                    <table class="plain" aria-label="The file’s columns">
                        <thead><tr>{columns.into_iter().enumerate().map(head).collect_view()}</tr></thead>
                        <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
                    </table>
                </div>
                {move || fault.get().map(|error| view! { <div class="message fault" role="alert"><p>{sentence(&error.to_string())}</p></div> })}
            </details>
        })
    };
    view! { {file(label, pick)} {table} }.into_any()
}
