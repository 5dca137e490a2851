//! The page at `?teach`.

use masquerade_app::pages;

fn main() {
    pages::start(pages::teach::page);
}
