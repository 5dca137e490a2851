//! The lab's state, and the ways that the user can change it.

use std::sync::Arc;

use crate::browser::page;
use crate::protocol::{FileKind, Job, Terms};
use leptos::prelude::*;
use masquerade_engine::formats::{Recording, read_link, write_link};
use masquerade_engine::tasks::Task;
use masquerade_engine::topology::{Experiment, Report, RunPlan, RunView, Tasks};
use masquerade_engine::{Error, Progress, Result};

use crate::components::graph::Part;
use crate::live::Runner;

/// Where the user last acted, which is where a message about it belongs.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Page,
    Team,
    Paraphrases,
    Expert,
    Wiring,
    Editor,
    Live,
}

#[derive(Clone, PartialEq)]
pub enum Status {
    Working,
    Ready,
    /// There are no results for the experiment as it now stands.
    Blocked(Error),
}

impl Status {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Ready => "ready",
            Self::Blocked(_) => "blocked",
        }
    }
}

/// The last experiment that ran to the end.
pub struct Finished {
    pub experiment: Experiment,
    pub report: Report,
    pub roc: [Vec<[f64; 2]>; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Selection {
    pub part: Part,
    /// 0 for the undefended texts, 1 for the defended.
    pub side: usize,
}

#[derive(Clone, Copy)]
pub struct Lab {
    pub recording: StoredValue<Recording>,
    pub experiment: RwSignal<Experiment>,
    pub status: RwSignal<Status>,
    pub plan: RwSignal<Option<RunPlan>>,
    pub view: RwSignal<Option<Arc<RunView>>>,
    pub finished: RwSignal<Option<Arc<Finished>>>,
    /// The experiment being run live. It replaces `experiment` only if it succeeds.
    pub live: RwSignal<Option<Experiment>>,
    pub progress: RwSignal<Option<Progress>>,
    pub place: RwSignal<Place>,
    /// Why the last action was refused. It changed nothing.
    pub refusal: RwSignal<Option<Error>>,
    pub selection: RwSignal<Option<Selection>>,
    pub is_editing: RwSignal<bool>,
    /// All of the user's tasks, of which the experiment may use only the first few.
    pub own_tasks: RwSignal<Vec<Task>>,
    pub skipped_rows: RwSignal<Vec<String>>,
    pub(super) run_id: StoredValue<u32>,
    pub runner: Runner,
}

pub fn use_lab() -> Lab {
    expect_context()
}

impl Lab {
    pub fn new(recording: Recording) -> Self {
        let experiment = RwSignal::new(Experiment::recorded(&recording));
        Self {
            experiment,
            recording: StoredValue::new(recording),
            status: RwSignal::new(Status::Working),
            plan: RwSignal::default(),
            view: RwSignal::default(),
            finished: RwSignal::default(),
            live: RwSignal::default(),
            progress: RwSignal::default(),
            place: RwSignal::new(Place::Page),
            refusal: RwSignal::default(),
            selection: RwSignal::default(),
            is_editing: RwSignal::default(),
            own_tasks: RwSignal::default(),
            skipped_rows: RwSignal::default(),
            run_id: StoredValue::new(0),
            runner: Runner::new(Memo::new(move |_| experiment.read().source.clone()).into()),
        }
    }

    /// A part of the experiment, which changes only when that part does.
    pub fn watch<T>(self, part: impl Fn(&Experiment) -> T + Send + Sync + 'static) -> Signal<T>
    where
        T: PartialEq + Send + Sync + 'static,
    {
        Memo::new(move |_| self.experiment.with(&part)).into()
    }

    pub fn preset(self) -> Experiment {
        Experiment::recorded(&self.recording.read_value())
    }

    pub fn change(self, place: Place, edit: impl FnOnce(&mut Experiment)) {
        self.try_change(place, |experiment| {
            edit(experiment);
            Ok(())
        });
    }

    /// Edits the experiment and runs it on the replies at hand. It never calls a model.
    pub fn try_change(self, place: Place, edit: impl FnOnce(&mut Experiment) -> Result<()>) {
        let mut experiment = self.experiment.get_untracked();
        let edited = edit(&mut experiment);
        self.commit(place, edited.map(|()| experiment));
    }

    /// A sweeping change, which the browser's Back button undoes.
    pub fn replace(self, place: Place, edit: impl FnOnce(&mut Experiment)) {
        page::checkpoint();
        self.change(place, edit);
    }

    /// Switches to the recording's random teams, or to its four agents and the editor.
    pub fn use_recorded_team(self, is_small: bool) {
        let mut preset = self.preset();
        if is_small {
            preset.team = Experiment::small_team();
            preset.tasks = Tasks::BuiltIn(self.recording.read_value().coverage().small_team_tasks);
        }
        self.replace(Place::Team, |experiment| {
            (preset.defence, preset.seed) = (experiment.defence.clone(), experiment.seed);
            preset.view.attacker = experiment.view.attacker;
            *experiment = preset;
        });
        self.is_editing.set(is_small);
    }

    /// An empty fragment opens the preset.
    pub fn open_link(self, fragment: &str) {
        let opened = if fragment.is_empty() { Ok(self.preset()) } else { read_link(fragment) };
        match opened {
            Ok(_) if self.live.read_untracked().is_some() => self.refuse_while_live(Place::Page),
            Ok(experiment) => self.replay(Place::Page, experiment),
            Err(error) => {
                if self.run_id.get_value() == 0 {
                    self.replay(Place::Page, self.preset());
                }
                self.refuse(Place::Page, error);
            }
        }
    }

    pub fn open_file(self, place: Place, kind: FileKind, file: &web_sys::File) {
        match page::address_of(file) {
            Ok(url) => {
                self.place.set(place);
                self.refusal.set(None);
                self.send(&Job::Read { kind, name: file.name(), url });
            }
            Err(error) => self.refuse(place, error),
        }
    }

    pub fn run_live(self, experiment: Experiment, terms: Terms) {
        self.place.set(Place::Live);
        self.refusal.set(None);
        self.live.set(Some(experiment.clone()));
        self.start(experiment, Some(terms));
    }

    /// Ends the live run, and goes back to the experiment from before it.
    pub fn leave_live(self) {
        self.replay(Place::Live, self.experiment.get_untracked());
    }

    pub fn refuse(self, place: Place, error: Error) {
        self.place.set(place);
        self.refusal.set(Some(error));
    }

    /// Puts the experiment in the address bar, so that a reload or a copied address keeps it.
    pub fn publish(self) -> Result<()> {
        let link = write_link(&self.experiment.read_untracked());
        page::set_fragment(link.as_deref().unwrap_or_default());
        link.map(drop)
    }

    pub(super) fn send(self, job: &Job) {
        self.runner.send("engine_worker", job, move |update| self.receive(update));
    }

    fn refuse_while_live(self, place: Place) {
        self.refuse(place, Error::Input("a live run is going; wait for it, or cancel it".into()));
    }

    fn commit(self, place: Place, edited: Result<Experiment>) {
        let checked = edited.and_then(|experiment| experiment.validate().map(|()| experiment));
        match checked {
            _ if self.live.read_untracked().is_some() => self.refuse_while_live(place),
            Ok(experiment) => {
                page::note_change();
                self.replay(place, experiment);
                // An experiment too large for a link still runs; "Copy link" explains.
                let _ = self.publish();
            }
            Err(error) => self.refuse(place, error),
        }
    }

    fn replay(self, place: Place, experiment: Experiment) {
        self.place.set(place);
        self.refusal.set(None);
        self.live.set(None);
        self.status.set(Status::Working);
        self.experiment.set(experiment.clone());
        self.start(experiment, None);
    }

    fn start(self, experiment: Experiment, live: Option<Terms>) {
        self.run_id.update_value(|id| *id += 1);
        self.progress.set(None);
        self.send(&Job::Run { id: self.run_id.get_value(), experiment: experiment.into(), live });
    }
}
