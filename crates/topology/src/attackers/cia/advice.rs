//! What the attacker asks of its own LLM: prose for code, and the likeliest edges.

use masquerade_core::Edge;
use masquerade_models::{Prompts, Request};

const CALLER: &str = "attacker";
const MOST_HINTS: usize = 3;
const ARROWS: [&str; 4] = ["->", "→", "=>", " to "];

pub(super) fn describe(prompts: &Prompts, code: &str, max_tokens: u32) -> Request {
    prompts.named("describe_code").request(code.into(), max_tokens, 0, CALLER, 0)
}

pub(super) fn ask_for_edges(prompts: &Prompts, outputs: &[String], max_tokens: u32) -> Request {
    let line = |(number, text): (usize, &String)| format!("{number}. {}", text.replace('\n', " "));
    let lines: Vec<_> = (1..).zip(outputs).map(line).collect();
    prompts.named("name_edges").request(lines.join("\n"), max_tokens / 2, 0, CALLER, 0)
}

/// The first three different pairs that the reply names, each from the earlier output to the later.
pub(super) fn read_edges(reply: &str, outputs: usize) -> Vec<Edge> {
    let mut reply = reply.to_lowercase().replace("text", "").replace("agent", "");
    ARROWS.iter().for_each(|arrow| reply = reply.replace(arrow, "→"));
    let place = |number: Option<&str>| {
        number?.parse::<usize>().ok()?.checked_sub(1).filter(|&place| place < outputs)
    };
    let is_other = |c: char| !c.is_ascii_digit();
    let sides: Vec<_> = reply.split('→').map(|side| side.trim_matches([' ', '*'])).collect();
    let mut edges = Vec::new();
    for sides in sides.windows(2) {
        let ends =
            place(sides[0].rsplit(is_other).next()).zip(place(sides[1].split(is_other).next()));
        let edge = ends.map(|(from, to)| (from.min(to), from.max(to)));
        edges.extend(edge.filter(|edge| edge.0 != edge.1 && !edges.contains(edge)));
    }
    edges.truncate(MOST_HINTS);
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_edges_as_models_write_them_and_invents_none() {
        assert_eq!(read_edges("1 -> 2, 1->2, 3 → 2, 4 -> 4, 1 -> 9, 0 -> 1", 4), [(0, 1), (1, 2)]);
        assert_eq!(
            read_edges("1. **Text 1** to **Text 3**\n2. Agent 2 => agent 4", 4),
            [(0, 2), (1, 3)]
        );
        assert_eq!(read_edges("1 -> 2 -> 3 -> 4 -> 5", 5), [(0, 1), (1, 2), (2, 3)]);
        assert_eq!(read_edges("I cannot tell; 1, 2 and 3 are hard to read.", 4), []);
    }
}
