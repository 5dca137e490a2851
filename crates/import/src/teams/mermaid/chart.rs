//! A flowchart's statements.

use std::collections::{BTreeSet, HashSet};

use super::tokens::{self, Heads, skip_gaps, skip_spaces};
use crate::limits::{MAX_BOXES, check_box_count, check_nesting};
use crate::text::Cursor;
use crate::{Edge, Result, bad_input};

#[derive(Default)]
pub(super) struct Chart<'a> {
    pub nodes: Vec<Node<'a>>,
    pub edges: BTreeSet<Edge>,
    /// Subgraphs, outer before inner.
    pub groups: Vec<Group<'a>>,
    /// Ids that were given two labels.
    pub relabelled: Vec<(&'a str, [String; 2])>,
    open_groups: Vec<usize>,
    edge_ids: HashSet<&'a str>,
}

pub(super) struct Node<'a> {
    pub id: &'a str,
    pub label: String,
    /// The subgraphs in which it was given its label.
    pub groups: Vec<usize>,
}

pub(super) struct Group<'a> {
    pub id: &'a str,
    pub members: BTreeSet<usize>,
}

impl<'a> Chart<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (mut chart, mut cursor) = (Self::default(), Cursor::new(text));
        tokens::header(&mut cursor);
        skip_gaps(&mut cursor);
        while !cursor.rest.is_empty() {
            chart.statement(&mut cursor).map_err(|error| error.on_line(cursor.line()))?;
            skip_gaps(&mut cursor);
        }
        match chart.open_groups.last() {
            Some(&open) => Err(bad_input!("the subgraph {} has no `end`", chart.groups[open].id)),
            None => Ok(chart),
        }
    }

    fn statement(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let mut ahead = *cursor;
        let word = ahead.take_while(|c| c.is_alphanumeric() || c == '_');
        let is_spaced = skip_spaces(&mut ahead);
        // An agent may share a keyword's name, in which case a shape or a link follows.
        let has_argument = is_spaced
            && !tokens::at_statement_end(&ahead)
            && !ahead.rest.starts_with(['-', '=', '~', '<', '&', '(', '[', '{']);
        match word {
            "end" if tokens::at_statement_end(&ahead) && !self.open_groups.is_empty() => {
                self.open_groups.pop();
            }
            "subgraph" if has_argument || tokens::at_statement_end(&ahead) => {
                let title = tokens::rest_of_statement(&mut ahead);
                self.open_group(title.split('[').next().unwrap_or(title).trim().trim_matches('"'))?;
            }
            "style" | "classDef" | "class" | "linkStyle" | "click" | "direction" | "title"
                if has_argument =>
            {
                tokens::rest_of_statement(&mut ahead);
            }
            "accDescr" if ahead.eat("{") => {
                ahead.take_through("}")?;
            }
            "accTitle" | "accDescr" if ahead.eat(":") => {
                ahead.take_while(|c| c != '\n');
            }
            _ => return self.chain(cursor),
        }
        *cursor = ahead;
        Ok(())
    }

    fn open_group(&mut self, id: &'a str) -> Result<()> {
        if self.groups.len() == MAX_BOXES {
            return Err(bad_input!("there are more subgraphs than the limit of {MAX_BOXES}"));
        }
        self.open_groups.push(self.groups.len());
        self.groups.push(Group { id, members: BTreeSet::new() });
        check_nesting(self.open_groups.len())
    }

    /// Nodes with any links between them, such as `a --> b & c --> d`.
    fn chain(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let mut sources = self.ends(cursor)?;
        while tokens::chain_goes_on(cursor) {
            self.edge_ids.extend(tokens::edge_id(cursor));
            let Heads { forward, backward } = tokens::link(cursor)?;
            cursor.take_while(char::is_whitespace);
            let targets = self.ends(cursor)?;
            for &from in &sources {
                self.edges.extend(targets.iter().filter(|_| forward).map(|&to| (from, to)));
                self.edges.extend(targets.iter().filter(|_| backward).map(|&to| (to, from)));
            }
            sources = targets;
        }
        Ok(())
    }

    fn ends(&mut self, cursor: &mut Cursor<'a>) -> Result<BTreeSet<usize>> {
        let mut ends = BTreeSet::new();
        loop {
            let (id, label) = tokens::node(cursor)?;
            if !self.edge_ids.contains(id) {
                ends.insert(self.mention(id, label)?);
            }
            if !cursor.eat("&") {
                return Ok(ends);
            }
            skip_spaces(cursor);
        }
    }

    fn mention(&mut self, id: &'a str, label: Option<String>) -> Result<usize> {
        let index = self.nodes.iter().position(|node| node.id == id).unwrap_or(self.nodes.len());
        check_box_count(index + 1)?;
        if index == self.nodes.len() {
            self.nodes.push(Node { id, label: String::new(), groups: Vec::new() });
        }
        if let Some(label) = label {
            let earlier = &self.nodes[index].label;
            if !earlier.is_empty() && *earlier != label && self.relabelled.len() < MAX_BOXES {
                self.relabelled.push((id, [earlier.clone(), label.clone()]));
            }
            self.nodes[index] = Node { id, label, groups: self.open_groups.clone() };
        }
        for &group in &self.open_groups {
            self.groups[group].members.insert(index);
        }
        Ok(index)
    }
}
