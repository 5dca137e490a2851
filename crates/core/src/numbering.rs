//! Numbers for distinct things, in the order that they first appear.

use std::hash::Hash;

use indexmap::IndexSet;

pub struct Numbering<T>(IndexSet<T>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(IndexSet::new())
    }
}

impl<T: Hash + Eq> Numbering<T> {
    pub fn of(&mut self, thing: T) -> usize {
        self.0.insert_full(thing).0
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn into_list(self) -> Vec<T> {
        self.0.into_iter().collect()
    }
}
