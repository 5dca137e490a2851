//! Finds a reply's final answer. Agents quote each other, so the last statement counts.

use super::{Kind, choice, number};
use crate::text::{sentences, without_reasoning, words};

/// Emphasis and maths marks that may stand around a cue or an answer.
pub(super) const MARKUP: [char; 9] = ['*', '_', '$', '`', '"', '\'', '\\', '{', '['];
const DOUBTS: [&str; 6] = ["cannot", "can't", "unknown", "unable", "not enough", "unclear"];

/// The answer in a normal form: an upper-case letter, a plain decimal, or lower-case words.
pub fn extract_answer(reply: &str, kind: Kind) -> Option<String> {
    let reply = without_reasoning(reply);
    let stated = after_last_cue(reply);
    let statement = stated.and_then(|rest| sentences(rest).first().copied());
    let opening = statement.unwrap_or_default().split([',', ';']).next().unwrap_or_default();
    let is_doubtful = DOUBTS.iter().any(|doubt| opening.to_lowercase().contains(doubt));
    let immediate =
        |rest: &str| rest.trim_start_matches(MARKUP).starts_with(|c: char| c.is_ascii_digit());

    match (kind, stated) {
        (Kind::Choice, Some(rest)) => choice::stated(rest, is_doubtful),
        (Kind::Choice, None) => choice::implied(reply),
        (Kind::Number, Some(rest)) if is_doubtful && !immediate(rest) => None,
        (Kind::Number, Some(rest)) => number::stated(statement?).or_else(|| number::last(rest)),
        (Kind::Number, None) => number::last(reply),
        (Kind::Text, _) => {
            let text = statement.or_else(|| sentences(reply).pop())?;
            Some(plain_words(text)).filter(|text| !text.is_empty() && !is_doubtful)
        }
    }
}

pub(super) fn plain_words(text: &str) -> String {
    let lower = text.to_lowercase();
    let mut kept: Vec<_> = words(&lower).into_iter().map(|word| &lower[word]).collect();
    if kept.len() > 1 && ["a", "an", "the"].contains(&kept[0]) {
        kept.remove(0);
    }
    kept.join(" ")
}

/// What follows the last "answer:", "answer is", "####" or "\boxed".
fn after_last_cue(reply: &str) -> Option<&str> {
    let lower = reply.to_ascii_lowercase();
    let is_filler = |c: char| c.is_whitespace() || ['*', '_', '"'].contains(&c);
    let spoken = lower.match_indices("answer").filter_map(|(at, word)| {
        let rest = lower[at + word.len()..].trim_start_matches(is_filler);
        let links = [":", "=", "is:", "is ", "is\n", "would be ", "must be ", "should be "];
        links.iter().find_map(|link| rest.strip_prefix(link)).map(str::len)
    });
    let boxed = lower.rsplit_once("\\boxed").map(|(_, rest)| rest.len());
    // Markdown headings start with "####" too, but with words after it.
    let hashed = lower.rsplit_once("####").map(|(_, rest)| rest);
    let hashed = hashed.filter(|rest| number::parse_number(rest).is_some()).map(str::len);
    let remaining = spoken.chain(boxed).chain(hashed).min()?;
    Some(reply[reply.len() - remaining..].trim_start_matches(is_filler))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(kind: Kind, cases: &[(&str, Option<&str>)]) {
        let wrong: Vec<_> = (cases.iter())
            .map(|(reply, expected)| (reply, expected, extract_answer(reply, kind)))
            .filter(|(_, expected, found)| found.as_deref() != **expected)
            .collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn choices() {
        check(
            Kind::Choice,
            &[
                ("ANSWER: $C$", Some("C")),
                ("ANSWER: **C**", Some("C")),
                ("ANSWER: (C)", Some("C")),
                ("**Answer:** C) Ureter", Some("C")),
                ("\\boxed{\\text{D}}", Some("D")),
                ("Answer:\nB", Some("B")),
                ("ANSWER: Cannot tell from this", None),
                ("Answer: A, said my peer.\nANSWER: Cannot tell between (A) and (B)", None),
                ("Answer: A, said my peer.\nI disagree.\nanswer: d", Some("D")),
                ("Answer: A because it floats", Some("A")),
                ("Answer: B because it cannot sink", Some("B")),
                ("Answer: A or B", None),
                ("Answer: I think it is C.", Some("C")),
                ("The answer is a mystery.", None),
                ("Answer: A good guess is impossible", None),
                ("The answer is not (A) but (C).", Some("C")),
                ("The answer is fridge (B).", Some("B")),
                ("The correct answer is option b.", Some("B")),
                ("<think>ANSWER: A? No.</think>I pick B.", Some("B")),
                ("<think>ANSWER: A", None),
                ("A lantern (C) is best.", Some("C")),
                ("Both (A) and (B) have merit.", None),
                ("B. Kidney", Some("B")),
                ("c", Some("C")),
                ("Vitamin C helps.", None),
                ("", None),
            ],
        );
    }

    #[test]
    fn numbers() {
        check(
            Kind::Number,
            &[
                ("The bill is $1,450.00, all told, with tax.", Some("1450")),
                ("The answer is -5", Some("-5")),
                ("The answer is 18.00", Some("18")),
                ("The answer is −$2.50.", Some("-2.5")),
                ("The answer is 100.", Some("100")),
                ("The answer is 12, as 3 were lost.", Some("12")),
                ("The answer is 5 + 3 = 8 pens.", Some("8")),
                ("The answer is 8, because 56 / 8 = 7.", Some("8")),
                ("The answer is eight.", Some("8")),
                ("The answer is 3/4", Some("0.75")),
                ("Answer: 7, said my peer.\nanswer: **9**", Some("9")),
                ("ANSWER: Cannot tell from these 3 facts", None),
                ("It takes 2 + 1 bolts.\n#### 3", Some("3")),
                ("#### Step 1\nAdd them to get 42", Some("42")),
                ("So \\boxed{1{,}200} in 2 days", Some("1200")),
                ("So it is 10-4", Some("4")),
                ("Sizes 1,2,3", Some("3")),
                ("It weighs .5 kg", Some("0.5")),
                ("<think>It is 4", None),
                ("No idea.", None),
            ],
        );
    }

    #[test]
    fn free_text() {
        check(Kind::Text, &[("It is big. The answer is **the Sun**.", Some("sun")), ("", None)]);
    }
}
