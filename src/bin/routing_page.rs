//! The page at `?routing`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::routing::page);
}
