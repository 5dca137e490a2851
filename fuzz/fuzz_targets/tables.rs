//! Tasks, outcomes and office tasks, and the preview of their columns.

#![no_main]

use masquerade_contamination::read_office_tasks;
use masquerade_files::{Sheet, read_outcomes, read_tasks};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = (read_outcomes(bytes), read_office_tasks(bytes));
    if let Ok(file) = read_tasks(bytes) {
        assert!(file.tasks.iter().all(|task| !task.question.is_empty() && !task.answer.is_empty()));
    }
    let sheet = [Sheet::Tasks, Sheet::Outcomes, Sheet::OfficeTasks][bytes.len() % 3];
    let text = masquerade_files::text_of(bytes).unwrap_or_default();
    let _ = sheet.preview(&text).map(|preview| preview.relabel(&text));
});
