//! The forms that a name takes in a sentence, for those who seek names and those who remove them.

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
