//! The page's state, and its talk with the worker.

use std::sync::Arc;

use crate::browser::{page, python};
use crate::protocol::study::{self, Content, Export, FileKind, Job, Step, Work};
use leptos::prelude::*;
use leptos::task::spawn_local;
use masquerade_engine::designers::Weights;
use masquerade_engine::formats::{Graph, Recording, read_study_link, write_study_link};
use masquerade_engine::topology::study::{Benchmark, Preset, Report, Study};
use masquerade_engine::{Error, Progress};

use crate::live::Runner;

/// Where the user acted, which is where its progress and its faults are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Top,
    OwnModel,
    Designers,
    Exchange,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Working {
    pub place: Place,
    /// The user pressed Run or Train, so nothing else may cancel it.
    pub is_asked: bool,
}

/// A task file that the worker holds.
#[derive(Clone)]
pub struct Shelved {
    pub benchmark: Benchmark,
    pub name: String,
    pub count: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub recording: StoredValue<Recording>,
    /// The last study that ran to its end. A failure leaves it on screen.
    pub shown: RwSignal<Option<Arc<(Study, Report)>>>,
    /// The last study tried on saved replies, which a live model could finish.
    pub tried: RwSignal<Study>,
    pub working: RwSignal<Option<Working>>,
    pub progress: RwSignal<Option<Progress>>,
    pub losses: RwSignal<Vec<f32>>,
    pub fault: RwSignal<Option<(Place, Error)>>,
    pub inner_only: RwSignal<bool>,
    pub runner: Runner,
    pub shelved: RwSignal<Vec<Shelved>>,
    pub weights: RwSignal<Vec<Weights>>,
    pub designed: RwSignal<Option<Graph>>,
    file_place: StoredValue<Place>,
    work_id: StoredValue<u32>,
}

pub fn use_desk() -> Desk {
    expect_context()
}

impl Desk {
    pub fn new(recording: Recording) -> Self {
        let tried = RwSignal::new(Preset::Paper.recorded(&recording));
        Self {
            recording: StoredValue::new(recording),
            shown: RwSignal::default(),
            tried,
            working: RwSignal::default(),
            progress: RwSignal::default(),
            losses: RwSignal::default(),
            fault: RwSignal::default(),
            inner_only: RwSignal::default(),
            runner: Runner::new(Memo::new(move |_| tried.read().source.clone()).into()),
            shelved: RwSignal::default(),
            weights: RwSignal::default(),
            designed: RwSignal::default(),
            file_place: StoredValue::new(Place::Top),
            work_id: StoredValue::new(0),
        }
    }

    pub fn recorded(self, preset: Preset) -> Study {
        preset.recorded(&self.recording.read_value())
    }

    /// An empty fragment opens the whole paper, as far as it is recorded.
    pub fn open_link(self, fragment: &str) {
        match fragment {
            "" => self.replay(Place::Top, self.recorded(Preset::Paper)),
            _ => match read_study_link(fragment) {
                Ok(study) => self.replay(Place::Top, study),
                Err(error) => self.refuse(Place::Top, error),
            },
        }
    }

    /// Runs it on the replies at hand. This never calls a model.
    pub fn replay(self, place: Place, study: Study) {
        let work =
            Work::Study { study: study.clone(), benchmarks: None, is_asked: false, live: None };
        if self.start(Working { place, is_asked: false }, work) {
            self.tried.set(study);
        }
    }

    /// What is being worked out, and otherwise what is on screen.
    pub fn current(self) -> Study {
        match self.shown.get() {
            Some(shown) if self.working.get().is_none() => shown.0.clone(),
            _ => self.tried.get(),
        }
    }

    /// Replays the current study, with a change.
    pub fn change(self, place: Place, edit: impl FnOnce(&mut Study)) {
        let mut study = untrack(|| self.current());
        edit(&mut study);
        page::note_change();
        self.replay(place, study);
    }

    /// Runs it on the user's model, if it needs one.
    pub fn run(self, place: Place, mut study: Study, benchmarks: Option<(Vec<Benchmark>, usize)>) {
        let mut live = None;
        if study.most_calls() > 0 {
            match self.runner.connection.open() {
                Ok((source, access)) => (study.source, live) = (source, Some(access)),
                Err(error) => {
                    page::reveal("own-model");
                    return self.refuse(Place::OwnModel, error);
                }
            }
        }
        self.start(
            Working { place, is_asked: true },
            Work::Study { study, benchmarks, is_asked: true, live },
        );
    }

