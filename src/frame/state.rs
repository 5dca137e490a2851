//! A lab page's state, and its talk with the worker.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use masquerade_core::json::to_json;
use masquerade_core::{Error, bad_input, limits};
use masquerade_experiment::{Lab, Provenance, Recording, read_link, write_link};
use masquerade_models::{Progress, Source};

use crate::browser::page;
use crate::components::figures::count;
use crate::live::Runner;
use crate::protocol::lab::{Job, Message, Served, Update, Work};
use crate::protocol::{Terms, Upload};

#[derive(Clone, Copy, PartialEq)]
pub enum Working {
    /// On the experiment that the controls show, with the replies at hand.
    Replaying,
    /// On something else, which a change may interrupt.
    Aside,
    /// The user pressed a button to start it, so nothing but Cancel may interrupt it.
    Asked,
}

/// Work that ends sooner shows no sign of waiting, which would cost it a frame.
const PATIENCE: Duration = Duration::from_millis(300);

type Shown<T> = Arc<(T, <T as Lab>::Report)>;

pub struct Frame<T: Served> {
    /// The one that the presets are from.
    pub recording: StoredValue<Recording>,
    /// That one, before any switch.
    usual: StoredValue<Recording>,
    /// What the controls show. A live run replaces it only if it succeeds.
    pub experiment: RwSignal<T>,
    /// The last experiment that ran to its end. A failure leaves it on screen.
    pub shown: RwSignal<Option<Shown<T>>>,
    pub working: RwSignal<Option<Working>>,
    /// Whether the work has gone on for long enough to say so.
    pub is_slow: Signal<bool>,
    pub progress: RwSignal<Option<Progress>>,
    /// CIA's, in each epoch so far.
    pub losses: RwSignal<Vec<f32>>,
    /// Why the last action was refused. It changed nothing.
    pub refusal: RwSignal<Option<Error>>,
    /// Why there are no results for the experiment as it now stands.
    pub blocked: RwSignal<Option<Error>>,
    pub runner: Runner,
    /// On where the figures come from.
    pub(super) remark: RwSignal<Option<String>>,
    /// It outlasts the run that the file starts.
    pub(super) skipped: RwSignal<Option<Error>>,
    /// Parts of the page that still show the result before.
    undrawn: RwSignal<usize>,
    listener: StoredValue<Option<Callback<T::Answer>>>,
    work: StoredValue<u32>,
}

impl<T: Served> Clone for Frame<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Served> Copy for Frame<T> {}

impl<T: Served> Frame<T> {
    pub fn new(recording: Recording) -> Self {
        let experiment = RwSignal::new(T::recorded(&recording));
        let runner = Runner::new(Memo::new(move |_| experiment.read().source().clone()).into());
        Effect::new(move || runner.connection.others.set(experiment.read().other_models()));
        let (shown, working, progress, losses, refusal, blocked) = Default::default();
        let (remark, skipped, undrawn, listener, work) = Default::default();
        let is_slow = outlasts_patience(working);
        let [recording, usual] = [recording.clone(), recording].map(StoredValue::new);
        Self {
            recording,
            usual,
            experiment,
            shown,
            working,
            is_slow,
            progress,
            losses,
            refusal,
            blocked,
            runner,
            remark,
            skipped,
            undrawn,
            listener,
            work,
        }
    }

    pub fn on_answer(self, take: impl Fn(T::Answer) + Send + Sync + 'static) {
        self.listener.set_value(Some(Callback::new(take)));
    }

    pub fn preset(self) -> T {
        T::recorded(&self.recording.read_value())
    }

    /// How many rewordings of each output a control may offer for these replies.
    pub fn most_paraphrases(self, source: &Source) -> usize {
        let (own, coverage) = self.recording.read_value().cover("topology");
        if source.recording == own.recording { coverage.paraphrases } else { limits::PARAPHRASES }
    }

    /// An empty fragment opens the preset.
    pub fn open_link(self, fragment: &str) {
        match if fragment.is_empty() { Ok(self.preset()) } else { read_link(fragment) } {
            Ok(experiment) => _ = self.replay(experiment, Provenance::of_link(fragment).ok()),
            Err(error) => {
                // A first link that is damaged leaves the preset on screen.
                if self.work.get_value() == 0 {
                    self.replay(self.preset(), None);
                }
                self.refuse(error);
            }
        }
    }

    pub fn open_run(self, file: &web_sys::File) {
        self.upload(file).into_iter().for_each(|file| self.send(None, Job::OpenRun(file)));
    }

