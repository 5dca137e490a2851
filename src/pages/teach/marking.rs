//! Hand-ins in, and a class table out.

use leptos::ev;
use leptos::prelude::*;
use masquerade_app::browser::page::{self, Route};
use masquerade_app::classroom::{Desk, Notebook};
use masquerade_app::components::controls::{button, file};
use masquerade_app::components::figures::count;
use masquerade_app::components::layout::{group, paragraph, table};
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::lessons::{Answer, Job};
use masquerade_files::write_csv;
use masquerade_lessons::{Lesson, Mark};
use web_sys::{FileList, HtmlInputElement};

#[derive(Clone, Copy)]
pub struct Marking {
    pub desk: Desk,
    files: StoredValue<Vec<Upload>>,
    own: RwSignal<Vec<Lesson>>,
    marks: RwSignal<Vec<Mark>>,
    progress: RwSignal<(usize, usize)>,
}

impl Marking {
    pub fn new() -> Self {
        let marking = Self {
            desk: Desk::new(),
            files: StoredValue::new(Vec::new()),
            own: RwSignal::new(Notebook::load().unwrap_or_default().taught),
            marks: RwSignal::default(),
            progress: RwSignal::default(),
        };
        marking.desk.listen(move |update| match update {
            Answer::Marking(done, all) => marking.progress.set((done, all)),
            Answer::Marked(marks) => marking.marks.set(marks),
            Answer::Opened(opened) => marking.trust(&opened.lesson),
            _ => {}
        });
        // The whole window takes a drop, since one that missed would leave the page.
        window_event_listener(ev::dragover, |event| event.prevent_default());
        window_event_listener(ev::drop, move |event| {
            event.prevent_default();
            marking.add_files(event.data_transfer().and_then(|data| data.files()));
        });
        marking
    }

    /// Hand-ins of this lesson are marked from now on.
    pub fn trust(self, lesson: &Lesson) {
        self.own.update(|own| Notebook::shelve(own, lesson));
        self.mark();
        Notebook::change(|notebook| Notebook::shelve(&mut notebook.taught, lesson))
            .unwrap_or_else(|error| self.desk.refuse(error));
    }

    /// A single hand-in is soon opened again.
    pub fn has_class(self) -> bool {
        self.marks.read().len() > 1
    }

    pub fn add_text(self, name: &str, text: &str) {
        self.add(page::file_of(name, text).into_iter());
    }

    fn add_files(self, files: Option<FileList>) {
        self.add(
            files.iter().flat_map(|files| (0..files.length()).filter_map(|place| files.get(place))),
        );
    }

    fn add(self, files: impl Iterator<Item = web_sys::File>) {
        let uploads: Vec<_> = files.map(|file| Upload::of(&file)).collect();
        self.files.write_value().extend(uploads.iter().flatten().cloned());
        self.mark();
        uploads.into_iter().filter_map(Result::err).for_each(|error| self.desk.refuse(error));
    }

    fn mark(self) {
        if !self.files.read_value().is_empty() {
            self.desk.send(&Job::Mark(self.own.get_untracked(), self.files.get_value()));
        }
    }

    fn forget(self, lesson: &Lesson) {
        self.own.update(|own| own.retain(|other| other != lesson));
        self.mark();
        Notebook::change(|notebook| notebook.taught.retain(|other| other != lesson))
            .unwrap_or_else(|error| self.desk.refuse(error));
    }

    pub fn card(self) -> AnyView {
        let pick = move |event| {
            let input: HtmlInputElement = event_target(&event);
            self.add_files(input.files());
            input.set_value("");
        };
        let pasted = RwSignal::new(String::new());
        let mark_pasted = move || self.add_text("Pasted", &std::mem::take(&mut *pasted.write()));
        let add_lesson = move |file| {
            Upload::of(&file).map_or_else(
                |error| self.desk.refuse(error),
                |file| self.desk.send(&Job::OpenFile(file)),
            )
        };
        let add_link = move || {
            let Ok(Some(link)) = window().prompt_with_message("Paste your lesson’s link") else {
                return;
            };
            Lesson::from_link(&link).map_or_else(
                |error| self.desk.refuse(error),
                |lesson| self.desk.send(&Job::Open(lesson)),
            );
        };
        let chip = move |lesson: Lesson| {
            let title = lesson.title.clone();
            let address =
                lesson.link().ok().map(|link| format!("{}#{link}", Route::Lessons.address()));
            view! { <li><a target="_blank" href=address>{title.clone()}</a><button class="quiet" aria-label=format!("Stop marking {title}") on:click=move |_| self.forget(&lesson)>"×"</button></li> }
        };
        let progress = move || {
            let (done, all) = self.progress.get();
            self.desk
                .is_working
                .get()
                .then(|| format!("Running the hand-ins again: {done} of {all}…"))
        };
        view! {
            <section class="card" aria-label="Mark hand-ins">
                <h2>"Mark hand-ins"</h2>
                <p class="hint">"Drop their files anywhere, or any text that has their links, such as a form’s spreadsheet saved as CSV."</p>
                <div class="row">
                    <label class="button">"Choose hand-ins"<input type="file" multiple class="unseen" on:change=pick /></label>
                    <label class="entry query-entry"><span>"Or paste links"</span><textarea rows="1" spellcheck="false" bind:value=pasted></textarea></label>
                    {button("Mark the links", mark_pasted)}
                </div>
                <div class="inline">
                    <span class="hint">"It knows the shipped lessons, and yours:"</span>
                    <ol class="chips">{move || self.own.get().into_iter().map(chip).collect_view()}</ol>
                    {file("Add your lesson’s file", add_lesson)}
                    {button("Add its link", add_link)}
                </div>
                <p class="hint" role="status">{progress}</p>
                {move || self.results()}
            </section>
        }
        .into_any()
    }

    fn results(self) -> Option<AnyView> {
        let marks = Some(self.marks.get()).filter(|marks| !marks.is_empty())?;
        let passed = marks.iter().filter(|mark| mark.is_passed).count();
        let rows: Vec<_> = marks.iter().map(Mark::cells).collect();
        let csv = write_csv(&[vec![Mark::HEADS.map(String::from).into()], rows.clone()].concat());
        let save = move || {
            page::download("masquerade-class.csv", &csv)
                .unwrap_or_else(|error| self.desk.refuse(error))
        };
        let clear = move || {
            self.desk.stop();
            self.files.write_value().clear();
            self.marks.set(Vec::new());
        };
        let summary =
            paragraph("headline", format!("{passed} of {} passed", count(marks.len(), "hand-in")));
        let head = group(
            "inline",
            vec![summary, button("Save the class as CSV", save), button("Clear", clear)],
        );
        Some(vec![head, table("The class", &Mark::HEADS, rows)].into_any())
    }
}
