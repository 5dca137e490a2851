//! Hand-ins in, and a class table out.

use leptos::prelude::*;
use masquerade_app::browser::page::{self, Route};
use masquerade_app::classroom::{Desk, Notebook};
use masquerade_app::components::fields::{FileButton, button};
use masquerade_app::components::figures::count;
use masquerade_app::components::layout::{group, paragraph, table};
use masquerade_app::protocol::Upload;
use masquerade_app::protocol::lessons::{Answer, Job};
use masquerade_files::write_csv;
use masquerade_lessons::{Lesson, Mark};

#[derive(Clone, Copy, Default)]
pub struct Marking {
    pub desk: Desk,
    files: StoredValue<Vec<Upload>>,
    own: RwSignal<Vec<Lesson>>,
    marks: RwSignal<Vec<Mark>>,
    progress: RwSignal<(usize, usize)>,
}

impl Marking {
    pub fn new() -> Self {
        let marking = Self::default();
        marking.own.set(Notebook::load().unwrap_or_default().taught);
        marking.desk.listen(move |update| match update {
            Answer::Marking(done, all) => marking.progress.set((done, all)),
            Answer::Marked(marks) => marking.marks.set(marks),
            Answer::Opened(opened) => marking.trust(&opened.lesson),
            _ => {}
        });
        page::on_drop(move |data| marking.add(page::files_in(data.files())));
        marking
    }

    /// Hand-ins of this lesson are marked from now on.
    pub fn trust(self, lesson: &Lesson) {
        self.own.update(|own| Notebook::put(own, lesson));
        self.mark();
        self.desk
            .refusal
            .check(Notebook::change(|notebook| Notebook::put(&mut notebook.taught, lesson)));
    }

    /// A single hand-in is soon opened again.
    pub fn has_class(self) -> bool {
        self.marks.read().len() > 1
    }

    pub fn add_text(self, name: &str, text: &str) {
        self.add(page::file_of(name, text));
    }

    fn add(self, files: impl IntoIterator<Item = web_sys::File>) {
        let uploads: Vec<_> = files.into_iter().map(|file| Upload::of(&file)).collect();
        self.files.write_value().extend(uploads.iter().flatten().cloned());
        self.mark();
        uploads.into_iter().filter_map(Result::err).for_each(|error| self.desk.refusal.show(error));
    }

    fn mark(self) {
        if !self.files.read_value().is_empty() {
            self.desk.send(&Job::Mark(self.own.get_untracked(), self.files.get_value()));
        }
    }

    fn forget(self, lesson: &Lesson) {
        self.own.update(|own| own.retain(|other| other != lesson));
        self.mark();
        self.desk
            .refusal
            .check(Notebook::change(|notebook| notebook.taught.retain(|other| other != lesson)));
    }

    pub fn card(self) -> AnyView {
        let pick = move |event| self.add(page::take_picked_files(&event));
        let pasted = RwSignal::new(String::new());
        let mark_pasted = move || self.add_text("Pasted", &std::mem::take(&mut *pasted.write()));
        let add_link = move || {
            if let Ok(Some(link)) = window().prompt_with_message("Paste your lesson’s link") {
                self.desk.open(Lesson::from_link(&link));
            }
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
                    <FileButton label="Add your lesson’s file" on_file=move |file| self.desk.open_file(&file) />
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
        let save =
            move || _ = self.desk.refusal.check(page::download("masquerade-class.csv", &csv));
        let clear = move || {
            self.desk.stop();
            self.files.write_value().clear();
            self.marks.set(Vec::new());
        };
        let summary =
            paragraph("headline", format!("{passed} of {} passed", count(marks.len(), "hand-in")));
        let actions = [summary, button("Save the class as CSV", save), button("Clear", clear)];
        Some(vec![group("inline", actions), table("The class", &Mark::HEADS, rows)].into_any())
    }
}
