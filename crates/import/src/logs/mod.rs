//! Logs of a team's runs.
//!
//! A container gives records, the conventions make each a span, and a complete trace's spans are
//! split into runs of turns, whose prompts show who read whom.

mod agents;
mod chat;
pub(crate) mod containers;
mod conventions;
mod ends;
mod logged_text;
mod matching;
mod message;
mod pending;
mod reads;
mod record;
mod runs;
mod span;
mod split;
mod summary;
mod traces;
mod tree;
mod turns;

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::Value;

use self::conventions::Instrumentation;
use self::pending::Pending;
use self::runs::SpanRuns;
use crate::limits::check_run_count;
use crate::{Result, Run, System, bad_input};

#[derive(Default)]
pub(crate) struct Logs {
    formats: IndexSet<&'static str>,
    pending: Pending,
    from_spans: SpanRuns,
    instrumentation: Instrumentation,
    spans: usize,
    log_records: usize,
    /// The runs that came whole, as `TRACES` or as chats.
    whole: Vec<Run>,
    teams: traces::Teams,
    /// The messages of a chat that has one on each line.
    loose_messages: Vec<Value>,
    /// Where the current file's runs start in `whole`, and a hash of each earlier file's.
    file_start: usize,
    earlier_files: HashSet<u64>,
    warnings: Vec<String>,
}

impl Logs {
    /// Takes a value if it has the shape of a log. `format` overrules the container's name.
    pub fn add(&mut self, value: &Value, format: Option<&'static str>) -> Option<Result<()>> {
        if let Some(unpacked) = containers::unpack(value) {
            let add = |(name, records)| self.add_records(format.unwrap_or(name), records);
            return Some(unpacked.and_then(add));
        }
        if let Some(messages) = chat::history(value) {
            self.add_chat(value, messages);
        } else if traces::is_run(value) {
            self.formats.insert("TRACES");
            match traces::read(value, &mut self.teams) {
                Ok(run) => self.whole.push(run),
                Err(error) => return Some(Err(error)),
            }
        } else if chat::is_message(value) {
            self.loose_messages.push(value.clone());
        } else {
            return None;
        }
        Some(check_run_count(self.whole.len().max(self.loose_messages.len())))
    }

    /// Spans have ids by which a second copy is known, but whole runs have none.
    pub fn end_file(&mut self, name: &str) {
        let messages = std::mem::take(&mut self.loose_messages);
        if !messages.is_empty() {
            self.add_chat(&Value::Null, &messages);
        }
        let runs = self.whole[self.file_start..].iter();
        let content: Vec<_> = runs.map(|run| (&run.task, &run.turns, &run.reads)).collect();
        if !content.is_empty() && !self.earlier_files.insert(pending::hash(&content)) {
            self.whole.truncate(self.file_start);
            self.warnings.push(format!("{name} repeats an earlier file, so its runs count once."));
        }
        self.file_start = self.whole.len();
    }

    /// `None` if no file was a log.
    pub fn finish(mut self) -> Result<Option<System>> {
        if self.formats.is_empty() {
            return Ok(None);
        }
        self.pending.release_all().into_iter().try_for_each(|spans| self.from_spans.add(&spans))?;
        let mut runs = self.from_spans.finish()?;
        runs.append(&mut self.whole);
        check_run_count(runs.len())?;
        if runs.iter().all(|run| run.turns.is_empty()) {
            return Err(match (self.spans, self.log_records) {
                (0, 0) => bad_input!("the logs hold no span, and no turn of a named agent"),
                (0, _) => bad_input!(
                    "these are log records, which need the file of their spans beside them"
                ),
                _ => bad_input!("no span is an agent's, a LangGraph node or a call to a model"),
            });
        }
        let setting = (self.spans > 0).then(|| self.instrumentation.text_setting());
        let formats = Vec::from_iter(self.formats);
        summary::system(&formats, runs, self.from_spans, setting, self.warnings).map(Some)
    }

    fn add_records(&mut self, format: &'static str, records: Vec<record::Record>) -> Result<()> {
        self.formats.insert(format);
        for record in records {
            *if record.is_addition { &mut self.log_records } else { &mut self.spans } += 1;
            self.instrumentation.notice(&record);
            // A program's other log records are no part of any span.
            if !record.is_addition || !record.id.is_empty() {
                self.pending.add(record)?;
            }
        }
        self.pending.release_older().into_iter().try_for_each(|spans| self.from_spans.add(&spans))
    }

    fn add_chat(&mut self, holder: &Value, messages: &[Value]) {
        self.formats.insert(chat::NAME);
        self.whole.push(chat::read(holder, messages));
    }
}
