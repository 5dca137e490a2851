//! The page at `?frontier`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::frontier::page);
}
