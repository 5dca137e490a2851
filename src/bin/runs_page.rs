//! The page at `?runs`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::runs::page);
}
