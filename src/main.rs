//! The front page, which is the topology lab.

use masquerade_app::pages;

fn main() {
    pages::start(pages::topology::page);
}
