//! Runs the contamination lab, off the page's thread.

use masquerade_app::protocol::lab::{Job, OwnFile, Update};
use masquerade_contamination::{Contamination, read_office_tasks, read_policy};

fn main() {
    masquerade_app::worker::serve::<Contamination>(async |host, job| match job {
        Job::Ask(OwnFile::Tasks(file)) => {
            file.read(read_office_tasks).await.map(OwnFile::Tasks).map(Update::Answered)
        }
        Job::Ask(OwnFile::Policy(file)) => {
            file.read(read_policy).await.map(OwnFile::Policy).map(Update::Answered)
        }
        job => host.handle(job).await,
    });
}
