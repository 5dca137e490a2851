//! The Masquerade page.

mod bench;
mod components;
mod live;
mod pages;

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(pages::App);
}
