//! The state and the frame that every [`Lab`](masquerade_engine::Lab)'s page shares.

mod frame;

use std::sync::Arc;
use std::time::Duration;

use crate::browser::page;
use crate::protocol::lab::{Job, Served, Update};
use crate::protocol::{Terms, Upload};
pub use frame::{frame, live_form, model_note, offer_live};
use leptos::prelude::*;
use masquerade_engine::formats::{Recording, read_lab_link, write_lab_link};
use masquerade_engine::{Error, Progress};

use crate::components::figures::count;
use crate::live::Runner;

#[derive(Clone, Copy, PartialEq)]
pub enum Working {
    Replaying,
    /// Nothing but Cancel may interrupt it.
    Live,
}

type Shown<T> = Arc<(T, <T as masquerade_engine::Lab>::Report)>;

pub struct Bench<T: Served> {
    pub recording: StoredValue<Recording>,
    /// What the controls show.
    pub experiment: RwSignal<T>,
    /// The last experiment that ran to its end. A failure leaves it on screen.
    pub shown: RwSignal<Option<Shown<T>>>,
    pub working: RwSignal<Option<Working>>,
    pub answer: RwSignal<Option<T::Answer>>,
    progress: RwSignal<Option<Progress>>,
    fault: RwSignal<Option<Error>>,
    /// It outlasts the run that the file starts.
    skipped: RwSignal<Option<Error>>,
    /// Parts of the page that still show the result before.
    undrawn: RwSignal<usize>,
    runner: Runner,
    run_id: StoredValue<u32>,
}

impl<T: Served> Clone for Bench<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Served> Copy for Bench<T> {}

impl<T: Served> Bench<T> {
    pub fn new(recording: Recording) -> Self {
        let experiment = RwSignal::new(T::recorded(&recording));
        let runner = Runner::new(Memo::new(move |_| experiment.read().source().clone()).into());
        Effect::new(move || runner.connection.others.set(experiment.read().other_models()));
        Self {
            recording: StoredValue::new(recording),
            experiment,
            shown: RwSignal::default(),
            working: RwSignal::default(),
            answer: RwSignal::default(),
            progress: RwSignal::default(),
            fault: RwSignal::default(),
            skipped: RwSignal::default(),
            undrawn: RwSignal::default(),
            runner,
            run_id: StoredValue::new(0),
        }
    }

    /// An empty fragment opens the preset.
    pub fn open_link(self, fragment: &str) {
        let preset = || Ok(T::recorded(&self.recording.read_value()));
        match if fragment.is_empty() { preset() } else { read_lab_link(fragment) } {
            Ok(experiment) => self.replay(experiment),
            Err(error) => self.refuse(error),
        }
    }

    pub fn watch<V: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Memo<V> {
        Memo::new(move |_| self.experiment.with(&read))
    }

    /// A part of the page that is drawn anew for each result, in a task of its own so that none is long.
    pub fn draw(self, part: impl Fn(&T, &T::Report) -> AnyView + Send + 'static) -> AnyView {
        let drawn = RwSignal::new(self.shown.get_untracked());
        let redraw = move || {
            drawn.try_set(self.shown.get_untracked());
            *self.undrawn.write() -= 1;
        };
        let queue = move |_: &(), _: Option<&()>, _| {
            *self.undrawn.write() += 1;
            set_timeout(redraw, Duration::ZERO);
        };
        Effect::watch(move || self.shown.track(), queue, false);
        (move || drawn.get().map(|shown| part(&shown.0, &shown.1))).into_any()
    }

    /// Replays the experiment with a change. This never calls a model.
    pub fn change(self, edit: impl FnOnce(&mut T)) {
        let mut experiment = self.experiment.get_untracked();
        edit(&mut experiment);
        page::note_change();
        self.replay(experiment);
    }

    pub fn run_live(self) {
        let mut experiment = self.experiment.get_untracked();
        match self.runner.connection.open() {
            Ok((source, access)) => {
                experiment.use_source(source);
                self.start(experiment, Some(access));
            }
            Err(error) => {
                page::reveal("own-model");
                self.refuse(error);
            }
        }
    }

