//! The page at `?lessons`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::lessons::page);
}
