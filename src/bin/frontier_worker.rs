//! Runs the frontier, off the page's thread.

use masquerade_engine::formats::read_tasks;
use masquerade_engine::topology::frontier::Frontier;

fn main() {
    masquerade_app::worker::serve::<Frontier>(async |_, file| file.read(read_tasks).await);
}