    /// For a single call to the model that the results on screen came from.
    pub fn access(self) -> Option<Terms> {
        let is_shown = |source| {
            self.shown.read_untracked().as_ref().is_some_and(|shown| *shown.0.source() == source)
        };
        let other = || {
            Error::Input(
                "the form names another model than these results came from; run it live first"
                    .into(),
            )
        };
        let access = self
            .runner
            .connection
            .open_unasked()
            .and_then(|(source, access)| is_shown(source).then_some(access).ok_or_else(other));
        access.map_err(|error| self.refuse(error)).ok()
    }

    /// Of a task file's rows.
    pub fn report_skipped(self, warnings: &[String]) {
        let skipped = |first| {
            format!("skipped {} of the file, the first at {first}", count(warnings.len(), "row"))
        };
        self.skipped.set(warnings.first().map(|first| Error::Input(skipped(first))));
    }

    pub fn ask(self, ask: T::Ask) {
        self.send(&Job::Ask(ask));
    }

    pub fn upload(self, file: &web_sys::File) -> Option<Upload> {
        Upload::of(file).map_err(|error| self.refuse(error)).ok()
    }

    pub fn refuse(self, error: Error) {
        self.fault.set(Some(error));
    }

    pub fn download(self, name: &str, content: &str) {
        page::download(name, content).unwrap_or_else(|error| self.refuse(error));
    }

    fn replay(self, experiment: T) {
        self.start(experiment, None);
    }

    fn start(self, experiment: T, live: Option<Terms>) {
        let is_busy = self.working.get_untracked() == Some(Working::Live);
        let busy = || Err(Error::Input("a live run is going; wait for it, or cancel it".into()));
        if let Err(error) = if is_busy { busy() } else { experiment.validate() } {
            // Puts the controls back.
            self.experiment.notify();
            return self.refuse(error);
        }
        self.set_working(Some(if live.is_some() { Working::Live } else { Working::Replaying }));
        self.fault.set(None);
        self.experiment.set(experiment.clone());
        self.send(&Job::Run { id: self.run_id.get_value(), experiment, live });
    }

    fn cancel(self) {
        self.set_working(None);
        self.send(&Job::Cancel);
    }

    /// Puts the experiment on screen in the address bar, and says whether its replies are recorded.
    fn publish(self) -> Result<bool, Error> {
        let experiment = self
            .shown
            .get_untracked()
            .map_or_else(|| self.experiment.get_untracked(), |shown| shown.0.clone());
        let link = write_lab_link(&experiment);
        page::set_fragment(link.as_deref().unwrap_or_default());
        link.map(|_| experiment.source().recording().is_some())
    }

    /// Messages about any earlier run are ignored from here on.
    fn set_working(self, working: Option<Working>) {
        self.run_id.update_value(|id| *id += 1);
        self.working.set(working);
        self.progress.set(None);
    }

    fn send(self, job: &Job<T>) {
        self.runner.send(T::WORKER, job, move |update| self.receive(update));
    }

    fn receive(self, update: Result<Update<T>, String>) {
        match update {
            Ok(Update::Progress { id, .. } | Update::Done { id, .. })
                if id != self.run_id.get_value() => {}
            Ok(Update::Progress { progress, .. }) => self.progress.set(Some(progress)),
            Ok(Update::Done { report, .. }) => self.finish(report),
            Ok(Update::Opened(Ok(experiment))) => {
                page::checkpoint();
                self.replay(experiment);
            }
            Ok(Update::Answered(Ok(answer))) => self.answer.set(Some(answer)),
            Ok(Update::Opened(Err(error)) | Update::Answered(Err(error))) => self.refuse(error),
            Ok(Update::Exported(file)) => {
                self.download(&format!("masquerade-{}.jsonl", T::NAME), &file)
            }
            Err(cause) => {
                self.finish(Err(Error::Input(format!("{cause}; reload the page to try again"))));
            }
        }
    }

    fn finish(self, report: Result<T::Report, Error>) {
        match report {
            Ok(report) => {
                self.shown.set(Some(Arc::new((self.experiment.get_untracked(), report))));
                // An experiment too large for a link is refused only when a link is asked for.
                let _ = self.publish();
            }
            Err(error) => self.refuse(error),
        }
        self.set_working(None);
    }
}
