//! The page's state, and its talk with the worker.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::browser::page;
use masquerade_app::live::Runner;
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::audit::{Attempt, Job, Loaded, Picked, Update};
use masquerade_core::Error;
use masquerade_import::System;
use masquerade_models::{Progress, Source};
use masquerade_topology::{Audit, DefenceKind, Finding};

#[derive(Clone, Copy)]
pub struct Desk {
    /// The files behind `loaded`. Any that cannot be read leave them as they are.
    pub files: RwSignal<Vec<Picked>>,
    /// With the user's changes to the team.
    pub loaded: RwSignal<Option<Loaded>>,
    pub is_confirmed: RwSignal<bool>,
    /// With its HTML report.
    pub audited: RwSignal<Option<Arc<(Audit, String)>>>,
    /// The quick findings of an audit that has not ended.
    pub screened: RwSignal<Option<Vec<Finding>>>,
    pub runner: Runner,
    pub is_working: RwSignal<bool>,
    pub progress: RwSignal<Option<Progress>>,
    pub fault: RwSignal<Option<Error>>,
    /// The files of a read that has not ended.
    reading: StoredValue<Option<Vec<Picked>>>,
    job_id: StoredValue<u32>,
}

impl Desk {
    pub fn new(recorded: Source) -> Self {
        Self {
            screened: RwSignal::default(),
            runner: Runner::new(Signal::stored(recorded)),
            files: RwSignal::default(),
            loaded: RwSignal::default(),
            is_confirmed: RwSignal::default(),
            audited: RwSignal::default(),
            is_working: RwSignal::default(),
            progress: RwSignal::default(),
            fault: RwSignal::default(),
            reading: StoredValue::default(),
            job_id: StoredValue::new(0),
        }
    }

    /// A file takes the place of an earlier one of the same name.
    pub fn add(self, files: Vec<(String, web_sys::File)>) {
        let are_several = files.len() > 1;
        let pick = |(name, file): (String, web_sys::File)| {
            let is_among_others = are_several || name.contains('/');
            Ok(Picked { file: Upload { name, ..Upload::of(&file)? }, is_among_others })
        };
        match files.into_iter().map(pick).collect::<Result<Vec<_>, _>>() {
            Ok(new) if new.is_empty() => {}
            Ok(new) => {
                let mut files =
                    self.reading.get_value().unwrap_or_else(|| self.files.get_untracked());
                files.retain(|old| {
                    old.file.url.starts_with("blob:")
                        && !new.iter().any(|new| new.file.name == old.file.name)
                });
                self.read([files, new].concat());
            }
            Err(error) => self.fault.set(Some(error)),
        }
    }

    pub fn read(self, files: Vec<Picked>) {
        if files.is_empty() {
            self.cancel();
            return self.take(files, None);
        }
        self.start(&Job::Read(files.clone()));
        self.reading.set_value(Some(files));
    }

    /// A change to the team undoes its confirmation.
    pub fn edit(self, change: impl FnOnce(&mut System)) {
        self.loaded.write().iter_mut().map(|loaded| &mut loaded.system).next().map(change);
        if self.is_confirmed.get_untracked() {
            self.audit(false);
        }
    }

    pub fn audit(self, is_confirmed: bool) {
        self.is_confirmed.set(is_confirmed);
        self.audited.set(None);
        self.screened.set(None);
        let Some(loaded) = self.loaded.get_untracked().filter(|loaded| loaded.runs > 0) else {
            return;
        };
        self.start(&Job::Audit(is_confirmed.then_some(loaded.system)));
    }

    pub fn try_defence(self, defence: DefenceKind, task_field: Option<String>) {
        match defence.about().asks_a_model().then(|| self.runner.connection.open()).transpose() {
            Ok(live) => self.start(&Job::Try(Attempt { defence, task_field, live }.into())),
            Err(error) => self.fault.set(Some(error)),
        }
    }

    pub fn cancel(self) {
        self.is_working.set(false);
        self.send(&Job::Cancel);
    }

    pub fn save_report(self) {
        let saved = self
            .audited
            .get_untracked()
            .map(|audited| page::download("masquerade-audit.html", &audited.1));
        self.fault.set(saved.and_then(Result::err));
    }

    fn take(self, files: Vec<Picked>, loaded: Option<Loaded>) {
        self.files.set(files);
        self.loaded.set(loaded);
        self.audit(false);
    }

    fn start(self, job: &Job) {
        self.is_working.set(true);
        self.progress.set(None);
        self.fault.set(None);
        self.send(job);
    }

    /// Messages about any earlier job are ignored from here on.
    fn send(self, job: &Job) {
        self.job_id.update_value(|id| *id += 1);
        self.reading.set_value(None);
        let job = (self.job_id.get_value(), job);
        self.runner.send("audit_worker", &job, move |update| self.receive(update));
    }

    fn receive(self, message: Result<(u32, Update), String>) {
        let update = match message {
            Ok((id, _)) if id != self.job_id.get_value() => return,
            Ok((_, Update::Progress(progress))) => return self.progress.set(Some(progress)),
            Ok((_, Update::Screened(findings))) => return self.screened.set(Some(findings)),
            Ok((_, update)) => update,
            Err(cause) => {
                Update::Failed(Error::Input(format!("{cause}; reload the page to try again")))
            }
        };
        self.is_working.set(false);
        let read = self.reading.write_value().take();
        match update {
            Update::Progress(_) | Update::Screened(_) | Update::Probed(..) => {}
            Update::Read(loaded) => self.take(read.unwrap_or_default(), Some(loaded)),
            Update::Audited(audit, html) => self.audited.set(Some(Arc::new((*audit, html)))),
            Update::Failed(error) => {
                *self.is_confirmed.write() &=
                    read.is_some() || self.audited.read_untracked().is_some();
                self.fault.set(Some(error));
            }
        }
    }
}
