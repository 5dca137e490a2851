//! The lab's state, and the ways that the user can change it.

use std::sync::Arc;

use leptos::prelude::*;
use masquerade_app::browser::page;
use masquerade_app::components::graph::Part;
use masquerade_app::frame::Frame;
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::topology::{Answer, Ask, Opening};
use masquerade_core::{Result, Task};
use masquerade_experiment::{Lab as _, Recording};
use masquerade_topology::{Experiment, Inspected, MirageOptions, RunPlan, RunView, Tasks};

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

/// A benchmark has thousands of tasks; nobody should start paying for them all by accident.
const FIRST_OWN_TASKS: usize = 30;

#[derive(Clone, Copy)]
pub struct Lab {
    pub frame: Frame<Experiment>,
    pub plan: RwSignal<Option<RunPlan>>,
    pub view: RwSignal<Option<Arc<RunView>>>,
    pub roc: RwSignal<[Vec<[f64; 2]>; 2]>,
    pub place: RwSignal<Place>,
    pub is_editing: RwSignal<bool>,
    /// All of the user's tasks, of which the experiment may use only the first few.
    pub own_tasks: RwSignal<Vec<Task>>,
    pub skipped_rows: RwSignal<Vec<String>>,
    /// What the page opens on with no link: the preset, on a task that was picked to show.
    pub showpiece: StoredValue<Option<Experiment>>,
    /// Whether the experiment came from a control, and not from the address.
    is_changed: StoredValue<bool>,
}

pub fn use_lab() -> Lab {
    expect_context()
}

impl Lab {
    pub fn new(recording: Recording, showpiece: Option<Experiment>) -> Self {
        let (plan, view, roc, is_editing, own_tasks, skipped_rows) = Default::default();
        let (frame, place) = (Frame::new(recording), RwSignal::new(Place::Page));
        let (showpiece, is_changed) = (StoredValue::new(showpiece), StoredValue::new(false));
        let lab = Self {
            frame,
            plan,
            view,
            roc,
            place,
            is_editing,
            own_tasks,
            skipped_rows,
            showpiece,
            is_changed,
        };
        frame.on_answer(move |answer| lab.take(answer));
        // A result brings its own link. A new address keeps the browser busy, so a quick one goes first.
        Effect::new(move || {
            if (frame.is_slow.get() || lab.is_blocked()) && is_changed.get_value() {
                // An experiment too large for a link still runs; "Copy link" explains.
                let _ = frame.publish(&frame.experiment.read());
            }
        });
        lab
    }

