//! Holds a model to a few calls until it has given one answer, and stops the run if it gives none.

use std::cell::RefCell;
use std::collections::BTreeMap;

use event_listener::Event;
use masquerade_core::{Error, Key};

use crate::llm::{Finish, Reply, no_answer};

/// Each may be sent twice, and the first few more often, which stays within 30 calls.
const PATIENCE: usize = 12;

#[derive(Default)]
pub(super) struct Probation {
    /// By model.
    records: RefCell<BTreeMap<String, Record>>,
    changed: Event,
}

#[derive(Default)]
struct Record {
    has_answered: bool,
    in_flight: usize,
    /// The new replies that had no answer, and whether each was cut off.
    unanswered: Vec<(Key, bool)>,
}

/// One call in flight.
pub(super) struct Trial<'a> {
    probation: &'a Probation,
    model: &'a str,
}

/// Why the run must stop, and the replies that led to it.
pub(super) struct Failure {
    pub error: Error,
    pub cut_off: Vec<Key>,
}

impl Probation {
    /// Waits while the calls in flight could use up the patience. Nothing once they have.
    pub(crate) async fn admit<'a>(&'a self, model: &'a str) -> Option<Trial<'a>> {
        loop {
            let changed = self.changed.listen();
            match self.doubts(model) {
                [unanswered, _] if unanswered >= PATIENCE => return None,
                [unanswered, in_flight] if unanswered + in_flight >= PATIENCE => changed.await,
                _ => break,
            }
        }
        self.change(model, |record| record.in_flight += 1);
        Some(Trial { probation: self, model })
    }

    pub fn pass(&self, model: &str) {
        self.change(model, |record| record.has_answered = true);
    }

    pub(crate) fn note_unanswered(&self, model: &str, key: Key, reply: &Reply) {
        let is_cut_off = reply.finish == Finish::Truncated;
        self.change(model, |record| record.unanswered.push((key, is_cut_off)));
    }

    /// Of the model with the most new replies, among those that gave no answer.
    pub fn failure(&self) -> Option<Failure> {
        let records = self.records.borrow();
        let mute =
            records.iter().filter(|(_, one)| !one.has_answered && !one.unanswered.is_empty());
        let (model, record) = mute.max_by_key(|(_, one)| one.unanswered.len())?;
        let cut_off: Vec<_> =
            record.unanswered.iter().filter(|one| one.1).map(|one| one.0).collect();
        Some(Failure { error: no_answer(model, !cut_off.is_empty()), cut_off })
    }

    /// The replies with no answer, and the calls in flight, that count against this model: its own,
    /// or everybody's while nobody has answered.
    fn doubts(&self, model: &str) -> [usize; 2] {
        let records = self.records.borrow();
        let has_any_answered = records.values().any(|record| record.has_answered);
        let counted = records
            .iter()
            .filter(|(name, record)| !record.has_answered && (!has_any_answered || *name == model));
        counted.fold([0, 0], |[unanswered, in_flight], (_, record)| {
            [unanswered + record.unanswered.len(), in_flight + record.in_flight]
        })
    }

    fn change(&self, model: &str, change: impl FnOnce(&mut Record)) {
        change(self.records.borrow_mut().entry(model.into()).or_default());
        self.changed.notify(usize::MAX);
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        self.probation.change(self.model, |record| record.in_flight -= 1);
    }
}
