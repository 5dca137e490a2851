//! Answers from a finite set, of which only the canonical value leaves.

use masquerade_core::{Kind, extract_answer, sentences, without_thinking};
use serde_json::Value;

use crate::numbers::{Digits, Numbers};
use crate::shape::{Shape, either};
use crate::upstream::Said;
use crate::{Failure, schema};

/// The letters that [`extract_answer`] knows.
const CHOICES: [&str; 10] = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"];

const REFUSALS: [&str; 6] =
    ["sorry", "i cannot", "i can't", "unable to", "error:", "an error occurred"];

pub struct Typed(Set);

enum Set {
    Number(Numbers),
    Choice,
    Json(Shape),
}

impl Typed {
    pub fn number(digits: Digits) -> Self {
        Self(Set::Number(Numbers::within(digits)))
    }

    pub fn choice() -> Self {
        Self(Set::Choice)
    }

    /// `digits` bounds the schema's numbers.
    pub fn json(schema: &Value, digits: Digits) -> masquerade_core::Result<Self> {
        Ok(Self(Set::Json(schema::read(schema, digits)?)))
    }

    /// The most that one query can tell. Getting no answer is one more outcome.
    pub fn bits(&self) -> f64 {
        let values = match &self.0 {
            Set::Number(numbers) => libm::log2(numbers.count() as f64),
            Set::Choice => libm::log2(CHOICES.len() as f64),
            Set::Json(shape) => shape.bits(),
        };
        either(values, 0.0)
    }

    pub fn value_in(&self, said: &Said) -> Result<String, Failure> {
        let text = &*without_thinking(&said.text);
        crate::upstream::check_length(text)?;
        let (value, wanted) = match &self.0 {
            Set::Number(numbers) => {
                let number = number_in(text);
                (number.and_then(|number| numbers.canonical(&number)), "number within --digits")
            }
            Set::Choice => {
                let letter = extract_answer(text, Kind::Choice);
                (letter.filter(|letter| CHOICES.contains(&letter.as_str())), "choice from A to J")
            }
            Set::Json(shape) => (json_in(text, shape), "JSON that fits --schema"),
        };
        value.ok_or_else(|| Failure::withheld(format!("the upstream's reply holds no {wanted}")))
    }
}

/// With no "the answer is", the last number counts, so those of citations, asides and refusals must not.
fn number_in(text: &str) -> Option<String> {
    let lower = text.to_lowercase().replace('’', "'");
    let opening = sentences(&lower).first().copied().unwrap_or_default();
    if REFUSALS.iter().any(|refusal| opening.contains(refusal)) && !lower.contains("answer is") {
        return None;
    }
    let pieces =
        text.split_inclusive([']', ')']).map(|piece| match piece.rsplit_once(['[', '(']) {
            Some((before, inner)) if is_aside(before, inner) => before,
            _ => piece,
        });
    extract_answer(&String::from_iter(pieces), Kind::Number)
        .or_else(|| extract_answer(text, Kind::Number))
}

/// `inner` ends with its bracket. Brackets of a sum or of LaTeX are no aside.
fn is_aside(before: &str, inner: &str) -> bool {
    let is_citation = inner
        .strip_suffix(']')
        .is_some_and(|marks| marks.chars().all(|c| c.is_ascii_digit() || ", ".contains(c)));
    let is_remark =
        inner.ends_with(')') && inner.starts_with(char::is_alphabetic) && inner.contains(' ');
    (is_citation || is_remark) && !before.ends_with('\\')
}

/// The last value that is about the schema, as those before may be drafts.
fn json_in(text: &str, shape: &Shape) -> Option<String> {
    if let Ok(whole) = serde_json::from_str(text) {
        return fitted(&whole, shape).flatten();
    }
    let (mut last, mut has_object, mut rest) = (None, false, text);
    while let Some(start) = rest.find(['{', '[']) {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let Some(Ok(value)) = values.next() else {
            // An object within a broken one is no answer, nor is a draft before it.
            let is_broken = rest[start + 1..].trim_start().starts_with('"');
            last = last.filter(|_| !is_broken);
            rest = &rest[start + if is_broken { bracketed_length(&rest[start..]) } else { 1 }..];
            continue;
        };
        rest = &rest[start + values.byte_offset()..];
        // After an object, the likes of [1] are citations.
        if value.is_object() || !has_object {
            last = fitted(&value, shape).unwrap_or(last);
        }
        has_object |= value.is_object();
    }
    last
}

