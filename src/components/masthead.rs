//! The bar at the top of every page.

use leptos::prelude::*;

use crate::browser::page::{self, Route};
use crate::browser::tools;

#[component]
pub fn Masthead(
    /// The page's own actions.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let link = |route: Route| {
        view! { <a href=route.address() aria-current=(route == Route::current()).then_some("page")>{route.title()}</a> }
    };
    // The fragment changes with every control, so the address is read when it is wanted.
    let whole = RwSignal::new(page::link());
    view! {
        <header class="masthead">
            <button class="skip" on:click=|_| page::focus("main")>"Skip to the content"</button>
            <span class="brand"><img src="mask.svg" alt="" width="34" height="34" />"Masquerade"</span>
            <nav>{Route::all().filter(|&route| route != Route::Teach).map(link).collect_view()}</nav>
            <a class="button leave-embed" target="_blank" href=whole on:focus=move |_| whole.set(page::link()) on:pointerdown=move |_| whole.set(page::link())>
                "Open the whole page"
            </a>
            <div class="actions">
                {children.map(|children| children())}
                <button class="quiet" aria-label="Switch between light and dark" on:click=|_| tools::flip_theme()>
                    <span class="half-moon"></span>
                </button>
            </div>
        </header>
    }
}
