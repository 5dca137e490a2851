//! The cache of replies and sentence vectors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use masquerade_core::json::to_json;
use masquerade_core::{Error, Key, Result};
use masquerade_embed::Vector;

use crate::llm::{Finish, Reply};

/// Replies by request hash and vectors by sentence hash. It holds no prompt and no task text.
#[derive(Clone, Default)]
pub struct Store {
    pub replies: RefCell<BTreeMap<Key, Rc<Reply>>>,
    pub vectors: RefCell<BTreeMap<Key, Rc<Vector>>>,
}

pub fn reply_line(key: Key, reply: &Reply) -> String {
    format!("{{\"reply\":{}}}\n", to_json(&(key, reply)))
}

pub fn vector_line(key: Key, vector: &Vector) -> String {
    format!("{{\"vector\":{}}}\n", to_json(&(key, vector)))
}

impl Store {
    /// As lines of a run file.
    pub fn lines(&self) -> String {
        let (replies, vectors) = (self.replies.borrow(), self.vectors.borrow());
        let replies = replies.iter().map(|(key, reply)| reply_line(*key, reply));
        replies.chain(vectors.iter().map(|(key, vector)| vector_line(*key, vector))).collect()
    }

    /// Takes in everything of `other`, which wins where both have an entry.
    pub fn absorb(&self, other: Store) {
        self.replies.borrow_mut().append(&mut other.replies.into_inner());
        self.vectors.borrow_mut().append(&mut other.vectors.into_inner());
    }

    /// Takes in what it lacks, and replies in place of its failures.
    pub fn fill_from(&self, other: Store) {
        let mut replies = self.replies.borrow_mut();
        for (key, reply) in other.replies.into_inner() {
            if !replies.get(&key).is_some_and(|held| held.is_final()) {
                replies.insert(key, reply);
            }
        }
        for (key, vector) in other.vectors.into_inner() {
            self.vectors.borrow_mut().entry(key).or_insert(vector);
        }
    }

    /// A recording must hold no failed call, and no blank reply.
    pub fn refuse_failures(&self) -> Result<()> {
        let cause = |reply: &Rc<Reply>| match reply.finish {
            Finish::Failed => Some(reply.text.clone()),
            _ => reply.blank_as_failure().map(|failure| failure.text),
        };
        let Some(cause) = self.replies.borrow().values().find_map(cause) else { return Ok(()) };
        let advice = "run again to ask for what is missing";
        Err(Error::Provider(format!("a call failed ({cause}); {advice}")))
    }

    pub fn blank_replies(&self) -> usize {
        self.replies.borrow().values().filter(|reply| reply.blank_as_failure().is_some()).count()
    }

    pub fn remove_all(&self, other: &Store) {
        self.replies.borrow_mut().retain(|key, _| !other.replies.borrow().contains_key(key));
        self.vectors.borrow_mut().retain(|key, _| !other.vectors.borrow().contains_key(key));
    }
}
