//! GraphML. A node that holds a graph is a group, and an edge to it reaches all its members.

use std::collections::HashMap;

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::Value;

use super::{LABEL_KEYS, PROMPT_KEYS};
use crate::draft::Draft;
use crate::json::any_text;
use crate::limits::{check_nesting, check_part_count};
use crate::text::{Cursor, one_line};
use crate::{Error, Meaning, Result, System, bad_input};

pub(crate) fn read(text: &str) -> Result<System> {
    check_part_count(text.bytes().filter(|&byte| byte == b'<').count())?;
    check_depth(text)?;
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..Default::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::DtdDetected => bad_input!("XML that defines its own entities is refused"),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            bad_input!("the XML stops before it is complete")
        }
        _ => bad_input!("line {}: this is not valid XML ({error})", error.pos().row),
    })?;
    let place = |element: Node, error: Error| {
        error.on_line(document.text_pos_at(element.range().start).row as usize)
    };
    let all = |tag| document.descendants().filter(move |element| is(element, tag));
    if let Some(hyperedge) = all("hyperedge").next() {
        return Err(place(hyperedge, bad_input!("hyperedges cannot be imported")));
    }

    let keys = all("key").filter_map(|key| key.attribute("id").zip(key.attribute("attr.name")));
    let mut reader = Reader {
        draft: Draft::new("GraphML", Meaning::Drawn),
        keys: keys.collect(),
        members: HashMap::new(),
    };
    for node in all("node").filter(|node| !node.descendants().skip(1).any(|n| is(&n, "node"))) {
        reader.node(node).map_err(|error| place(node, error))?;
    }
    for edge in all("edge") {
        reader.edge(edge).map_err(|error| place(edge, error))?;
    }
    reader.draft.finish()
}

struct Reader<'a> {
    draft: Draft,
    keys: HashMap<&'a str, &'a str>,
    /// The agents that each node or group stands for.
    members: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Reader<'a> {
    fn node(&mut self, node: Node<'a, '_>) -> Result<()> {
        let id = node.attribute("id").ok_or_else(|| bad_input!("a node has no `id`"))?;
        let agent = self.draft.new_agent(id)?;
        let entry = |data: Node<'a, '_>| {
            let key = data.attribute("key")?;
            Some((self.keys.get(key).copied().unwrap_or(key), data.text()?))
        };
        let data: Value = node.children().filter_map(entry).collect();
        // yEd keeps the label in an element of its own.
        let drawn = node.descendants().find(|inner| is(inner, "NodeLabel")).and_then(|l| l.text());
        let label = one_line(drawn.unwrap_or(any_text(&data, LABEL_KEYS)));
        self.draft.describe(agent, &label, any_text(&data, PROMPT_KEYS));

        for holder in node.ancestors().filter(|outer| is(outer, "node")) {
            let id = holder.attribute("id").unwrap_or_default();
            self.members.entry(id).or_default().push(agent);
        }
        Ok(())
    }

    fn edge(&mut self, edge: Node) -> Result<()> {
        let end = |key: &str| {
            let id = edge.attribute(key).ok_or_else(|| bad_input!("an edge has no `{key}`"))?;
            let unknown = || bad_input!("an edge names {id:?}, which is not among the nodes");
            self.members.get(id).ok_or_else(unknown)
        };
        let (sources, targets) = (end("source")?, end("target")?);
        let default = edge.ancestors().find_map(|graph| graph.attribute("edgedefault"));
        self.draft.join(sources, targets);
        if matches!(edge.attribute("directed").or(default), Some("false" | "0" | "undirected")) {
            self.draft.join(targets, sources);
        }
        Ok(())
    }
}

fn is(element: &Node, tag: &str) -> bool {
    element.tag_name().name() == tag
}

/// The XML parser recurses, so the depth is checked before it runs. Other faults are left to it.
fn check_depth(text: &str) -> Result<()> {
    let (mut cursor, mut depth) = (Cursor::new(text), 0usize);
    while cursor.take_through("<").is_ok() {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>"), ("!", ">")];
        if let Some((_, closer)) = skipped.iter().find(|(opener, _)| cursor.eat(opener)) {
            if cursor.take_through(closer).is_err() {
                break;
            }
        } else if cursor.eat("/") {
            depth = depth.saturating_sub(1);
        } else if opens_element(&mut cursor) {
            depth += 1;
            check_nesting(depth).map_err(|error| error.on_line(cursor.line()))?;
        }
    }
    Ok(())
}

/// Passes a start tag, whose quoted values may hold `/>`.
fn opens_element(cursor: &mut Cursor) -> bool {
    loop {
        let passed = cursor.take_while(|c| !matches!(c, '>' | '"' | '\''));
        let quote = ["\"", "'"].into_iter().find(|quote| cursor.eat(quote));
        if quote.is_none_or(|quote| cursor.take_through(quote).is_err()) {
            return !passed.ends_with('/');
        }
    }
}
