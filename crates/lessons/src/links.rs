//! Finds links in text, whatever a mail or a spreadsheet has done to them.

use masquerade_experiment::lab_of_link;
use percent_encoding::percent_decode_str;

/// A hand-in's link takes about twenty lines of a mail.
const MOST_WRAPS: usize = 100;

/// The fragments that start in the first of these lines. The others may hold the rest of one.
pub(crate) fn fragments(lines: &[&str]) -> Vec<String> {
    let line = unescaped(lines[0]);
    let whole = |start: &str| {
        let is_wrapped = without_break(&line).ends_with(start) && lab_of_link(start).is_none();
        is_wrapped.then(|| rejoined(start, &lines[1..])).flatten().unwrap_or(start.into())
    };
    line.split(|c| !is_in_fragment(c)).filter(|word| is_fragment(word)).map(whole).collect()
}

/// A mail's link checker puts the link in its own address, sometimes after a redirect did too.
pub(crate) fn unescaped(line: &str) -> String {
    (0..2).fold(line.into(), |line, _| percent_decode_str(&line).decode_utf8_lossy().into())
}

fn rejoined(start: &str, lines: &[&str]) -> Option<String> {
    let mut link = start.to_string();
    for line in lines.iter().take(MOST_WRAPS) {
        let line = without_break(line).trim_start_matches(['>', ' ']);
        let piece = line.split(|c| !is_in_fragment(c)).next().filter(|piece| !piece.is_empty())?;
        link += piece;
        if lab_of_link(&link).is_some() {
            return Some(link);
        }
        if piece != line {
            break;
        }
    }
    None
}

/// Quoted-printable marks a break with `=`.
fn without_break(line: &str) -> &str {
    line.trim_end_matches([' ', '='])
}

fn is_in_fragment(character: char) -> bool {
    character.is_ascii_alphanumeric() || "._-".contains(character)
}

fn is_fragment(word: &str) -> bool {
    let parts = word.strip_prefix('v').and_then(|rest| rest.split_once('.'));
    // A zlib stream starts with "e" in base64.
    parts.is_some_and(|(version, payload)| {
        version.parse::<u32>().is_ok() && payload.starts_with('e')
    })
}
