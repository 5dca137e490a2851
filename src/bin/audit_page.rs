//! The page at `?audit`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::audit::page);
}
