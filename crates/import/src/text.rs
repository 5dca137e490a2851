//! Small text tools that several formats share.

use std::fmt::Display;

use crate::{Result, bad_input, ensure};

/// A reading position that can name its line.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    whole: &'a str,
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(whole: &'a str) -> Self {
        Self { whole, rest: whole }
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    /// The text before `closer`, which is passed too.
    pub fn take_through(&mut self, closer: &str) -> Result<&'a str> {
        let missing = || bad_input!("a closing `{closer}` is missing");
        let (taken, rest) = self.rest.split_once(closer).ok_or_else(missing)?;
        self.rest = rest;
        Ok(taken)
    }

    pub fn line(&self) -> usize {
        self.whole[..self.whole.len() - self.rest.len()].matches('\n').count() + 1
    }

    /// Unless `is_met`, an error that says what stands here in place of `what`.
    pub fn expect(&self, is_met: bool, what: &str) -> Result<()> {
        if is_met {
            return Ok(());
        }
        let found: String = self.rest.chars().take_while(|&c| c != '\n').take(30).collect();
        ensure!(!found.trim().is_empty(), "expected {what}, but the line ends");
        Err(bad_input!("expected {what}, but found `{}`", found.trim()))
    }
}

/// A label without its HTML tags and entities, on one line.
pub(crate) fn plain(label: &str) -> String {
    let mut pieces = label.split('<');
    let mut text = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/');
        match piece.split_once('>').filter(|_| is_tag) {
            Some((_, after)) => text.extend([" ", after]),
            None => text.extend(["<", piece]),
        }
    }
    one_line(&html_escape::decode_html_entities(&text))
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// "a, b and c", shortened when it would be too long to read.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let mut items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > SHOWN + 1 {
        let hidden = items.split_off(SHOWN).len();
        items.push(format!("{hidden} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Shorter texts, in bytes, turn up in a prompt by chance.
pub(crate) const SHORTEST: usize = 8;
/// And so do single words and parts of an output, under this length.
pub(crate) const SHORTEST_PART: usize = 24;

/// The same text however HTML, JSON or Python's `repr` has escaped it, and however it is wrapped.
pub(crate) fn canonical(text: &str) -> String {
    let text = &*html_escape::decode_html_entities(text);
    if !text.contains('\\') {
        return one_line(text);
    }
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
    one_line(&String::from_utf16_lossy(&units))
}
