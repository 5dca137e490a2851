//! The forms that a name takes in a sentence, for those who seek names and those who remove them.

use masquerade_core::words;

/// Scripts other than Latin add endings of up to about this many letters.
const LONGEST_ENDING: usize = 3;
const SHORTEST_STEM: usize = 4;

/// A lower-case name without the last vowel that Russian or Greek would change.
pub(crate) fn stem(name: &str) -> &str {
    let stem = name.strip_suffix(['а', 'я', 'о', 'е', 'ь', 'й', 'α', 'η', 'ς']);
    stem.filter(|stem| stem.chars().count() >= SHORTEST_STEM).unwrap_or(name)
}

/// Whether the stem with this ending is still the name.
pub(crate) fn is_ending(stem: &str, ending: &str) -> bool {
    ending.is_empty()
        || stem.ends_with(char::is_alphabetic)
            && match stem.is_ascii() {
                true => stem.len() >= SHORTEST_STEM && ["s", "es", "n", "en"].contains(&ending),
                false => ending.chars().count() <= LONGEST_ENDING,
            }
}

/// Words, cut again as in `riskAnalyst2`, `QALead` and `risk_analyst_2`.
pub(crate) fn parts(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in words(text).into_iter().map(|at| &text[at]) {
        let (letters, mut start) = (Vec::from_iter(word.char_indices()), 0);
        for (index, pair) in letters.windows(2).enumerate() {
            let ((_, before), (at, letter)) = (pair[0], pair[1]);
            let lower_follows = letters.get(index + 2).is_some_and(|next| next.1.is_lowercase());
            if before.is_numeric() != letter.is_numeric()
                || letter.is_uppercase() && (before.is_lowercase() || lower_follows)
            {
                parts.push(&word[start..at]);
                start = at;
            }
        }
        parts.push(&word[start..]);
    }
    parts
}
