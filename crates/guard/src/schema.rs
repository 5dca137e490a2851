//! Reads a JSON Schema as a finite set of values, and refuses one that is not.

use masquerade_core::{Result, bad_input, ensure};
use serde_json::{Map, Value};

use crate::numbers::{Digits, Numbers, plain};
use crate::shape::{Field, Shape, scalar};

const DEEPEST: usize = 32;
const MOST_PARTS: usize = 10_000;
const MOST_ITEMS: u64 = 1000;
/// Keywords that allow or forbid nothing.
const NOTES: &str = "$schema $id $comment $defs definitions title description default examples \
                     deprecated readOnly writeOnly format";
const ENFORCED: &str = "type properties required additionalProperties items minItems maxItems \
                        minimum maximum exclusiveMinimum exclusiveMaximum multipleOf";
/// Each of these says all that a value may be.
const WHOLE: [&str; 5] = ["$ref", "enum", "const", "anyOf", "oneOf"];

pub(crate) fn read(schema: &Value, digits: Digits) -> Result<Shape> {
    Reader { root: schema, digits, parts: 0 }.shape(schema, "$", 0)
}

struct Reader<'a> {
    root: &'a Value,
    digits: Digits,
    parts: usize,
}

impl Reader<'_> {
    /// `place` is the value's path, as in `$.items[].size`.
    fn shape(&mut self, schema: &Value, place: &str, depth: usize) -> Result<Shape> {
        self.parts += 1;
        ensure!(depth <= DEEPEST, "{place} refers to itself, or lies over {DEEPEST} levels deep");
        ensure!(self.parts <= MOST_PARTS, "the schema has more than {MOST_PARTS} parts");
        let unbounded = || bad_input!("{place} may be anything; give it a `type` or an `enum`");
        let keywords = schema.as_object().ok_or_else(unbounded)?;
        let whole = WHOLE.into_iter().find(|keyword| keywords.contains_key(*keyword));
        ensure!(
            whole.is_some() || !kinds(schema).contains(&"string"),
            "{place} is a free string, which could carry any text; list its values in an `enum`"
        );
        check_keywords(keywords, whole, place)?;

        let Some(keyword) = whole else {
            let each =
                kinds(schema).into_iter().map(|kind| self.of_kind(kind, schema, place, depth));
            let shapes = each.collect::<Result<Vec<_>>>()?;
            return if shapes.is_empty() { Err(unbounded()) } else { Ok(Shape::Any(shapes)) };
        };
        let given = &schema[keyword];
        let options = given.as_array().filter(|options| !options.is_empty());
        let options = options.ok_or_else(|| bad_input!("{place}: `{keyword}` must list something"));
        match keyword {
            "$ref" => {
                let target = given.as_str().and_then(|to| self.root.pointer(to.strip_prefix('#')?));
                let lost = || bad_input!("{place}: `$ref` {given} is no part of this file");
                self.shape(target.ok_or_else(lost)?, place, depth + 1)
            }
            "const" => listed(std::slice::from_ref(given), place),
            "enum" => listed(options?, place),
            _ => {
                let each = options?.iter().map(|option| self.shape(option, place, depth + 1));
                each.collect::<Result<_>>().map(Shape::Any)
            }
        }
    }

    fn of_kind(&mut self, kind: &str, schema: &Value, place: &str, depth: usize) -> Result<Shape> {
        match kind {
            "null" => listed(&[Value::Null], place),
            "boolean" => listed(&[true.into(), false.into()], place),
            "integer" => {
                narrowed(Numbers::integers(self.digits), schema, place).map(Shape::Integer)
            }
            "number" => narrowed(Numbers::within(self.digits), schema, place).map(Shape::Number),
            "object" => self.object(schema, place, depth),
            "array" => self.list(schema, place, depth),
            _ => Err(bad_input!("{place} has the unknown type {kind:?}")),
        }
    }

    fn object(&mut self, schema: &Value, place: &str, depth: usize) -> Result<Shape> {
        ensure!(
            matches!(schema["additionalProperties"], Value::Null | Value::Bool(false)),
            "{place} allows `additionalProperties`, whose names could carry any text"
        );
        let declared = schema["properties"].as_object();
        let declared = declared.ok_or_else(|| bad_input!("{place} declares no `properties`"))?;
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        for name in required {
            let is_declared = name.as_str().is_some_and(|name| declared.contains_key(name));
            ensure!(is_declared, "{place} requires {name}, which is not among its `properties`");
        }
        let field = |(name, schema): (&String, &Value)| {
            let shape = self.shape(schema, &format!("{place}.{name}"), depth + 1)?;
            let is_required = required.iter().any(|one| one == name);
            Ok((name.clone(), Field { shape, is_required }))
        };
        declared.iter().map(field).collect::<Result<_>>().map(Shape::Object)
    }

    fn list(&mut self, schema: &Value, place: &str, depth: usize) -> Result<Shape> {
        let item = Box::new(self.shape(&schema["items"], &format!("{place}[]"), depth + 1)?);
        let most = schema["maxItems"].as_u64().filter(|&most| most <= MOST_ITEMS).ok_or_else(|| {
            bad_input!("{place} is a list that could be too long; give it `maxItems`, up to {MOST_ITEMS}")
        })?;
        let fewest = schema.get("minItems").map_or(Some(0), Value::as_u64);
        let fewest = (fewest.filter(|&fewest| fewest <= most))
            .ok_or_else(|| bad_input!("{place}: `minItems` must be from 0 to `maxItems`"))?;
        Ok(Shape::List { item, fewest: fewest as usize, most: most as usize })
    }
}

