//! Notes that a run takes only for a forecast or a comparison.

use std::cell::RefCell;
use std::collections::BTreeSet;

use masquerade_core::Key;

/// A private-use character. A forecast's stand-in reply has it, and then the most tokens of the real one.
pub(crate) const STAND_IN: char = '\u{e000}';

#[derive(Default)]
pub struct Ledger {
    pub is_rehearsal: bool,
    /// The requests that the store answered.
    pub reused: RefCell<BTreeSet<Key>>,
    pub marks: RefCell<Vec<Mark>>,
}

/// One figure for one task.
pub struct Mark {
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
