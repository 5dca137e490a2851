//! The probe on show, and the talk with its worker.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::components::notices::Refusal;
use masquerade_app::live::Runner;
use masquerade_app::protocol::audit::{Job, Update};
use masquerade_core::{Result, bad_input};
use masquerade_models::Protocol;
use masquerade_topology::Tasks;
use masquerade_topology::probe::{Probe, Report};

/// With its HTML, once the probe has ended.
type Shown = (Report, Option<String>);

#[derive(Clone, Copy, Default)]
pub struct Prober {
    pub runner: Runner,
    pub report: RwSignal<Option<Arc<Shown>>>,
    pub is_working: RwSignal<bool>,
    pub refusal: Refusal,
    job_id: StoredValue<u32>,
}

impl Prober {
    pub fn new() -> Self {
        Self { runner: Runner::for_system(), ..Self::default() }
    }

    pub fn start(self, protocol: Result<Protocol>, tasks: Tasks) {
        let job = || {
            let (protocol, (source, terms)) = (protocol?, self.runner.connection.open()?);
            Ok(Job::Probe((Probe { source, protocol, tasks }, terms).into()))
        };
        self.refusal.clear();
        if let Some(job) = self.refusal.check(job()) {
            self.is_working.set(true);
            self.send(&job);
        }
    }

    pub fn cancel(self) {
        self.is_working.set(false);
        self.send(&Job::Cancel);
    }

    /// Messages about any earlier job are ignored from here on.
    fn send(self, job: &Job) {
        self.job_id.update_value(|id| *id += 1);
        let job = (self.job_id.get_value(), job);
        self.runner.send("audit_worker", &job, move |message| self.receive(message));
    }

    fn receive(self, message: Result<(u32, Update), String>) {
        let failure = match message {
            Ok((id, _)) if id != self.job_id.get_value() => return,
            Ok((_, Update::Probed(report, html))) => {
                self.is_working.set(html.is_none());
                return self.report.set(Some(Arc::new((*report, html))));
            }
            Ok((_, Update::Failed(error))) => error,
            Ok(_) => return,
            Err(cause) => bad_input!("{cause}; reload the page to try again"),
        };
        self.is_working.set(false);
        self.refusal.show(failure);
    }
}
