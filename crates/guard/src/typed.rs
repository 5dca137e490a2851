//! Answers from a finite set, of which only the canonical value leaves.

use masquerade_core::{Kind, extract_answer, without_thinking};
use serde_json::Value;

use crate::numbers::{Digits, Numbers};
use crate::shape::{Shape, either};
use crate::upstream::Said;
use crate::{Failure, schema};

/// The letters that [`extract_answer`] knows.
const CHOICES: [&str; 10] = ["A", "B", "C", "D", "E", "F", "G", "H", "I", "J"];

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
                let number = extract_answer(text, Kind::Number);
                (number.and_then(|number| numbers.canonical(&number)), "number within --digits")
            }
            Set::Choice => {
                let letter = extract_answer(text, Kind::Choice);
                (letter.filter(|letter| CHOICES.contains(&letter.as_str())), "choice from A to J")
            }
            Set::Json(shape) => (
                last_json(text).and_then(|value| shape.canonical(&value)),
                "JSON that fits --schema",
            ),
        };
        value.ok_or_else(|| Failure::withheld(format!("the upstream's reply holds no {wanted}")))
    }
}

/// The whole text, or else the last object or list in it, as those before may be drafts.
fn last_json(text: &str) -> Option<Value> {
    if let Ok(whole) = serde_json::from_str(text) {
        return Some(whole);
    }
    let (mut last, mut rest) = (None::<Value>, text);
    while let Some(start) = rest.find(['{', '[']) {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + value.as_ref().map_or(1, |_| values.byte_offset())..];
        // After an object, the likes of [1] are citations.
        let follows_object = last.as_ref().is_some_and(Value::is_object);
        last = value.filter(|value| value.is_object() || !follows_object).or(last);
    }
    last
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
}
