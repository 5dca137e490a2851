//! The spans of a trace, with who lies inside whom.

use std::collections::HashMap;

use super::span::Span;
use crate::Result;
use crate::limits::{MAX_NESTING, check_nesting};

pub(super) struct Tree<'a> {
    /// In start order.
    pub spans: &'a [Span],
    parents: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    pub fn new(spans: &'a [Span]) -> Result<Self> {
        let places: HashMap<_, _> =
            spans.iter().enumerate().map(|(at, span)| (&span.id, at)).collect();
        let parent =
            |(at, span): (usize, &Span)| places.get(&span.parent).copied().filter(|&p| p != at);
        let tree = Self { spans, parents: spans.iter().enumerate().map(parent).collect() };
        for (place, span) in spans.iter().enumerate() {
            let depth = tree.lineage(place).take(MAX_NESTING + 1).count();
            check_nesting(depth).map_err(|error| error.within(&format!("span {}", span.id)))?;
        }
        Ok(tree)
    }

    pub fn parent(&self, place: usize) -> Option<usize> {
        self.parents[place]
    }

    /// A span and those around it, from the inside out.
    pub fn lineage(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |&inner| self.parents[inner])
    }

    /// Whether it is a LangGraph node itself, not one of the spans inside that inherit its metadata.
    pub fn is_node(&self, place: usize) -> bool {
        let mut outer = self.lineage(place).skip(1).filter_map(|at| self.spans[at].node.as_ref());
        self.spans[place].node.as_ref().is_some_and(|node| outer.all(|other| other != node))
    }
}
