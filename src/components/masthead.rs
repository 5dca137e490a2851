//! The bar at the top of every page.

use leptos::prelude::*;
use masquerade_app::browser::page::Route;

#[component]
pub fn Masthead(
    /// The page's own actions.
    children: Children,
) -> impl IntoView {
    // The style sheet follows the system's scheme, or with this attribute its opposite.
    let flip_theme = |_| {
        if let Some(root) = document().document_element() {
            let _ = root.toggle_attribute("data-flipped");
        }
    };
    let link = |route: Route| {
        view! { <a href=route.address() aria-current=(route == Route::current()).then_some("page")>{route.title()}</a> }
    };
    view! {
        <header class="masthead">
            <span class="brand"><img src="mask.svg" alt="" width="34" height="34" />"Masquerade"</span>
            <nav>{Route::all().map(link).collect_view()}</nav>
            <div class="actions">
                {children()}
                <button class="quiet" aria-label="Switch between light and dark" on:click=flip_theme>
                    <span class="half-moon"></span>
                </button>
            </div>
        </header>
    }
}
