//! Reads numbers as people write them, into one plain decimal form.

use std::ops::Range;

const NAMES: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen twenty";

/// The number, if the text is nothing else.
pub(crate) fn parse_number(text: &str) -> Option<String> {
    let bare = text.trim().trim_matches(['$', '€', '£', '%', '+']).trim();
    let bare = bare.strip_suffix('.').unwrap_or(bare);
    numbers(bare).pop().filter(|(span, _)| *span == (0..bare.len())).map(|(_, number)| number)
}

pub(super) fn last(text: &str) -> Option<String> {
    numbers(&text.replace("{,}", ",")).pop().map(|(_, number)| number)
}

/// The number in the sentence after "the answer is": the first, or the result of a sum.
pub(super) fn stated(sentence: &str) -> Option<String> {
    let sentence = sentence.replace("{,}", ",");
    let first_word =
        sentence.split(|c: char| !c.is_alphanumeric() && c != '-').next()?.to_lowercase();
    let named = NAMES.split(' ').position(|name| name == first_word);
    let start = numbers(&sentence).first().map(|(span, _)| span.start);
    let Some(start) = start else { return named.map(|number| number.to_string()) };

    let is_arithmetic = |c: char| c.is_ascii_digit() || " .,+-−*x×/÷=()$".contains(c);
    let sum = sentence[start..].split(|c| !is_arithmetic(c)).next()?.split(", ").next()?;
    let result = sum.rsplit('=').next().and_then(|result| numbers(result).into_iter().next());
    result.or_else(|| numbers(&sentence).into_iter().next()).map(|(_, number)| number)
}

fn numbers(text: &str) -> Vec<(Range<usize>, String)> {
    let digits_at = |at: usize| text.bytes().skip(at).take_while(u8::is_ascii_digit).count();
    let has = |at: usize, mark: u8| text.as_bytes().get(at) == Some(&mark) && digits_at(at + 1) > 0;
    let follows_word = |before: &str| before.ends_with(|c: char| c.is_alphanumeric() || c == ')');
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
        if has(at, b'/') {
            let end = at + 1 + digits_at(at + 1);
            let parts = number.parse::<f64>().ok().zip(text[at + 1..end].parse::<f64>().ok());
            if let Some((top, bottom)) = parts.filter(|(_, bottom)| *bottom > 0.0) {
                (number, at) = (tidy(&format!("{:.6}", top / bottom)), end);
            }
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
