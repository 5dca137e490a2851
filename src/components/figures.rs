//! Numbers and messages as people read them.

use masquerade_core::Estimate;

pub fn decimal(value: f64) -> String {
    format!("{value:.2}").replace("-0.00", "0.00").replace('-', "−")
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0).replace('-', "−")
}

/// "0.71 to 0.83", or nothing where there is no interval.
pub fn interval(estimate: Estimate, format: fn(f64) -> String) -> String {
    let ends = estimate.interval.map(|ends| ends.map(format).join(" to "));
    ends.unwrap_or_default()
}

/// The value, and on a second line its interval.
pub fn stacked(estimate: Option<Estimate>, format: fn(f64) -> String) -> String {
    estimate.map_or("–".into(), |one| format!("{}\n{}", format(one.value), interval(one, format)))
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With commas between the thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A big integer from its decimal digits.
pub fn large(digits: &str) -> String {
    if digits.len() <= 6 {
        return digits.into();
    }
    let raised = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    let power: String = (digits.len() - 1).to_string().chars().filter_map(raised).collect();
    format!("{}.{} × 10{power}", &digits[..1], &digits[1..2])
}

pub fn capitalised(message: &str) -> String {
    let first_word = message.split([' ', ',']).next().unwrap_or_default();
    let mut text = message.to_string();
    // File names and addresses keep their case.
    if !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        text[..1].make_ascii_uppercase();
    }
    text
}

/// An error's message as a sentence.
pub fn sentence(message: &str) -> String {
    let text = capitalised(message);
    if text.ends_with(['.', '?', '!']) { text } else { text + "." }
}