    /// A part of the experiment, which changes only when that part does.
    pub fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(&Experiment) -> T + Send + Sync + 'static,
    ) -> Signal<T> {
        self.frame.watch(part).into()
    }

    /// The title of the defence on show. The page is drawn anew when it changes.
    pub fn defence(self) -> &'static str {
        defence_title(&self.frame.experiment.read_untracked())
    }

    /// The CSS class and the name of each side.
    pub fn sides(self) -> [(&'static str, String); 2] {
        [("open", "No defence".into()), ("masked", format!("With {}", self.defence()))]
    }

    /// The part whose texts are open, and its side: 0 undefended, or 1.
    pub fn selection(self) -> Option<(Part, usize)> {
        let experiment = self.frame.experiment.read();
        let Inspected { agent, reader, is_defended } = experiment.view.inspected?;
        let part = reader.map_or(Part::Agent(agent), |reader| Part::Edge((agent, reader)));
        let agents = self.plan.read().as_ref()?.agents.len();
        (agent.max(reader.unwrap_or(0)) < agents).then_some((part, is_defended.into()))
    }

    pub fn is_blocked(self) -> bool {
        self.frame.blocked.read().is_some()
    }

    pub fn is_ready(self) -> bool {
        self.frame.has_begun() && !self.is_blocked() && !self.frame.is_replaying()
    }

    pub fn change(self, place: Place, edit: impl FnOnce(&mut Experiment)) {
        self.try_change(place, |experiment| {
            edit(experiment);
            Ok(())
        });
    }

    /// Edits the experiment and runs it on the replies at hand. It never calls a model.
    pub fn try_change(self, place: Place, edit: impl FnOnce(&mut Experiment) -> Result<()>) {
        let mut experiment = self.frame.experiment.get_untracked();
        self.place.set(place);
        match edit(&mut experiment) {
            Err(error) => self.frame.refuse(error),
            Ok(()) if self.frame.replay(experiment, None) => {
                page::note_change();
                self.is_changed.set_value(true);
            }
            Ok(()) => {}
        }
    }

    /// A sweeping change, which the browser's Back button undoes.
    pub fn replace(self, place: Place, edit: impl FnOnce(&mut Experiment)) {
        page::checkpoint();
        self.change(place, edit);
    }

    /// Switches to the recording's random teams, or to its four agents and the editor.
    pub fn use_recorded_team(self, is_small: bool) {
        let choose = if is_small { Experiment::of_small_team } else { Experiment::recorded };
        let mut preset = choose(&self.frame.recording.read_value());
        self.replace(Place::Team, |experiment| {
            let paraphrases = preset.defence.paraphrases;
            preset.defence = MirageOptions { paraphrases, ..experiment.defence };
            preset.seed = experiment.seed;
            preset.view.attacker = experiment.view.attacker;
            *experiment = preset;
        });
        self.is_editing.set(is_small);
    }

    pub fn open_link(self, fragment: &str) {
        self.place.set(Place::Page);
        self.is_changed.set_value(false);
        match self.showpiece.get_value().filter(|_| fragment.is_empty()) {
            Some(showpiece) => _ = self.frame.replay(showpiece, None),
            None => self.frame.open_link(fragment),
        }
        let is_small = |e: &Experiment| e.team.agents == Experiment::small_team().agents;
        self.is_editing.set(self.frame.experiment.with_untracked(is_small));
    }

    /// The result that came with the page, if it is of the experiment that is being opened.
    pub fn show_early(self, Opening { shown, view }: Opening) {
        if untrack(|| self.frame.has_begun() && *self.frame.experiment.read() == shown.0) {
            self.show(view.plan.clone(), Some(view));
            self.frame.shown.set(Some(shown.into()));
        }
    }

    pub fn open_file(self, place: Place, ask: fn(Upload) -> Ask, file: &web_sys::File) {
        self.place.set(place);
        self.frame.upload(file).into_iter().for_each(|file| self.frame.ask(ask(file)));
    }

    fn take(self, answer: Answer) {
        match answer {
            Answer::View(view) => self.show(view.plan.clone(), Some(*view)),
            Answer::Plan(plan) => self.show(*plan, None),
            Answer::Opening(opening) => self.show_early(*opening),
            Answer::Roc(curves) => self.roc.set(curves),
            Answer::Tasks(name, file) => {
                let first = file.tasks.iter().take(FIRST_OWN_TASKS).cloned().collect();
                self.own_tasks.set(file.tasks);
                self.skipped_rows.set(
                    file.warnings.iter().map(|warning| format!("{name}, {warning}")).collect(),
                );
                self.replace(Place::Live, |experiment| experiment.use_tasks(Tasks::Own(first)));
            }
            Answer::Graph(graph) => {
                self.replace(Place::Editor, |experiment| graph.apply_to(&mut experiment.team))
            }
            Answer::Decoys(address) => {
                let saved = page::download_from("masquerade-decoys.json", &address);
                saved.unwrap_or_else(|error| self.frame.refuse(error));
            }
        }
    }

    fn show(self, plan: RunPlan, view: Option<RunView>) {
        if self.plan.read_untracked().as_ref() != Some(&plan) {
            self.plan.set(Some(plan));
        }
        // The same one again must not start the picture over.
        if self.view.read_untracked().as_deref() != view.as_ref() {
            self.view.set(view.map(Arc::new));
        }
    }
}

pub fn defence_title(experiment: &Experiment) -> &'static str {
    experiment.defences.last().map_or("no defence", |defence| defence.title())
}

pub fn inspect(lab: Lab, part: Part, side: usize) {
    let (agent, reader) = match part {
        Part::Agent(agent) => (agent, None),
        Part::Edge((writer, reader)) => (writer, Some(reader)),
    };
    let inspected = Some(Inspected { agent, reader, is_defended: side == 1 });
    lab.frame.look(|experiment| experiment.view.inspected = inspected);
    request_animation_frame(|| page::reveal("inspector"));
}
