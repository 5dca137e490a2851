//! Runs the contamination lab, off the page's thread.

use masquerade_engine::contamination::{Contamination, read_office_tasks};

fn main() {
    masquerade_app::worker::serve::<Contamination>(async |_, file| {
        file.read(read_office_tasks).await
    });
}
