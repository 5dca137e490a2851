//! The page at `?paper`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::paper::page);
}
