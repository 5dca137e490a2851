//! Reads and audits the user's own files, off the page's thread.

use std::cell::RefCell;
use std::rc::Rc;

use masquerade_app::browser::{channel, fetch};
use masquerade_app::protocol::audit::{Job, Loaded, Picked, Update};
use masquerade_app::worker::{self, Latest, RemoteEmbedder};
use masquerade_engine::formats::import::System;
use masquerade_engine::formats::{SystemReader, Traces};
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
    async fn read(&self, files: &[Picked]) -> Result<Update> {
        let mut reader = SystemReader::default();
        for Picked { file, is_among_others } in files {
            let bytes = fetch::bytes(&file.url).await.map_err(|error| error.within(&file.name))?;
            match is_among_others {
                true => reader.add_from_folder(&file.name, &bytes[..])?,
                false => reader.add(&file.name, &bytes[..])?,
            }
        }
        let mut system = reader.finish()?;
        let runs = system.runs.len();
        let traces = (runs > 0).then(|| Traces::take_from(&mut system)).transpose()?;
        let unwired = traces.as_ref().map_or(0, Traces::unwired);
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
        let mut audit = topology::audit(&traces, &Default::default(), services).await?;
        let html = audit.html(&notes);
        audit.runs.clear();
        Ok(Update::Audited(audit.into(), html))
    }
}
