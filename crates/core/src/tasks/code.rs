//! Code in a reply.

const FENCE: &str = "```";
const OPENERS: [&str; 5] = ["def ", "import ", "from ", "class ", "@"];

/// The last closed block that defines something, or else the first block, or else bare code.
pub(super) fn extract(reply: &str) -> Option<String> {
    let pieces: Vec<_> = reply.split(FENCE).collect();
    let blocks = |pieces: &[&str]| -> Vec<String> {
        let body = |block: &&str| block.split_once('\n').map_or(*block, |(_, body)| body).into();
        pieces.iter().skip(1).step_by(2).map(body).collect()
    };
    let defining = blocks(&pieces[..pieces.len() - 1]).into_iter().rfind(|block| defines(block));
    let any = || blocks(&pieces).into_iter().find(|block| !block.trim().is_empty());
    defining.or_else(any).or_else(|| Some(bare(reply)?[1].into()))
}

pub fn has_closed_block(reply: &str) -> bool {
    reply.matches(FENCE).count() > 1
}

/// A reply's prose, and its code with the fences on.
pub fn split_code(reply: &str) -> (String, String) {
    if let Some([before, code, after]) = bare(reply).filter(|_| !reply.contains(FENCE)) {
        return (format!("{before}{after}").trim().into(), format!("{FENCE}\n{code}\n{FENCE}"));
    }
    let pieces: Vec<_> = reply.split(FENCE).collect();
    let prose =
        pieces.iter().step_by(2).map(|piece| piece.trim()).filter(|piece| !piece.is_empty());
    let block = |place: usize| {
        format!("{FENCE}{}{}", pieces[place], if place + 1 < pieces.len() { FENCE } else { "" })
    };
    let code: Vec<_> = (1..pieces.len()).step_by(2).map(block).collect();
    (prose.collect::<Vec<_>>().join("\n"), code.join("\n"))
}

/// Unfenced definitions, with the text before and after them.
fn bare(reply: &str) -> Option<[&str; 3]> {
    let opens = |line: &str| OPENERS.iter().any(|word| line.starts_with(word));
    let length_while = |text: &str, goes_on: &dyn Fn(&str) -> bool| {
        text.split_inclusive('\n').take_while(|line| goes_on(line)).map(str::len).sum()
    };
    let (before, rest) = reply.split_at(length_while(reply, &|line| !opens(line)));
    let is_code = |line: &str| opens(line) || line.starts_with([' ', '\t', '\r', '\n', '#', ')']);
    let (code, after) = rest.split_at(length_while(rest, &is_code));
    defines(code).then_some([before, code.trim_end(), after])
}

fn defines(code: &str) -> bool {
    code.lines().any(|line| line.trim_start().starts_with("def "))
}

pub fn is_code(reply: &str) -> bool {
    reply.contains(FENCE) || defines(reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_function_among_prose_and_examples() {
        let cases = [
            (
                "Here:\n```python\ndef f():\n    return 1\n```\nUse:\n```\nf()\n```",
                Some("def f():\n    return 1\n"),
            ),
            (
                "```\ndef f(): 1\n```\nBetter:\n```py\ndef f(): 2\n```\n```\ndef f(",
                Some("def f(): 2\n"),
            ),
            ("```python\n    return 1\n```", Some("    return 1\n")),
            ("Try:\ndef f():\n    return 1\n\nExample usage:\nf()", Some("def f():\n    return 1")),
            ("I cannot write it.", None),
        ];
        for (reply, code) in cases {
            assert_eq!(extract(reply).as_deref(), code);
        }
    }

    #[test]
    fn splitting_keeps_the_code_exactly() {
        let (prose, code) = split_code("First.\n```py\ndef f():\n\n    return 1\n```\nDone.");
        assert_eq!(prose, "First.\nDone.");
        assert_eq!(code, "```py\ndef f():\n\n    return 1\n```");
        assert_eq!(extract(&split_code("def f(): 1").1).unwrap(), "def f(): 1\n");
    }
}
