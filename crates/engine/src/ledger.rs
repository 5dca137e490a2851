//! Notes that a run takes only for a forecast or a comparison.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::key::Key;

#[derive(Default)]
pub(crate) struct Ledger {
    pub is_rehearsal: bool,
    /// The requests that the store answered.
    pub reused: RefCell<BTreeSet<Key>>,
    pub marks: RefCell<Vec<Mark>>,
}

/// One figure for one task.
pub(crate) struct Mark {
    pub measure: String,
    pub task: String,
    pub value: f64,
}

impl Ledger {
    /// A task with no `value` is unscored.
    pub fn mark(&self, measure: String, task: &str, value: Option<impl Into<f64>>) {
        let mark = |value: f64| Mark { measure, task: task.into(), value };
        self.marks.borrow_mut().extend(value.map(Into::into).map(mark));
    }
}
