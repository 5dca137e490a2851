//! Reads numbers as people write them, into one plain decimal form.

use std::ops::Range;

use super::notation::{respell, without_exponents};

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: [(&str, f64); 4] =
    [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];
/// After these a number is a circumstance, as in "after 3 days", and not the result.
const ASIDES: [&str; 8] = ["not", "after", "in", "for", "over", "on", "from", "per"];

/// The number that a task file's answer is, in any notation.
pub fn parse_cell(text: &str) -> Option<String> {
    let is_typeset = text.contains(['\\', '½', '¼', '¾']) || text.starts_with(['-', '−']);
    let bare = text.trim_matches('$');
    let boxed = bare.strip_prefix("\\boxed{").and_then(|inside| inside.strip_suffix('}'));
    parse_number(&without_exponents(text))
        .or_else(|| parse_number(&respell(boxed.unwrap_or(bare))).filter(|_| is_typeset))
}

/// The number, if the text is nothing else. It decides a stored task's kind, and so its prompts.
pub fn parse_number(text: &str) -> Option<String> {
    let bare = text.trim().trim_matches(['$', '€', '£', '%', '+']).trim();
    let bare = bare.strip_suffix('.').unwrap_or(bare);
    numbers(bare).pop().filter(|(span, _)| *span == (0..bare.len())).map(|(_, number)| number)
}

pub(super) fn last(text: &str) -> Option<String> {
    numbers(&respell(text)).pop().map(|(_, number)| number)
}

/// The number in the sentence after "the answer is": the first that is no aside, or the result of
/// the sum that it starts.
pub(super) fn stated(sentence: &str) -> Option<String> {
    let sentence = respell(sentence);
    let found = numbers(&sentence);
    let is_aside = |span: &Range<usize>| {
        let before = sentence[..span.start].split_whitespace().next_back();
        before.is_some_and(|word| ASIDES.contains(&word.to_lowercase().as_str()))
    };
    let stated = found.iter().find(|(span, _)| !is_aside(span)).or(found.first());
    let Some((span, first)) = stated else { return spelled_out(&sentence) };

    let rest = &sentence[span.end..];
    let is_explained = rest.trim_start().starts_with('(');
    let clause = [", ", "; ", " because ", " since ", " as "]
        .iter()
        .fold(rest, |clause, end| clause.split(end).next().unwrap_or(clause));
    let sum = clause.rsplit_once('=').filter(|_| !is_explained);
    let result = sum.and_then(|(_, result)| numbers(result).into_iter().next());
    Some(result.map_or_else(|| first.clone(), |(_, number)| number))
}

/// A number in words at the start of the text.
fn spelled_out(text: &str) -> Option<String> {
    let place = |names: &str, word: &str| {
        names.split(' ').position(|name| name == word).map(|at| at as f64)
    };
    let (mut total, mut group) = (0.0, None::<f64>);
    let lower = text.to_lowercase();
    for word in lower.split(|c: char| !c.is_alphabetic()).filter(|word| *word != "and") {
        let small = place(UNITS, word).or(place(TENS, word).map(|at| 20.0 + 10.0 * at));
        match (small, SCALES.iter().find(|(name, _)| *name == word), group) {
            (Some(small), ..) => group = Some(group.unwrap_or(0.0) + small),
            (_, Some(("hundred", scale)), Some(count)) => group = Some(count * scale),
            (_, Some((_, scale)), Some(count)) => {
                (total, group) = (total + count * scale, Some(0.0))
            }
            _ => break,
        }
    }
    group.map(|group| (total + group).to_string())
}

fn numbers(text: &str) -> Vec<(Range<usize>, String)> {
    let digits_at = |at: usize| {
        text.as_bytes().iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count()
    };
    let has = |at: usize, mark: u8| text.as_bytes().get(at) == Some(&mark) && digits_at(at + 1) > 0;
    let follows_word = |before: &str| before.ends_with(|c: char| c.is_alphanumeric() || c == ')');
    let fraction = |start: usize| {
        let slash =
            Some(start + digits_at(start)).filter(|&slash| slash > start && has(slash, b'/'))?;
        let end = slash + 1 + digits_at(slash + 1);
        let value =
            text[start..slash].parse::<f64>().ok()? / text[slash + 1..end].parse::<f64>().ok()?;
        value.is_finite().then_some((value, end))
    };
    let mut found = Vec::new();
    let mut at = 0;
    while at < text.len() {
        if digits_at(at) == 0 && (!has(at, b'.') || follows_word(&text[..at])) {
            at += 1;
            continue;
        }
        let start = at;
        at += digits_at(at);
        while has(at, b',') && digits_at(at + 1) == 3 {
            at += 4;
        }
        if has(at, b'.') {
            at += 1 + digits_at(at + 1);
        }
        let mut number = tidy(&text[start..at]);
        let value: f64 = number.parse().unwrap_or_default();
        let mixed = fraction(at + 1).filter(|(part, _)| has(at, b' ') && *part < 1.0);
        let scaled = SCALES.iter().find_map(|(name, scale)| {
            let rest = text[at..].strip_prefix(' ')?.strip_prefix(name)?;
            Some((value * scale, text.len() - rest.len()))
        });
        if let Some((value, end)) =
            fraction(start).or(mixed.map(|(part, end)| (value + part, end))).or(scaled)
        {
            (number, at) = (tidy(&format!("{value:.6}")), end);
        }
        let sign = text[..start].trim_end_matches(['$', '€', '£']).strip_suffix(['-', '−']);
        match sign.filter(|before| !follows_word(before)) {
            Some(before) if number != "0" => found.push((before.len()..at, format!("-{number}"))),
            _ => found.push((start..at, number)),
        }
    }
    found
}

fn tidy(written: &str) -> String {
    let plain = written.replace(',', "");
    let (whole, decimals) = plain.split_once('.').unwrap_or((&plain, ""));
    let whole =
        Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    match decimals.trim_end_matches('0') {
        "" => whole.into(),
        decimals => format!("{whole}.{decimals}"),
    }
}
