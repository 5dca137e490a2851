//! The page at `?contamination`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::contamination::page);
}
