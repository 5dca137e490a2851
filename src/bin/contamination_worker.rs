//! Runs the contamination lab, off the page's thread.

use masquerade_app::protocol::lab::{Job, Update};
use masquerade_contamination::{Contamination, read_office_tasks};

fn main() {
    masquerade_app::worker::serve::<Contamination>(async |host, job| match job {
        Job::Ask(file) => file.read(read_office_tasks).await.map(Update::Answered),
        job => host.handle(job).await,
    });
}
