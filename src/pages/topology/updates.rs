//! What the lab does with each message from the engine.

use std::sync::Arc;

use crate::browser::page;
use crate::protocol::{Content, Results, Step, Update};
use leptos::prelude::*;
use masquerade_engine::Error;
use masquerade_engine::topology::{RunPlan, RunView, Tasks};

use super::state::{Finished, Lab, Place, Status};

/// A benchmark has thousands of tasks; nobody should start paying for them all by accident.
const FIRST_OWN_TASKS: usize = 30;

impl Lab {
    pub(super) fn receive(self, update: Result<Update, String>) {
        match update {
            Ok(Update::Run { id, step }) if id == self.run_id.get_value() => self.step(step),
            Ok(Update::Run { .. }) => {}
            Ok(Update::Read { content: Ok(content), name }) => self.take(content, &name),
            Ok(Update::Read { content: Err(error), .. }) => self.refusal.set(Some(error)),
            Ok(Update::Exported(file)) => self.download("masquerade-run.jsonl", &file),
            Ok(Update::Decoys(address)) => {
                let saved = address
                    .and_then(|address| page::download_from("masquerade-decoys.json", &address));
                saved.unwrap_or_else(|error| self.refuse(Place::Expert, error));
            }
            Err(cause) => {
                self.live.set(None);
                self.place.set(Place::Page);
                self.status.set(Status::Blocked(Error::Input(format!(
                    "{cause}; reload the page to try again"
                ))));
            }
        }
    }

    pub fn download(self, name: &str, content: &str) {
        page::download(name, content).unwrap_or_else(|error| self.refuse(Place::Page, error));
    }

    fn step(self, step: Step) {
        self.progress.set(if let Step::Progress(progress) = step { Some(progress) } else { None });
        match step {
            Step::Progress(_) => {}
            Step::Preview(view) => self.show(*view),
            Step::Done(results) => {
                if let Some(experiment) = self.live.write().take() {
                    self.experiment.set(experiment);
                    let _ = self.publish();
                }
                let Results { report, view, roc } = *results;
                let experiment = self.experiment.get_untracked();
                self.show(view);
                self.finished.set(Some(Arc::new(Finished { experiment, report, roc })));
                self.status.set(Status::Ready);
            }
            Step::Failed { error, .. } if self.live.read_untracked().is_some() => {
                self.leave_live();
                self.refuse(Place::Live, error);
            }
            Step::Failed { error, plan } => {
                plan.into_iter().for_each(|plan| self.set_plan(*plan));
                self.view.set(None);
                self.status.set(Status::Blocked(error));
            }
        }
    }

    fn show(self, view: RunView) {
        self.set_plan(view.plan.clone());
        self.view.set(Some(Arc::new(view)));
    }

    fn set_plan(self, plan: RunPlan) {
        let is_same_run = |old: &RunPlan| (old.index, &old.agents) == (plan.index, &plan.agents);
        if !self.plan.read_untracked().as_ref().is_some_and(is_same_run) {
            self.selection.set(None);
        }
        self.plan.set(Some(plan));
    }

    fn take(self, content: Content, name: &str) {
        match content {
            Content::Tasks(file) => {
                let first = file.tasks.iter().take(FIRST_OWN_TASKS).cloned().collect();
                self.own_tasks.set(file.tasks);
                self.skipped_rows.set(
                    file.warnings.iter().map(|warning| format!("{name}, {warning}")).collect(),
                );
                self.replace(Place::Live, |experiment| experiment.use_tasks(Tasks::Own(first)));
            }
            Content::Graph(graph) => {
                self.replace(Place::Editor, |experiment| experiment.team.adopt(&graph))
            }
            Content::Run(opened) => self.replace(Place::Page, |experiment| *experiment = *opened),
        }
    }
}