    /// False if other work may not be interrupted.
    pub fn start(self, working: Working, work: Work) -> bool {
        if self.working.get_untracked().is_some_and(|working| working.is_asked) {
            self.refuse(
                working.place,
                Error::Input("a run is going; wait for it, or cancel it".into()),
            );
            return false;
        }
        self.set_working(Some(working));
        self.fault.set(None);
        self.send(&Job::Work { id: self.work_id.get_value(), work: work.into() });
        true
    }

    pub fn cancel(self) {
        self.set_working(None);
        self.send(&Job::Cancel);
    }

    pub fn refuse(self, place: Place, error: Error) {
        self.fault.set(Some((place, error)));
    }

    pub fn open_file(self, place: Place, kind: FileKind, file: &web_sys::File) {
        self.file_place.set_value(place);
        self.fault.set(None);
        match page::address_of(file) {
            Ok(url) => self.send(&Job::Read { kind, name: file.name(), url }),
            Err(error) => self.refuse(place, error),
        }
    }

    pub fn download(self, name: &str, content: &str) {
        page::download(name, content).unwrap_or_else(|error| self.refuse(Place::Top, error));
    }

    /// Puts the study on screen in the address bar, and says whether its replies are recorded.
    pub fn publish(self) -> Option<bool> {
        let study = &self.shown.get_untracked()?.0;
        let link =
            write_study_link(study).inspect_err(|error| self.refuse(Place::Top, error.clone()));
        page::set_fragment(link.as_deref().unwrap_or_default());
        link.ok().map(|_| study.source.recording().is_some())
    }

    pub fn send(self, job: &Job) {
        self.runner.send("study_worker", job, move |update| self.receive(update));
    }

    /// Steps of any earlier work are ignored from here on.
    fn set_working(self, working: Option<Working>) {
        self.work_id.update_value(|id| *id += 1);
        self.working.set(working);
        self.progress.set(None);
        self.losses.set(Vec::new());
    }

    fn receive(self, update: Result<study::Update, String>) {
        match update {
            Ok(study::Update::Work { id, step }) if id == self.work_id.get_value() => {
                self.step(step)
            }
            Ok(study::Update::Work { .. }) => {}
            Ok(study::Update::Read(Ok(content))) => self.take(content),
            Ok(study::Update::Read(Err(error))) => self.refuse(self.file_place.get_value(), error),
            Ok(study::Update::Exported(Export::Run, file)) => {
                self.download("masquerade-study.jsonl", &file)
            }
            Ok(study::Update::Exported(Export::Traces, file)) => {
                self.download("masquerade-traces.jsonl", &file)
            }
            Ok(study::Update::Python { ticket, program }) => spawn_local(async move {
                self.send(&Job::Ran { ticket, result: python::run(&program).await });
            }),
            Err(cause) => {
                self.set_working(None);
                self.refuse(
                    Place::Top,
                    Error::Input(format!("{cause}; reload the page to try again")),
                );
            }
        }
    }

    fn step(self, step: Step) {
        let Some(Working { place, is_asked }) = self.working.get_untracked() else { return };
        match step {
            Step::Progress(progress) => return self.progress.set(Some(progress)),
            Step::Loss { epoch, loss } => {
                return self
                    .losses
                    .update(|losses| drop(losses.splice(epoch.min(losses.len()).., [loss])));
            }
            Step::Studied(studied) => {
                self.tried.set(studied.0.clone());
                self.shown.set(Some(studied.into()));
                self.publish();
                if is_asked {
                    page::reveal("presets");
                }
            }
            Step::Designed(graph) => self.designed.set(Some(graph)),
            Step::Trained(weights) => self.take(Content::Weights(weights)),
            Step::Failed(error) => self.refuse(place, error),
        }
        self.set_working(None);
    }

    fn take(self, content: Content) {
        match content {
            Content::Tasks { benchmark, name, count, warnings } => self.shelved.update(|shelved| {
                shelved.retain(|held| held.benchmark != benchmark);
                shelved.push(Shelved { benchmark, name, count, warnings });
            }),
            Content::Run(study) => self.replay(Place::Top, *study),
            Content::Weights(weights) => self.weights.update(|held| {
                held.retain(|held| held.designer != weights.designer);
                held.push(weights);
            }),
            Content::Import(import) => {
                self.change(Place::Exchange, |study| study.use_import(import))
            }
        }
    }
}
