//! The button that copies the page's link.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_app::browser::page;

const TOAST_TIME: Duration = Duration::from_secs(5);

#[component]
pub fn CopyLink(
    /// Puts the link in the address bar, and says whether its replies are recorded; nothing if it cannot.
    publish: impl Fn() -> Option<bool> + 'static,
) -> impl IntoView {
    let toast = RwSignal::new("");
    let copy = move |_| {
        let Some(is_recorded) = publish() else { return };
        spawn_local(async move {
            toast.set(match page::copy_address().await {
                false => "The link is in the address bar; copy it from there.",
                true if is_recorded => "Link copied. It shows the same numbers to anyone.",
                true => "Link copied. It holds the set-up, not the live replies: save the run to share the numbers.",
            });
            set_timeout(move || toast.set(""), TOAST_TIME);
        });
    };
    view! {
        <button class="primary" on:click=copy>"Copy link"</button>
        <p class="toast" role="status">{toast}</p>
    }
}
