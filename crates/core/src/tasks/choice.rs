//! Tells an option's letter from the words "a" and "I".

/// Emphasis and maths marks that may stand around a cue or an answer.
pub(super) const MARKUP: [char; 9] = ['*', '_', '$', '`', '"', '\'', '\\', '{', '['];

use super::languages::{AFTER_OPTIONS, CHOICE_SUFFIXES};
use crate::text::words;

/// Words after which a lone letter is an option.
const POINTERS: [&str; 8] = ["pick", "choose", "select", "option", "choice", "is", "with", "be"];
/// Words that follow the option A but not the article.
const LINKS: [&str; 11] =
    ["because", "since", "is", "as", "which", "seems", "given", "for", "in", "based", "due"];
/// What follows "B is", when B is the answer and when it is not.
const PRAISE: [&str; 3] = ["correct", "right", "best"];
const BLAME: [&str; 4] = ["wrong", "incorrect", "not", "too"];

struct Mention {
    letter: String,
    is_first_word: bool,
    is_bracketed: bool,
    is_pointed_at: bool,
    /// It ends the text after a colon, as it would after "answer" in any language.
    is_labelled: bool,
}

/// The letter in the sentence after "the answer is".
pub(super) fn stated(statement: &str, is_doubtful: bool) -> Option<String> {
    let mentions =
        mentions(statement).into_iter().filter(|mention| mention.is_first_word || !is_doubtful);
    let clearest = mentions.min_by_key(|mention| (!mention.is_first_word, !mention.is_bracketed));
    clearest.map(|mention| mention.letter)
}

/// The letter that a reply settles on without the word "answer".
pub(super) fn implied(reply: &str) -> Option<String> {
    let mentions = mentions(reply);
    let pointed = mentions.iter().rfind(|mention| mention.is_pointed_at);
    let marked: Vec<_> = mentions.iter().filter(|m| m.is_bracketed || m.is_first_word).collect();
    let only = marked.first().filter(|first| marked.iter().all(|m| m.letter == first.letter));
    let labelled = mentions.last().filter(|mention| mention.is_labelled);
    pointed.or(only.copied()).or(labelled).map(|mention| mention.letter.clone())
}

/// Korean joins its endings to a letter.
fn with_endings_apart(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '가'..='힣') && spaced.ends_with(|c: char| c.is_ascii_alphabetic())
        {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
}

fn mentions(text: &str) -> Vec<Mention> {
    let text = &with_endings_apart(text);
    let spans: Vec<_> =
        words(text).into_iter().filter(|span| &text[span.clone()] != "text").collect();
    let word = |index: usize| spans.get(index).map(|span| text[span.clone()].to_lowercase());
    let is_letter =
        |word: Option<String>| word.is_some_and(|w| matches!(w.as_bytes(), [b'a'..=b'j']));
    let is_hedged = |first: usize| {
        is_letter(word(first))
            && word(first.wrapping_add(1)).as_deref() == Some("or")
            && is_letter(word(first.wrapping_add(2)))
    };

    let mention = |index: usize| {
        let span = spans[index].clone();
        let (letter, after) = (&text[span.clone()], &text[span.end..]);
        let previous = word(index.wrapping_sub(1)).unwrap_or_default();
        let is_bracketed = after.starts_with([')', ']', '}', '*', '$']);
        let is_joined = text[..span.start].ends_with(['’', '-', '/'])
            || after.starts_with(['\'', '’', '.', '-', '/'])
                && after.chars().nth(1).is_some_and(char::is_alphabetic);
        let next = after.trim_start_matches(MARKUP).trim_start_matches(' ');
        // Chinese, Japanese and Korean have no word "a".
        let runs_on = next.starts_with(|c: char| c.is_alphanumeric() && c < '\u{3000}');
        let is_said_to_be = |verdicts: &[&str]| {
            word(index + 1).as_deref() == Some("is")
                && word(index + 2).is_some_and(|w| verdicts.contains(&w.as_str()))
        };
        let is_rejected = previous == "not"
            || previous == "option" && word(index.wrapping_sub(2)).as_deref() == Some("not")
            || is_said_to_be(&BLAME);
        let is_option = match letter {
            _ if is_joined || is_rejected => false,
            _ if is_hedged(index) || is_hedged(index.wrapping_sub(2)) => false,
            _ if is_bracketed || !runs_on => true,
            "A" => word(index + 1)
                .is_some_and(|next| [LINKS, AFTER_OPTIONS].as_flattened().contains(&&*next)),
            "I" | "a" | "i" => false,
            _ => true,
        };
        is_option.then(|| Mention {
            letter: letter.to_uppercase(),
            is_first_word: index == 0,
            is_bracketed,
            is_pointed_at: POINTERS.contains(&previous.as_str())
                || is_said_to_be(&PRAISE)
                || CHOICE_SUFFIXES.iter().any(|suffix| next.starts_with(suffix)),
            is_labelled: index + 1 == spans.len()
                && !["I", "a", "i"].contains(&letter)
                && text[..span.start].trim_end_matches([' ', '*']).ends_with(':'),
        })
    };
    let is_lone_letter = |&index: &usize| spans[index].len() == 1 && is_letter(word(index));
    (0..spans.len()).filter(is_lone_letter).filter_map(mention).collect()
}
