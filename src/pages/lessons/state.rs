//! The open lesson, and the learner's work on it.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::browser::page::{self, Route};
use masquerade_app::classroom::{Desk, Notebook, Page};
use masquerade_app::protocol::lessons::{Answer, Job};
use masquerade_core::{Result, bad_input};
use masquerade_lessons::{BUILT_IN, HandIn, Lesson, Opened, Reveal, Trial, Value, built_in};

#[derive(Clone, Copy, Default)]
pub struct Class {
    pub desk: Desk,
    pub opened: RwSignal<Option<Arc<Opened>>>,
    pub work: RwSignal<Page>,
    pub name: RwSignal<String>,
    pub trial: RwSignal<Option<Arc<Trial>>>,
    /// Whether the trial is of the settings as they now stand.
    pub is_current: RwSignal<bool>,
    /// Whether the learner has asked for these settings to be checked.
    pub is_checked: RwSignal<bool>,
    is_from_file: StoredValue<bool>,
    /// Storage that fails is reported once.
    has_warned: StoredValue<bool>,
}

impl Class {
    pub fn new() -> Self {
        let class = Self::default();
        class.name.set(Notebook::load().unwrap_or_default().name);
        class.desk.listen(move |update| match update {
            Answer::Opened(opened) => class.begin(opened),
            Answer::Tried(trial) => {
                class.trial.set(Some(trial.into()));
                class.is_current.set(true);
                class.note_pass();
            }
            _ => {}
        });
        class
    }

    /// A shipped lesson's name or a lesson's link. An empty fragment shows the list.
    pub fn open_link(self, fragment: &str) {
        self.desk.stop();
        self.opened.set(None);
        page::set_title(Route::Lessons.title());
        self.is_from_file.set_value(false);
        let lesson = match built_in(fragment) {
            _ if fragment.is_empty() => return,
            Some(lesson) => Ok(lesson),
            None if fragment.contains('.') => Lesson::from_link(fragment),
            None => Err(bad_input!("there is no lesson named {fragment}")),
        };
        self.desk.open(lesson);
    }

    pub fn open_file(self, file: &web_sys::File) {
        self.is_from_file.set_value(true);
        self.desk.open_file(file);
    }

    pub fn set(self, control: &str, value: Value) {
        self.work.write().attempt.settings.insert(control.into(), value);
        self.run();
    }

    pub fn reset(self) {
        self.work.write().attempt.settings.clear();
        self.run();
    }

    /// Forgets the name and all work on this lesson, its pass too, as for the next person on a shared device.
    pub fn clear(self) {
        let Some(opened) = self.opened.get_untracked() else { return };
        self.name.set(String::new());
        self.warn(Notebook::change(|notebook| {
            notebook.pages.remove(&opened.lesson.fingerprint());
            notebook.name.clear();
        }));
        self.begin(Opened::clone(&opened));
    }

    pub fn check(self) {
        if !self.is_checked.get_untracked() {
            self.work.write().attempt.tries += 1;
        }
        // A run that failed or was cut off by another job is asked for again.
        if !self.is_current.get_untracked() && !self.desk.is_working.get_untracked() {
            self.run();
        }
        self.is_checked.set(true);
        self.note_pass();
    }

    pub fn edit(self, change: impl FnOnce(&mut Page)) {
        self.work.update(change);
        self.keep();
    }

    /// How much the learner may see.
    pub fn revealed(self) -> Reveal {
        match self.trial.get().filter(|_| self.is_checked.get() && self.is_current.get()) {
            Some(trial) if trial.is_passed => Reveal::OnPass,
            Some(_) => Reveal::OnCheck,
            None => Reveal::Always,
        }
    }

    /// The attempt that passed, or else the one on screen.
    pub fn hand_in(self) -> Option<HandIn> {
        let Page { attempt, passed } = self.work.get();
        Some(HandIn::new(
            &self.name.read(),
            passed.unwrap_or(attempt),
            self.opened.get()?.lesson.clone(),
        ))
    }

    pub fn keep(self) {
        let Some(opened) = self.opened.get_untracked() else { return };
        let (lesson, work) = (&opened.lesson, self.work.get_untracked());
        self.warn(Notebook::change(|notebook| {
            let kept = notebook.pages.entry(lesson.fingerprint()).or_default();
            *kept = Page { passed: work.passed.or(kept.passed.take()), ..work };
            notebook.name = Some(self.name.get_untracked())
                .filter(|name| !name.is_empty())
                .unwrap_or(notebook.name.clone());
        }));
    }

    fn warn(self, kept: Result<()>) {
        if let Some(error) = kept.err().filter(|_| !self.has_warned.get_value()) {
            self.has_warned.set_value(true);
            self.desk.refusal.show(error);
        }
    }

    fn begin(self, opened: Opened) {
        let lesson = &opened.lesson;
        if self.is_from_file.get_value() {
            page::checkpoint();
            page::set_fragment(&lesson.link().unwrap_or_default());
        }
        if !BUILT_IN.iter().any(|shipped| built_in(shipped.1).as_ref() == Some(lesson)) {
            let _ = Notebook::change(|notebook| Notebook::put(&mut notebook.opened, lesson));
        }
        page::set_title(&lesson.title);
        let mut pages = Notebook::load().unwrap_or_default().pages;
        self.work.set(pages.remove(&lesson.fingerprint()).unwrap_or_default());
        self.trial.set(None);
        self.opened.set(Some(opened.into()));
        self.run();
        request_animation_frame(|| {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            page::focus("h1");
        });
    }

    fn run(self) {
        let Some(opened) = self.opened.get_untracked() else { return };
        self.is_current.set(false);
        self.is_checked.set(false);
        self.desk
            .send(&Job::Run(opened.lesson.clone(), self.work.get_untracked().attempt.settings));
        self.keep();
    }

    fn note_pass(self) {
        if untrack(|| self.revealed()) == Reveal::OnPass {
            self.work.update(|work| work.passed = Some(work.attempt.clone()));
        }
        self.keep();
    }
}