    /// For the `data-status` of the page.
    pub fn status(self) -> &'static str {
        let is_busy = self.working.get().is_some() || self.undrawn.get() > 0;
        if self.has_begun() && !is_busy { "ready" } else { "working" }
    }

    /// A page that is handing its link to another never does.
    pub fn has_begun(self) -> bool {
        self.working.get().is_some() || self.fault().is_some() || self.work.get_value() > 0
    }

    pub fn is_replaying(self) -> bool {
        self.working.get() == Some(Working::Replaying)
    }

    /// Whether the result on screen is of another experiment than the controls show.
    pub fn is_behind(self) -> bool {
        self.shown.get().is_some_and(|shown| shown.0 != *self.experiment.read())
    }

    pub fn fault(self) -> Option<Error> {
        self.refusal.get().or_else(|| self.blocked.get().filter(|_| self.working.get().is_none()))
    }

    pub fn dismiss(self) {
        self.refusal.set(None);
        self.blocked.set(None);
    }

    pub fn watch<V: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&T) -> V + Send + Sync + 'static,
    ) -> Memo<V> {
        Memo::new(move |_| self.experiment.with(&read))
    }

    /// A part of the page that is drawn anew for each result, in a task of its own so that none is long.
    pub fn draw(self, part: impl Fn(&T, &T::Report) -> AnyView + Send + 'static) -> AnyView {
        self.draw_if(|_, _| true, part)
    }

    /// The same, for a part that reads only the report, and only where an old and a new one `differ`.
    pub fn draw_if(
        self,
        differ: fn(&T::Report, &T::Report) -> bool,
        part: impl Fn(&T, &T::Report) -> AnyView + Send + 'static,
    ) -> AnyView {
        let drawn = RwSignal::new(self.shown.get_untracked());
        let redraw = move || {
            drawn.try_set(self.shown.get_untracked());
            *self.undrawn.write() -= 1;
        };
        let queue = move |_: &(), _: Option<&()>, _| {
            let both = drawn.get_untracked().zip(self.shown.get_untracked());
            if both.is_none_or(|(old, new)| differ(&old.1, &new.1)) {
                *self.undrawn.write() += 1;
                set_timeout(redraw, Duration::ZERO);
            }
        };
        Effect::watch(move || self.shown.track(), queue, false);
        (move || drawn.get().map(|shown| part(&shown.0, &shown.1))).into_any()
    }

    /// Replays the experiment with a change. This never calls a model.
    pub fn change(self, edit: impl FnOnce(&mut T)) {
        let mut experiment = self.experiment.get_untracked();
        edit(&mut experiment);
        page::note_change();
        self.replay(experiment, None);
    }

    /// Changes only what is on show. The report stays, and the link follows.
    pub fn look(self, edit: impl Fn(&mut T)) {
        // The result that is on its way would bring the view from before.
        if untrack(|| self.is_replaying()) {
            return self.change(edit);
        }
        let Some(shown) = self.shown.get_untracked() else { return };
        let (mut experiment, report) = Arc::unwrap_or_clone(shown);
        edit(&mut experiment);
        edit(&mut self.experiment.write());
        page::note_change();
        let _ = self.publish(&experiment);
        self.shown.set(Some((experiment, report).into()));
    }

    /// Runs it on the replies at hand. False if it is refused.
    pub fn replay(self, experiment: T, provenance: Option<Provenance>) -> bool {
        let job = Job::Run { experiment: experiment.clone(), live: None, provenance };
        let is_valid = experiment.validate().map_err(|error| self.refuse(error)).is_ok();
        let has_started = is_valid && self.start(Working::Replaying, job);
        // Back, or a link, may undo a switch.
        if experiment.source().recording == self.usual.read_value().source().recording {
            self.recording.set_value(self.usual.get_value());
        }
        // A refusal puts the controls back.
        if has_started {
            self.experiment.set(experiment)
        } else {
            self.experiment.notify()
        }
        has_started
    }

    pub fn run_live(self) {
        let mut experiment = self.experiment.get_untracked();
        if let Some((source, terms)) = self.connect() {
            experiment.use_source(source);
            self.start(
                Working::Asked,
                Job::Run { experiment, live: Some(terms), provenance: None },
            );
        }
    }

    /// The model in the form, or else the form with what it lacks.
    pub fn connect(self) -> Option<(Source, Terms)> {
        let opened = self.runner.connection.open().inspect_err(|_| page::reveal("own-model"));
        opened.map_err(|error| self.refuse(error)).ok()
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

    /// Beside any work in progress.
    pub fn ask(self, ask: T::Ask) {
        self.send(None, Job::Ask(ask));
    }

    /// False if other work may not be interrupted.
    pub fn start(self, working: Working, job: Job<T>) -> bool {
        if self.working.get_untracked() == Some(Working::Asked) {
            self.refuse(bad_input!("a live run is going; wait for it, or cancel it"));
            return false;
        }
        self.set_working(Some(working));
        self.refusal.set(None);
        if working == Working::Replaying {
            self.blocked.set(None);
        }
        self.send(Some(self.work.get_value()), job);
        true
    }

    pub fn cancel(self) {
        let was = self.working.get_untracked();
        self.set_working(None);
        self.send(Some(self.work.get_value()), Job::Cancel);
        self.catch_up(was);
    }

    pub fn upload(self, file: &web_sys::File) -> Option<Upload> {
        self.refusal.set(None);
        Upload::of(file).map_err(|error| self.refuse(error)).ok()
    }

    pub fn refuse(self, error: Error) {
        self.refusal.set(Some(error));
    }

    pub fn download(self, name: &str, content: &str) {
        page::download(name, content).unwrap_or_else(|error| self.refuse(error));
    }

    /// Saves what `masquerade run --json` prints.
    pub fn save_report(self) {
        let json = self.shown.get_untracked().map(|shown| to_json(&shown.1) + "\n");
        json.into_iter().for_each(|json| self.download("masquerade-report.json", &json));
    }

    /// Puts it in the address bar, and says whether its replies are recorded.
    pub fn publish(self, experiment: &T) -> Result<bool, Error> {
        let link = write_link(experiment);
        page::set_fragment(link.as_deref().unwrap_or_default());
        link.map(|_| experiment.source().recording().is_some())
    }

    pub(super) fn send(self, work: Work, job: Job<T>) {
        self.runner.send(T::WORKER, &(work, job), move |message| self.receive(message));
    }

    /// Messages about any earlier work are ignored from here on.
    fn set_working(self, working: Option<Working>) {
        *self.work.write_value() += 1;
        self.working.set(working);
        self.progress.set(None);
        self.losses.set(Vec::new());
    }

    /// The work that has come to nothing may have interrupted a replay, or saved replies for one.
    fn catch_up(self, ended: Option<Working>) {
        let experiment = self.experiment.get_untracked();
        let is_shown =
            self.shown.read_untracked().as_ref().is_some_and(|shown| shown.0 == experiment);
        if ended == Some(Working::Asked) && !is_shown && self.blocked.read_untracked().is_none() {
            self.replay(experiment, None);
        }
    }

    fn receive(self, message: Result<Message<T>, String>) {
        let Message { work, is_last, update } = match message {
            Ok(message) if message.work.is_some_and(|work| work != self.work.get_value()) => return,
            Ok(message) => message,
            Err(cause) => {
                self.set_working(None);
                return self.blocked.set(Some(bad_input!("{cause}; reload the page to try again")));
            }
        };
        let ended = self.working.get_untracked().filter(|_| work.is_some() && is_last);
        if ended.is_some() {
            // The parts queue their drawing first, or the page would say for a moment that it is ready.
            if matches!(update, Ok(Update::Done { .. })) {
                self.shown.notify();
            }
            self.set_working(None);
        }
        match update {
            Ok(Update::Progress(progress)) => self.progress.set(Some(progress)),
            Ok(Update::Loss { epoch, loss }) => {
                let mut losses = self.losses.write();
                losses.truncate(epoch);
                losses.push(loss);
            }
            Ok(Update::Done { shown, remark }) => {
                if ended == Some(Working::Asked) {
                    self.experiment.set(shown.0.clone());
                }
                // An experiment too large for a link is refused only when a link is asked for.
                let _ = self.publish(&shown.0);
                self.blocked.set(None);
                self.remark.set(remark);
                self.shown.set(Some(shown.into()));
            }
            Ok(Update::Opened(experiment, provenance)) => {
                page::checkpoint();
                self.replay(experiment, Some(provenance));
            }
            Ok(Update::Answered(answer)) => {
                _ = self.listener.get_value().map(|take| take.run(answer))
            }
            Ok(Update::Exported(file)) => {
                self.download(&format!("masquerade-{}.jsonl", T::FILE), &file)
            }
            Ok(Update::Nothing) => {}
            Err(error) if ended == Some(Working::Replaying) => self.blocked.set(Some(error)),
            Err(error) => {
                self.catch_up(ended);
                self.refuse(error);
            }
        }
    }
}

fn outlasts_patience(working: RwSignal<Option<Working>>) -> Signal<bool> {
    let (is_busy, is_late) = (Memo::new(move |_| working.read().is_some()), RwSignal::new(false));
    Effect::new(move || {
        is_late.set(false);
        let wait = || set_timeout_with_handle(move || is_late.set(true), PATIENCE).ok();
        if let Some(timer) = is_busy.get().then(wait).flatten() {
            on_cleanup(move || timer.clear());
        }
    });
    Memo::new(move |_| is_busy.get() && is_late.get()).into()
}
