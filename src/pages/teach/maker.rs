//! The form that makes a lesson of an experiment.

use leptos::prelude::*;
use masquerade_app::browser::page::{self, Route};
use masquerade_app::classroom::Desk;
use masquerade_app::components::binding::Binding;
use masquerade_app::components::fields::filled_lines;
use masquerade_app::components::fields::menu;
use masquerade_app::components::fields::{button, select, switch};
use masquerade_app::components::layout::{folded, group, paragraph};
use masquerade_app::components::share::{copyable, qr_code};
use masquerade_app::components::terms::term;
use masquerade_app::protocol::lessons::{Answer, Job};
use masquerade_lessons::{Control, Lesson, Measure, Prediction, Unit};

const PRESETS: [(&str, &str); 5] = [
    ("topology", "The topology lab"),
    ("frontier", "Defences, one query"),
    ("pooling", "Defences, pooled queries"),
    ("routing", "The routing lab"),
    ("contamination", "The contamination lab"),
];
const SIGNS: [(&str, &str); 3] = [("", "No goal"), ("<=", "At most"), (">=", "At least")];

type Text = RwSignal<String>;

#[derive(Clone, Copy, Default)]
pub struct Maker {
    pub desk: Desk,
    experiment: Text,
    controls: RwSignal<Vec<(Control, RwSignal<bool>)>>,
    /// Each with its place in [`SIGNS`], and its bound.
    measures: RwSignal<Vec<(Measure, RwSignal<usize>, Text)>>,
    words: Words,
    /// The lesson, and whether its start meets its goal already.
    made: RwSignal<Option<(Lesson, Option<bool>)>>,
}

#[derive(Clone, Copy, Default)]
struct Words {
    title: Text,
    intro: Text,
    goal: Text,
    hints: Text,
    explanation: Text,
    question: Text,
    options: Text,
    answer: Text,
}

impl Maker {
    pub fn new(on_made: Callback<Lesson>) -> Self {
        let maker = Self::default();
        maker.desk.listen(move |update| match update {
            Answer::Surveyed(controls, measures) => {
                let unset = |measure| (measure, RwSignal::default(), RwSignal::default());
                let hidden = |control| (control, RwSignal::default());
                maker.controls.set(controls.into_iter().map(hidden).collect());
                maker.measures.set(measures.into_iter().map(unset).collect());
            }
            Answer::Opened(opened) => {
                maker.desk.send(&Job::Run(opened.lesson.clone(), Default::default()));
                on_made.run(opened.lesson.clone());
                maker.made.set(Some((opened.lesson, None)));
            }
            Answer::Tried(trial) => {
                let is_met = trial.verdicts.iter().all(|verdict| verdict.is_met);
                maker.made.update(|made| made.iter_mut().for_each(|made| made.1 = Some(is_met)));
                request_animation_frame(|| page::reveal("made"));
            }
            _ => {}
        });
        maker
    }

    /// Of a preset's name or a link.
    pub fn survey(self, experiment: &str) {
        self.experiment.set(experiment.into());
        self.controls.set(Vec::new());
        self.made.set(None);
        if !experiment.is_empty() {
            self.desk.send(&Job::Survey(experiment.into()));
        }
    }

    pub fn has_draft(self) -> bool {
        let Words { title, intro, goal, hints, explanation, question, .. } = self.words;
        let texts = [title, intro, goal, hints, explanation, question];
        self.made.read().is_none() && texts.iter().any(|text| !text.read().is_empty())
    }

    pub fn card(self) -> AnyView {
        let current = self.experiment.get_untracked();
        let own =
            if PRESETS.iter().any(|preset| preset.0 == current) { String::new() } else { current };
        let first =
            if own.is_empty() { "Choose one…" } else { "The experiment that you came from" };
        let titles = [first].into_iter().chain(PRESETS.map(|preset| preset.1));
        let place = move || PRESETS.iter().position(|preset| preset.0 == *self.experiment.read());
        let chosen = move || place().map_or(0, |place| place + 1);
        let choose = move |place: usize| {
            self.survey(place.checked_sub(1).map_or(&own, |place| PRESETS[place].0))
        };
        let is_surveyed = Memo::new(move |_| !self.controls.read().is_empty());
        view! {
            <section class="card maker" aria-label="Make a lesson">
                <h2>"Make a lesson"</h2>
                <p class="hint">"Start from a lab as it opens, or set one up first and choose Share, then “Make a lesson of it”."</p>
                {group("row", [select("The experiment", titles, Binding::new(chosen, choose))])}
                {move || is_surveyed.get().then(|| untrack(|| self.form()))}
                {move || self.made.get().map(|(lesson, is_met)| self.result(lesson, is_met))}
            </section>
        }
        .into_any()
    }

