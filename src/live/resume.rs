//! Ways from a saved run back into its lab.

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_core::Result;
use web_sys::File;

use super::Runner;
use crate::browser::archive::{Archive, Saved};
use crate::browser::page::{self, Route};
use crate::components::fields::button;
use crate::components::figures::grouped;
use crate::components::notices::Refusal;

/// Opens the saved run that the address names, or else offers this page's newest unfinished one.
/// It belongs in the page's dock.
pub fn open_saved(runner: Runner, open: impl Fn(File) + Copy + Send + Sync + 'static) -> AnyView {
    let (offer, refusal) = (RwSignal::new(None::<Saved>), Refusal::default());
    let file =
        async |id: String| page::file_of("the saved run", &Archive::open().await?.file(&id).await?);
    let load = move |id| spawn_local(async move { _ = refusal.check(file(id).await).map(open) });
    match page::take_saved_id() {
        Some(id) => load(id),
        // A browser with no storage is told so when it first has something to save.
        None => spawn_local(async move { offer.set(unfinished().await.unwrap_or_default()) }),
    }
    Effect::new(move || {
        if runner.is_busy() {
            offer.set(None);
        }
    });
    let notice = move || {
        let Saved { about, name, replies } = offer.get()?;
        let resume = move || {
            load(about.id.clone());
            offer.set(None);
            page::reveal("own-model");
        };
        Some(view! {
            <div class="message" role="status">
                <p>{format!("“{name}” is unfinished. Replies saved: {}. Open it and run it again to finish.", grouped(replies.into()))}</p>
                {button("Open it", resume)}
                {button("Not now", move || offer.set(None))}
            </div>
        })
    };
    view! { {notice} {refusal.view()} }.into_any()
}

/// Only if it is the last that ran here, so that one that was given up does not nag for ever.
async fn unfinished() -> Result<Option<Saved>> {
    let is_here = |saved: &Saved| {
        Route::of_lab(&saved.about.lab) == Some(Route::current())
            && !saved.about.base_url.is_empty()
    };
    let runs = Archive::open().await?.list().await?;
    Ok(runs.into_iter().find(is_here).filter(|saved| !saved.about.is_finished))
}
