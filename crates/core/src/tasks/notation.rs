//! Rewrites the many notations for a number as the plain one.

use std::ops::Range;

/// LaTeX and typography, with the plain text for each.
const SPELLINGS: [(&str, &str); 27] = [
    ("−", "-"),
    ("﹣", "-"),
    ("‑", "-"),
    ("负", "-"),
    ("\\text{-}", "-"),
    ("{-}", "-"),
    ("-\\,", "-"),
    ("{,}", ","),
    (",\\!", ","),
    ("\\,", ","),
    ("\u{202f}", ","),
    ("\u{a0}", ","),
    ("\\!", ""),
    ("\\;", " "),
    ("\\ ", " "),
    ("\\left", ""),
    ("\\right", ""),
    ("\\displaystyle", ""),
    ("\\$", "$"),
    ("\\dfrac", "\\frac"),
    ("\\tfrac", "\\frac"),
    ("\\cfrac", "\\frac"),
    ("⁄", "/"),
    ("½", "\\frac12"),
    ("¼", "\\frac14"),
    ("¾", "\\frac34"),
    ("negative ", "-"),
];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
const TIMES: [&str; 6] = ["\\times", "\\cdot", "×", "·", "*", "x"];
/// A minus that stands apart from its number is still a sign after these, and not a subtraction.
const BEFORE_SIGNS: [&str; 6] = ["=", "{", "(", " $", " is", " equals"];

pub(super) fn respell(text: &str) -> String {
    let spelled =
        SPELLINGS.iter().fold(text.to_string(), |text, (fancy, plain)| text.replace(fancy, plain));
    let plain = [fraction, sign, decimal_comma, exponent].into_iter().fold(spelled, rewrite);
    plain.replace("}{", "/").replace("\\frac{", "").replace('–', "-")
}

/// Scientific notation as plain decimals, as `1E+06` becomes `1000000`.
pub(super) fn without_exponents(text: &str) -> String {
    rewrite(text.into(), exponent)
}

/// Given what stands before and what follows, the plain text and what is left after it.
type Rule = for<'a> fn(&str, &'a str) -> Option<(String, &'a str)>;

fn rewrite(text: String, rule: Rule) -> String {
    let (mut done, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some(next) = rest.chars().next() {
        if let Some((plain, after)) = rule(&done, rest) {
            done.push_str(&plain);
            rest = after;
        } else {
            done.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    done
}

/// `\frac{-3}{4}` or `\frac34`.
fn fraction<'a>(before: &str, text: &'a str) -> Option<(String, &'a str)> {
    let argument = |text: &'a str| {
        let text = text.trim_start_matches(' ');
        let (inside, rest) = match text.strip_prefix('{') {
            Some(braced) => {
                let (inside, rest) = split_while(braced, |c| "0123456789.,- ".contains(c));
                (inside, rest.strip_prefix('}')?)
            }
            None => text.split_at_checked(1)?,
        };
        Some((inside.replace([' ', ','], "").parse::<f64>().ok()?, rest))
    };
    let (above, rest) = argument(text.strip_prefix("\\frac")?)?;
    let (below, rest) = argument(rest)?;
    let value = Some(above / below).filter(|value| value.is_finite())?;
    let is_mixed = before.trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit());
    let gap = if is_mixed && !before.ends_with(' ') { " " } else { "" };
    Some((if is_mixed { format!("{gap}{above}/{below}") } else { format!("{value:.6}") }, rest))
}

/// `- 3`, `-(3)`, `minus 3`, or `--3` from a negative fraction's negation.
fn sign<'a>(before: &str, text: &'a str) -> Option<(String, &'a str)> {
    let rest = ["-", "minus ", "Minus ", "Negative "].iter().find_map(|s| text.strip_prefix(s))?;
    let number = rest.trim_start_matches([' ', '(', '$']);
    let lead = before.trim_end_matches([' ', '*']);
    // A dash that opens one of several lines is a bullet.
    let opens = matches!(lead, "" | "$") && !text.trim_end().contains('\n');
    let is_sign = opens
        || BEFORE_SIGNS.iter().any(|mark| lead.ends_with(mark))
        || lead.ends_with(|c: char| c > '\u{3000}' && c.is_alphabetic());
    let (minus, digits) = match number.strip_prefix('-') {
        Some(digits) if lead.ends_with('{') => (" ", digits),
        _ => (if lead.is_empty() { "-" } else { " -" }, number),
    };
    (is_sign && digits.starts_with(|c: char| c.is_ascii_digit())).then(|| (minus.into(), digits))
}

/// `2,5`, `0,125` or `1.234,5`; but not a list, a pair, or thousands.
fn decimal_comma<'a>(before: &str, text: &'a str) -> Option<(String, &'a str)> {
    let (written, rest) = number_at(before, text, &['.', ','])?;
    let (whole, decimals) = written.split_once(',')?;
    let is_grouped = whole.split('.').skip(1).all(|group| group.len() == 3);
    let is_thousands = decimals.len() == 3 && whole != "0" && !whole.contains('.');
    let is_decimal = is_grouped && !is_thousands && !decimals.contains(['.', ',']);
    (is_decimal && !before.ends_with(['(', '[']))
        .then(|| (format!("{}.{decimals}", whole.replace('.', "")), rest))
}

/// `1E+06`, `2.5e-3`, `3 \times 10^{5}`, `3×10⁵` or `10^6`.
fn exponent<'a>(before: &str, text: &'a str) -> Option<(String, &'a str)> {
    let (mantissa, rest) = number_at(before, text, &['.'])?;
    let spaced = rest.trim_start_matches(' ');
    let ten = TIMES
        .iter()
        .find_map(|times| spaced.strip_prefix(times)?.trim_start_matches(' ').strip_prefix("10"));
    let (mantissa, (power, rest)) = match rest.strip_prefix(['e', 'E']) {
        Some(rest) => (mantissa, signed(rest).filter(|(_, rest)| !starts_word(rest))?),
        None if mantissa == "10" && ten.is_none() => ("1", raised(rest)?),
        None => (mantissa, raised(ten?)?),
    };
    let value: f64 = format!("{mantissa}e{power}").parse().ok()?;
    (POWERS.contains(&power) && value.is_finite()).then(|| (value.to_string(), rest))
}

const POWERS: Range<i32> = -100..101;

fn raised(text: &str) -> Option<(i32, &str)> {
    let Some(rest) = text.strip_prefix('^') else {
        let (small, rest) = split_while(text, |c| SUPERSCRIPTS.contains(c));
        let plain = |c| SUPERSCRIPTS.chars().zip("0123456789-".chars()).find(|pair| pair.0 == c);
        let power: String = small.chars().filter_map(plain).map(|pair| pair.1).collect();
        return Some((power.parse().ok()?, rest));
    };
    let Some(bracketed) = rest.strip_prefix(['{', '(']) else { return signed(rest) };
    let (power, rest) = signed(bracketed.trim_start())?;
    Some((power, rest.strip_prefix(['}', ')'])?))
}

fn signed(text: &str) -> Option<(i32, &str)> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The digits that start here and are no part of a word, with any `marks` among them.
fn number_at<'a>(before: &str, text: &'a str, marks: &[char]) -> Option<(&'a str, &'a str)> {
    let runs_on = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == ',');
    if runs_on || !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (run, _) = split_while(text, |c| c.is_ascii_digit() || marks.contains(&c));
    Some(text.split_at(run.trim_end_matches(marks).len()))
}

fn starts_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
}

fn split_while(text: &str, keeps: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keeps(c)).unwrap_or(text.len()))
}