    fn form(self) -> AnyView {
        let field = |label: &'static str, text: Text| {
            view! { <label class="entry"><span>{label}</span><textarea rows="1" bind:value=text></textarea></label> }.into_any()
        };
        let control =
            |(control, is_shown): (Control, RwSignal<bool>)| switch(&control.label, is_shown);
        let measure = |(measure, sign, bound): (Measure, RwSignal<usize>, Text)| {
            let Measure { label, meaning, unit, .. } = measure.clone();
            let sign_menu = menu(
                &format!("Goal for: {label}"),
                SIGNS.map(|sign| sign.1.into()).into(),
                sign.into(),
            );
            let example = if unit == Unit::YesOrNo {
                "yes".into()
            } else {
                measure.value().replace('×', "")
            };
            view! {
                <div class="goal-row">
                    <span>{term(label.clone(), meaning, Some("0"))}<small>{format!("Now {}", measure.value())}</small></span>
                    {sign_menu}
                    <span class="entry"><input aria-label=format!("Bound for: {label}") placeholder=example disabled=move || sign.get() == 0 bind:value=bound /></span>
                </div>
            }
        };
        let Words { title, intro, goal, hints, explanation, question, options, answer } =
            self.words;
        let prediction = vec![
            field("The question", question),
            field("Its options, one a line", options),
            field("The right option’s number", answer),
        ];
        let texts = vec![
            field("Title", title),
            field("Introduction", intro),
            field("The goal, in words", goal),
            field("Hints, one a line", hints),
            field("Explanation, shown once they pass", explanation),
            folded("Ask for a prediction first", prediction),
        ];
        view! {
            <div class="courses" on:input=move |_| self.made.set(None)>
                <div class="side"><h3>"What they read"</h3>{texts}</div>
                <div class="side"><h3>"The controls that they get"</h3>{self.controls.get().into_iter().map(control).collect_view()}</div>
                <div class="side"><h3>"What counts as a pass"</h3>{self.measures.get().into_iter().map(measure).collect_view()}</div>
            </div>
            <div class="row"><button class="primary" on:click=move |_| self.make()>"Make the lesson"</button></div>
        }
        .into_any()
    }

    fn make(self) {
        let text = |text: Text| text.get_untracked().trim().to_string();
        let lines = |all: Text| filled_lines(&text(all));
        let (mut lesson, words) = (Lesson::on(&self.experiment.get_untracked()), self.words);
        [lesson.title, lesson.intro, lesson.goal.text, lesson.explanation] =
            [words.title, words.intro, words.goal, words.explanation].map(text);
        lesson.hints = lines(words.hints);
        let (question, answer) = (text(words.question), text(words.answer).parse().unwrap_or(0));
        let prediction = Prediction { question, options: lines(words.options), answer };
        lesson.predict = Some(prediction).filter(|one| !one.question.is_empty());
        let shown =
            self.controls.get_untracked().into_iter().filter(|control| control.1.get_untracked());
        lesson.controls = shown.map(|control| control.0.name).collect();
        let goals = self
            .measures
            .get_untracked()
            .into_iter()
            .filter(|measure| measure.1.get_untracked() > 0);
        let check = |(measure, sign, bound): (Measure, RwSignal<usize>, Text)| {
            format!("{} {} {}", measure.name, SIGNS[sign.get_untracked()].0, text(bound))
        };
        lesson.goal.checks = goals.map(check).collect();
        self.made.set(None);
        self.desk.send(&Job::Open(lesson));
    }

    fn result(self, lesson: Lesson, is_met_at_start: Option<bool>) -> AnyView {
        let link = match lesson.link() {
            Ok(link) => page::absolute(&format!("{}#{link}", Route::Lessons.address())),
            Err(error) => return paragraph("message fault", error.to_string()),
        };
        let save = move || {
            let name = format!("{}.toml", page::file_stem(&lesson.title));
            self.desk.refusal.check(page::download(&name, &lesson.file()));
        };
        let too_easy = "The experiment meets this goal as it starts, so almost any change would pass. Set a harder one.";
        view! {
            <div id="made" class="advice beside">
                <div>
                    <h3>"Your lesson is ready"</h3>
                    {(is_met_at_start == Some(true)).then(|| paragraph("message fault", too_easy))}
                    {copyable("The lesson’s link", link.clone())}
                    <div class="inline"><a class="button" target="_blank" href=link.clone()>"Try it yourself"</a>{button("Save it as a file", save)}</div>
                    <p class="hint">"Try it before you send it, to see that its goal can be reached. This browser will now mark its hand-ins; another needs its link or file."</p>
                </div>
                {qr_code(&link)}
            </div>
        }
        .into_any()
    }
}
