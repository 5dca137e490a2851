//! Recovers LangGraph's node names from the ids that `draw_mermaid()` makes of them.

use itertools::Itertools;

use super::chart::{Chart, Node};

/// The escaped `:` between a subgraph and its node.
const COLON: &str = "\\3a";

/// The name that LangGraph's JSON gives the node, such as `team:drafter`.
pub(super) fn name(node: &Node, chart: &Chart) -> String {
    let title = |&group: &usize| chart.groups[group].id;
    if !node.id.contains('\\') {
        if node.label.is_empty() || node.label == node.id {
            return node.id.into();
        }
        // Older versions wrote `_` for every odd character, so only the label tells.
        return node.groups.iter().map(title).chain([node.label.as_str()]).join(":");
    }
    let known = || chart.groups.iter().map(|group| group.id).chain([node.label.as_str()]);
    let restore = |id: &str| known().find(|name| escape(name) == id).map(String::from);
    restore(node.id).unwrap_or_else(|| {
        node.id.split(COLON).map(|id| restore(id).unwrap_or_else(|| unescape(id))).join(":")
    })
}

fn escape(name: &str) -> String {
    let escape = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' => c.to_string(),
        _ => format!("\\{:x}", u32::from(c)),
    };
    name.chars().map(escape).collect()
}

/// With no label to go by, the length of each escape is a guess from the likelier script.
fn unescape(id: &str) -> String {
    let mut pieces = id.split('\\');
    let mut name = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let likely = [
            (5, 0x1f300..=0x1faff),
            (4, 0x3040..=0xd7a3),
            (3, 0x100..=0x17f),
            (3, 0x370..=0x6ff),
            (2, 0x20..=0xff),
        ];
        let decoded = likely.into_iter().find_map(|(digits, range)| {
            let code = u32::from_str_radix(piece.get(..digits)?, 16).ok()?;
            Some((char::from_u32(code).filter(|_| range.contains(&code))?, &piece[digits..]))
        });
        let (letter, rest) = decoded.unwrap_or(('\\', piece));
        name.push(letter);
        name.push_str(rest);
    }
    name
}