/// Nothing for an object with none of the schema's fields. Else its canonical form, if it fits.
fn fitted(value: &Value, shape: &Shape) -> Option<Option<String>> {
    let canonical = shape.canonical(value);
    let has_fields = value.as_object().is_some_and(|fields| !fields.is_empty());
    (!has_fields || canonical.as_deref() != Some("{}")).then_some(canonical)
}

/// Up to the bracket that closes the first, or else all of it.
fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let closing = text.find(|letter| {
        depth += i32::from("{[".contains(letter)) - i32::from("}]".contains(letter));
        depth == 0
    });
    closing.map_or(text.len(), |at| at + 1)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn digits() -> Digits {
        Digits::new(9, 6).unwrap()
    }

    fn check(typed: &Typed, cases: &[(&str, Option<&str>)]) {
        for (reply, value) in cases {
            let said = Said { text: reply.to_string(), response: Value::Null };
            assert_eq!(typed.value_in(&said).ok().as_deref(), *value, "{reply}");
        }
    }

    #[test]
    fn a_number_has_one_spelling_and_bounded_digits() {
        let cases = [
            ("42.0", Some("42")),
            ("The Planner says 7. The answer is 42.", Some("42")),
            ("0042.0000001080097", Some("42")),
            ("1,200", Some("1200")),
            ("-0.0000001", Some("0")),
            ("-2.9999995", Some("-3")),
            ("-0.05", Some("-0.05")),
            ("999999999", Some("999999999")),
            ("1000000000", None),
            (&"7".repeat(60), None),
            ("<think>It is 4", None),
            (&"answer: ".repeat(2000), None),
            (&"so 1 ".repeat(20_000), None),
        ];
        check(&Typed::number(digits()), &cases);
        assert!((Typed::number(digits()).bits() - libm::log2(2e15)).abs() < 1e-9);
    }

    #[test]
    fn a_choice_is_one_letter() {
        check(&Typed::choice(), &[("My peer and I pick (b).", Some("B")), ("Answer: Z", None)]);
        assert!((Typed::choice().bits() - libm::log2(11.0)).abs() < 1e-9);
    }

    #[test]
    fn json_is_written_afresh_from_declared_fields() {
        let schema = json!({"type": "object", "required": ["size"], "properties": {
            "size": {"type": "integer", "minimum": 0, "maximum": 100},
            "risk": {"enum": ["low", "high"]},
            "costs": {"type": "array", "items": {"type": "number"}, "maxItems": 2},
        }});
        let both = Some(r#"{"risk":"low","size":20}"#);
        let cases = [
            (r#"{"size": 20, "risk": "low"}"#, both),
            (r#"{"by": "Planner", "risk": "\u006cow", "size": 2.0e1}"#, both),
            ("Draft: {\"size\": 1}\n```json\n{\"size\":20,\"risk\":\"low\"}\n``` [1]", both),
            (r#"{"size": 0, "costs": [-0.0, 1.50000001]}"#, Some(r#"{"costs":[0,1.5],"size":0}"#)),
            (r#"{"size": 1} No: {"size": 101}"#, None),
            (r#"{"size": 2.5}"#, None),
            (r#"{"size": 1, "risk": "Planner"}"#, None),
            (r#"{"size": 1, "costs": [1, 2, 3]}"#, None),
            (r#"{"risk": "low"}"#, None),
            (r#"<think>{"size": 1}</think>No idea."#, None),
        ];
        check(&Typed::json(&schema, digits()).unwrap(), &cases);
    }

    #[test]
    fn a_citation_an_aside_a_refusal_or_another_object_is_not_the_answer() {
        let said = |text: &str| Said { text: text.into(), response: Value::Null };
        let digits = Digits::new(9, 6).unwrap();
        let number = |text| Typed::number(digits).value_in(&said(text)).ok();
        for text in [
            "The total is 42 [1].",
            "42\n\nSources: [1] [2]",
            "It is 42 (checked by agent 3).",
            "[42]",
        ] {
            assert_eq!(number(text).as_deref(), Some("42"), "{text}");
        }
        assert_eq!(
            ["Sorry, 3 agents failed.", "I cannot help. Error 429."].map(number),
            [None, None]
        );

        let schema =
            serde_json::json!({"type": "object", "properties": {"ok": {"type": "boolean"}}});
        let json = |text| Typed::json(&schema, digits).unwrap().value_in(&said(text)).ok();
        assert_eq!(
            json(r#"{"ok": true} Trace: {"agent": "x"}"#).as_deref(),
            Some(r#"{"ok":true}"#)
        );
        let wrong = [r#"{"error": "no"}"#, r#"{"ok": false, "draft": {"ok": true}, "risk": high}"#];
        assert_eq!(wrong.map(json), [None, None]);
    }
}
