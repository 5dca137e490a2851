//! Graphviz DOT. The Rust parsers at hand are under the GPL or bring a parser generator.

mod tokens;

use std::collections::BTreeSet;

use serde_json::Value;

use self::tokens::{id, keyword, sign, skip_blanks};
use super::PROMPT_KEYS;
use crate::draft::Draft;
use crate::json::any_text;
use crate::limits::check_nesting;
use crate::text::{Cursor, one_line};
use crate::{Meaning, Result, System};

pub(crate) fn is_dot(text: &str) -> bool {
    // Mermaid opens with `graph` too, but no brace follows.
    header(&mut Cursor::new(text)).is_ok()
}

pub(crate) fn read(text: &str) -> Result<System> {
    let mut parser = Parser { cursor: Cursor::new(text), draft: Draft::new("DOT", Meaning::Drawn) };
    parser.graph().map_err(|error| error.on_line(parser.cursor.line()))?;
    parser.draft.finish()
}

fn header(cursor: &mut Cursor) -> Result<()> {
    keyword(cursor, "strict");
    let is_graph = keyword(cursor, "digraph") || keyword(cursor, "graph");
    cursor.expect(is_graph, "`graph` or `digraph`")?;
    open_block(cursor)
}

/// Passes an optional name and a brace.
fn open_block(cursor: &mut Cursor) -> Result<()> {
    let opens = sign(cursor, "{") || id(cursor).is_ok() && sign(cursor, "{");
    cursor.expect(opens, "`{`")
}

/// The attributes that decide which way an edge goes.
#[derive(Clone, Copy, Default)]
struct Arrow {
    /// Whether it points forward, and whether backward.
    heads: Option<(bool, bool)>,
    is_invisible: bool,
}

impl Arrow {
    fn with(self, attributes: &Value) -> Self {
        let heads = match any_text(attributes, &["dir"]) {
            "forward" => Some((true, false)),
            "back" => Some((false, true)),
            "both" | "none" => Some((true, true)),
            _ => self.heads,
        };
        let style = attributes["style"].as_str();
        Self { heads, is_invisible: style.map_or(self.is_invisible, |s| s.contains("invis")) }
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    draft: Draft,
}

impl Parser<'_> {
    fn graph(&mut self) -> Result<()> {
        header(&mut self.cursor)?;
        self.block(Arrow::default(), 1)?;
        sign(&mut self.cursor, ";");
        skip_blanks(&mut self.cursor);
        self.cursor.expect(self.cursor.rest.is_empty(), "the end of the file")
    }

    /// Reads through the closing brace, and gives the nodes met on the way.
    fn block(&mut self, mut arrow: Arrow, depth: usize) -> Result<Vec<usize>> {
        check_nesting(depth)?;
        let mut members = BTreeSet::new();
        while !sign(&mut self.cursor, "}") {
            let mut ahead = self.cursor;
            self.cursor.expect(!self.cursor.rest.is_empty(), "`}`")?;
            if keyword(&mut self.cursor, "edge") {
                arrow = arrow.with(&self.attributes()?);
            } else if keyword(&mut self.cursor, "node") || keyword(&mut self.cursor, "graph") {
                self.attributes()?;
            } else if id(&mut ahead).is_ok() && sign(&mut ahead, "=") {
                self.cursor = ahead;
                id(&mut self.cursor)?;
            } else if !sign(&mut self.cursor, ";") {
                members.extend(self.chain(arrow, depth)?);
            }
        }
        Ok(members.into_iter().collect())
    }

    /// A node statement, or edges such as `a -> {b c} -> d`.
    fn chain(&mut self, arrow: Arrow, depth: usize) -> Result<Vec<usize>> {
        let (mut ends, mut is_undirected) = (vec![self.end(arrow, depth)?], false);
        while let Some(link) = ["->", "--"].into_iter().find(|link| sign(&mut self.cursor, link)) {
            is_undirected = link == "--";
            ends.push(self.end(arrow, depth)?);
        }
        let attributes = self.attributes()?;
        if let [nodes] = &ends[..] {
            nodes.iter().for_each(|&node| self.describe(node, &attributes));
        }
        let arrow = arrow.with(&attributes);
        let (forward, backward) = arrow.heads.unwrap_or((true, is_undirected));
        for pair in ends.windows(2).filter(|_| !arrow.is_invisible) {
            if forward {
                self.draft.join(&pair[0], &pair[1]);
            }
            if backward {
                self.draft.join(&pair[1], &pair[0]);
            }
        }
        Ok(ends.concat())
    }

    fn end(&mut self, arrow: Arrow, depth: usize) -> Result<Vec<usize>> {
        if keyword(&mut self.cursor, "subgraph") || self.cursor.rest.starts_with('{') {
            open_block(&mut self.cursor)?;
            return self.block(arrow, depth + 1);
        }
        let mut nodes = BTreeSet::new();
        loop {
            nodes.insert(self.draft.agent(&id(&mut self.cursor)?)?);
            // Ports say where on a box an edge lands.
            while sign(&mut self.cursor, ":") {
                id(&mut self.cursor)?;
            }
            if !sign(&mut self.cursor, ",") {
                return Ok(nodes.into_iter().collect());
            }
        }
    }

    fn attributes(&mut self) -> Result<Value> {
        let cursor = &mut self.cursor;
        let mut pairs = Vec::new();
        while sign(cursor, "[") {
            while !sign(cursor, "]") {
                let key = id(cursor)?;
                pairs.push((key, if sign(cursor, "=") { id(cursor)? } else { "true".into() }));
                while sign(cursor, ",") || sign(cursor, ";") {}
            }
        }
        Ok(pairs.into_iter().collect())
    }

    fn describe(&mut self, node: usize, attributes: &Value) {
        // `\N` stands for the id, which is the label anyway.
        let label = any_text(attributes, &["label"]).trim_start_matches("\\N");
        let label = ["\\n", "\\l", "\\r"].iter().fold(label.to_string(), |l, n| l.replace(n, " "));
        self.draft.describe(node, &one_line(&label), any_text(attributes, PROMPT_KEYS));
    }
}
