//! Reads and audits the user's own files, off the page's thread.

use std::cell::RefCell;
use std::rc::Rc;

use masquerade_app::browser::{channel, fetch};
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::audit::{Job, Loaded, Update};
use masquerade_app::worker::{self, Latest, RemoteEmbedder};
use masquerade_engine::formats::import::System;
use masquerade_engine::formats::{Traces, read_system};
use masquerade_engine::llm::Recorded;
use masquerade_engine::{Error, Event, Result, Services, Store, topology};

#[derive(Default)]
struct Auditor {
    /// The runs, and the warnings from reading them.
    logs: RefCell<Option<(Traces, Vec<String>)>>,
    store: Store,
    embedder: RemoteEmbedder,
}

fn main() {
    let (auditor, latest) = (Rc::new(Auditor::default()), Latest::default());
    channel::listen(move |(id, job): (u32, Job)| {
        let auditor = auditor.clone();
        latest.start(async move {
            let send = move |update: Update| channel::reply(&(id, update));
            auditor.embedder.report_download_to(move |progress| send(Update::Progress(progress)));
            let update = match job {
                Job::Read(files) => auditor.read(&files).await,
                Job::Audit(confirmed) => auditor.audit(confirmed, send).await,
                Job::Cancel => return,
            };
            send(update.unwrap_or_else(Update::Failed));
        });
    });
}

impl Auditor {
    async fn read(&self, files: &[Upload]) -> Result<Update> {
        let mut contents = Vec::new();
        for file in files {
            contents.push(fetch::bytes(&file.url).await.map_err(|error| error.within(&file.name))?);
        }
        let named: Vec<_> = files
            .iter()
            .zip(&contents)
            .map(|(file, bytes)| (file.name.as_str(), &bytes[..]))
            .collect();
        let mut system = read_system(&named)?;
        let traces =
            (!system.runs.is_empty()).then(|| Traces::of_files(&named, &system)).transpose()?;
        let (runs, unwired) =
            (std::mem::take(&mut system.runs).len(), traces.as_ref().map_or(0, Traces::unwired));
        self.logs.replace(traces.map(|traces| (traces, system.warnings.clone())));
        Ok(Update::Read(Loaded { system, runs, unwired }))
    }

    async fn audit(&self, confirmed: Option<System>, send: impl Fn(Update)) -> Result<Update> {
        let logs = self.logs.borrow().clone();
        let (mut traces, mut notes) =
            logs.ok_or(Error::Input("there are no logs to audit".into()))?;
        if let Some(team) = confirmed {
            // With no run unwired, a confirmation can only mean to overrule the logs.
            let assumed;
            (traces, assumed) = if traces.unwired() == 0 { traces.without_edges() } else { traces }
                .with_edges_of(&team)?;
            notes.extend(assumed);
        }
        let observer = |event| {
            if let Event::Progress(progress) = event {
                send(Update::Progress(progress));
            }
            Ok(())
        };
        let mut services = Services::new(&Recorded, &self.embedder, &self.store);
        (services.observer, services.pause) = (&observer, &worker::pause);
        let mut audit = topology::audit(&traces, None, services).await?;
        let html = audit.html(&notes);
        audit.runs.clear();
        Ok(Update::Audited(audit.into(), html))
    }
}
