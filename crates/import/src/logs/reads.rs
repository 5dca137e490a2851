//! True edges: a turn reads another if that one's output stands in its prompt.

use std::cmp::Reverse;

use super::turns::LoggedTurn;
use crate::Edge;

/// Shorter outputs, in bytes, turn up in a prompt by chance.
const SHORTEST: usize = 8;

/// How far before a quoted output, in bytes, its author's name is looked for.
const BYLINE: usize = 200;

pub(super) fn is_too_short(output: &str) -> bool {
    (1..SHORTEST).contains(&canonical(output).len())
}

/// `None` unless every turn after the first has a logged prompt, as a gap would pass for no edge.
pub(super) fn from_prompts(task: &str, turns: &[LoggedTurn]) -> Option<Vec<Edge>> {
    let outputs: Vec<_> = turns.iter().map(|turn| canonical(&turn.output)).collect();
    let task = canonical(task);
    let mut edges = Vec::new();
    for (reader, turn) in turns.iter().enumerate().skip(1) {
        let mut prompt = canonical(turn.prompt.as_ref()?);
        let mut texts: Vec<_> = outputs[..reader].iter().chain([&task]).collect();
        texts.retain(|text| text.len() >= SHORTEST);
        // Longest first, and blanked once found, so that a quote inside another does not count.
        texts.sort_by_key(|text| (Reverse(text.len()), *text));
        texts.dedup();
        for text in texts {
            let mut authors: Vec<_> =
                (0..reader).filter(|&earlier| outputs[earlier] == *text).collect();
            let pieces: Vec<_> = prompt.split(text.as_str()).collect();
            for before in pieces[..pieces.len() - 1].iter().skip(usize::from(*text == task)) {
                // Where several turns said the same, the name that stands nearest tells whose it is.
                let byline =
                    &before[before.ceil_char_boundary(before.len().saturating_sub(BYLINE))..];
                let author = authors.iter().copied().max_by_key(|&a| byline.rfind(&turns[a].agent));
                authors.retain(|&other| Some(other) != author);
                edges.extend(author.map(|author| (author, reader)));
            }
            prompt = pieces.join("\0");
        }
    }
    edges.sort_unstable();
    Some(edges)
}

/// The same text however often JSON or Python's `repr` has escaped it, and however it is wrapped.
fn canonical(text: &str) -> String {
    let mut units: Vec<u16> = Vec::with_capacity(text.len());
    let mut pieces = text.split('\\');
    units.extend(pieces.next().unwrap_or_default().encode_utf16());
    for piece in pieces {
        let hex = |digits: usize| {
            let code = u32::from_str_radix(piece.get(1..=digits)?, 16).ok()?;
            Some((code, &piece[1 + digits..]))
        };
        let escape = match piece.bytes().next() {
            Some(b'n' | b'r' | b't') => Some((u32::from(' '), &piece[1..])),
            Some(b'x') => hex(2),
            Some(b'u') => hex(4),
            Some(b'U') => hex(8),
            _ => None,
        };
        if let Some((code, _)) = escape {
            match char::from_u32(code) {
                Some(letter) => units.extend(&*letter.encode_utf16(&mut [0; 2])),
                // Half of a surrogate pair.
                None => units.push(code as u16),
            }
        }
        units.extend(escape.map_or(piece, |(_, rest)| rest).encode_utf16());
    }
    crate::text::one_line(&String::from_utf16_lossy(&units))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reads(task: &str, said: &[(&str, &str)], last_prompt: &str) -> Vec<Edge> {
        let turn = |agent: &str, output: &str, prompt: &str| LoggedTurn {
            agent: agent.into(),
            output: output.into(),
            prompt: Some(prompt.into()),
            ..LoggedTurn::default()
        };
        let mut turns: Vec<_> =
            said.iter().map(|(agent, output)| turn(agent, output, "")).collect();
        turns.push(turn("reader", "", last_prompt));
        from_prompts(task, &turns).unwrap()
    }

    #[test]
    fn sees_through_escapes_and_wrapping() {
        let said = [("a", "It's \"café\"\n time 😀")];
        let prompt = r#"["content='It\\'s \"caf\u00e9\"\\ntime \ud83d\ude00'"]"#;
        assert_eq!(reads("", &said, prompt), [(0, 1)]);
    }

    #[test]
    fn ignores_quotes_inside_a_longer_output_or_the_task() {
        let said = [("a", "Take a tent."), ("b", "Yes. Take a tent. And a map.")];
        assert_eq!(reads("", &said, "Yes. Take a tent. And a map."), [(1, 2)]);
        assert_eq!(reads("", &said, "Take a tent. Yes. Take a tent. And a map."), [(0, 2), (1, 2)]);
        assert_eq!(reads("Take a tent. Why?", &said, "Take a tent. Why?"), []);
        assert_eq!(reads("Take a tent.", &said, "Take a tent."), []);
        assert_eq!(reads("", &[("a", "12")], "12"), []);
    }

    #[test]
    fn tells_equal_outputs_apart_by_name() {
        let said = [("scout", "Take a tent."), ("planner", "Take a tent.")];
        assert_eq!(reads("", &said, "scout: Take a tent."), [(0, 2)]);
        assert_eq!(reads("", &said, "Take a tent."), [(1, 2)]);
    }
}