fn kinds(schema: &Value) -> Vec<&str> {
    let several = schema["type"].as_array().into_iter().flatten();
    several.chain([&schema["type"]]).filter_map(Value::as_str).collect()
}

/// A rule that was passed over would let out values that the schema forbids.
fn check_keywords(keywords: &Map<String, Value>, whole: Option<&str>, place: &str) -> Result<()> {
    let is_among = |list: &str, keyword: &str| list.split(' ').any(|one| one == keyword);
    for keyword in keywords.keys().filter(|keyword| !is_among(NOTES, keyword)) {
        match whole {
            Some(whole) => ensure!(
                keyword == whole || keyword == "type",
                "{place}: the guard cannot enforce `{keyword}` beside `{whole}`"
            ),
            None => ensure!(
                is_among(ENFORCED, keyword),
                "{place}: the guard cannot enforce `{keyword}`"
            ),
        }
    }
    Ok(())
}

fn listed(options: &[Value], place: &str) -> Result<Shape> {
    let spellings: Option<_> = options.iter().map(scalar).collect();
    let nested = || bad_input!("{place}: `enum` and `const` take no lists or objects");
    spellings.map(Shape::Listed).ok_or_else(nested)
}

fn narrowed(mut set: Numbers, schema: &Value, place: &str) -> Result<Numbers> {
    let widest = set.clone();
    let units = |keyword: &str| {
        let exact = |given: &Value| {
            let decimal = plain(given)?;
            let units = widest.units(&decimal)?;
            (widest.spelt(units) == decimal && units.abs() <= widest.most + 1).then_some(units)
        };
        let unfit = || {
            bad_input!(
                "{place}: `{keyword}` must be a number of its type, within --digits and --decimals"
            )
        };
        schema.get(keyword).map(|given| exact(given).ok_or_else(unfit)).transpose()
    };
    let lower = units("minimum")?.into_iter().chain(units("exclusiveMinimum")?.map(|at| at + 1));
    let upper = units("maximum")?.into_iter().chain(units("exclusiveMaximum")?.map(|at| at - 1));
    set.least = lower.max().unwrap_or(set.least);
    set.most = upper.min().unwrap_or(set.most);
    set.step = units("multipleOf")?.unwrap_or(1);
    ensure!(set.step > 0 && set.count() > 0, "{place} allows no number");
    Ok(set)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn shape(schema: Value) -> Result<Shape> {
        read(&schema, Digits::new(9, 6)?)
    }

    #[test]
    fn an_open_channel_is_refused_by_name() {
        let flags = json!({"type": "boolean"});
        for (field, cause) in [
            (json!({"type": "string", "maxLength": 8}), "$.a is a free string"),
            (json!({"type": ["null", "string"]}), "$.a is a free string"),
            (json!({"anyOf": [flags, {"type": "string"}]}), "$.a is a free string"),
            (json!({}), "$.a may be anything"),
            (json!(true), "$.a may be anything"),
            (json!({"type": "array", "maxItems": 2}), "$.a[] may be anything"),
            (json!({"type": "array", "items": flags}), "give it `maxItems`"),
            (json!({"type": "object"}), "$.a declares no `properties`"),
            (json!({"type": "object", "additionalProperties": flags}), "`additionalProperties`"),
            (json!({"type": "object", "patternProperties": {}}), "enforce `patternProperties`"),
            (json!({"enum": [1, 9], "maximum": 5}), "`maximum` beside `enum`"),
            (json!({"$ref": "#"}), "refers to itself"),
            (json!({"$ref": "other.json"}), "no part of this file"),
            (json!({"type": "integer", "minimum": 2, "maximum": 1}), "allows no number"),
            (json!({"type": "number", "multipleOf": 0}), "allows no number"),
            (json!({"type": "number", "maximum": 1e30}), "within --digits"),
        ] {
            let refusal = shape(json!({"type": "object", "properties": {"a": field}})).unwrap_err();
            assert!(refusal.to_string().contains(cause), "{field}: {refusal}");
        }
    }

    #[test]
    fn the_bits_are_those_of_the_number_of_values() {
        let (flag, die) = (json!({"type": "boolean"}), json!({"enum": [1, 2, 3, 4, 5, 6]}));
        for (schema, count) in [
            (json!({"type": ["boolean", "null"]}), 3),
            (json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 5}), 5),
            (json!({"type": "number", "minimum": 0, "maximum": 1, "multipleOf": 0.25}), 5),
            (json!({"type": "array", "items": flag, "maxItems": 3}), 1 + 2 + 4 + 8),
            (json!({"type": "object", "properties": {"a": flag, "b": die}, "required": ["b"]}), 18),
            (json!({"$ref": "#/$defs/die", "$defs": {"die": die}}), 6),
        ] {
            let bits = shape(schema.clone()).unwrap().bits();
            assert!((libm::exp2(bits) - f64::from(count)).abs() < 1e-9, "{schema}: {bits}");
        }
    }
}
