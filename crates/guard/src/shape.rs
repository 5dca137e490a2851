//! A finite set of JSON values, each with one spelling.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::numbers::{Numbers, plain};

#[derive(Debug)]
pub(crate) enum Shape {
    /// By their spellings.
    Listed(Vec<String>),
    Integer(Numbers),
    Number(Numbers),
    Object(BTreeMap<String, Field>),
    List {
        item: Box<Self>,
        fewest: usize,
        most: usize,
    },
    Any(Vec<Self>),
}

#[derive(Debug)]
pub(crate) struct Field {
    pub shape: Shape,
    pub is_required: bool,
}

impl Shape {
    /// Written afresh, with declared fields only and in the order of their names.
    pub fn canonical(&self, value: &Value) -> Option<String> {
        match self {
            Self::Listed(options) => scalar(value).filter(|spelt| options.contains(spelt)),
            Self::Integer(set) => set.canonical(&plain(value).filter(|text| !text.contains('.'))?),
            Self::Number(set) => set.canonical(&plain(value)?),
            Self::Object(fields) => {
                let (given, mut written) = (value.as_object()?, Vec::new());
                for (name, Field { shape, is_required }) in fields {
                    match given.get(name) {
                        Some(value) => {
                            let name = Value::from(name.as_str());
                            written.push(format!("{name}:{}", shape.canonical(value)?));
                        }
                        None if *is_required => return None,
                        None => {}
                    }
                }
                Some(format!("{{{}}}", written.join(",")))
            }
            Self::List { item, fewest, most } => {
                let given =
                    value.as_array().filter(|all| (*fewest..=*most).contains(&all.len()))?;
                let written: Option<Vec<_>> = given.iter().map(|one| item.canonical(one)).collect();
                Some(format!("[{}]", written?.join(",")))
            }
            Self::Any(shapes) => shapes.iter().find_map(|shape| shape.canonical(value)),
        }
    }

    /// The base-2 logarithm of the number of values, or more where alternatives overlap.
    pub fn bits(&self) -> f64 {
        match self {
            Self::Listed(options) => libm::log2(options.len() as f64),
            Self::Integer(set) | Self::Number(set) => libm::log2(set.count() as f64),
            Self::Object(fields) => {
                let bits = |field: &Field| match field.is_required {
                    true => field.shape.bits(),
                    false => either(field.shape.bits(), 0.0),
                };
                fields.values().map(bits).sum()
            }
            Self::List { item, fewest, most } => {
                let each = item.bits();
                (*fewest..=*most).map(|length| length as f64 * each).fold(f64::NEG_INFINITY, either)
            }
            Self::Any(shapes) => shapes.iter().map(Self::bits).fold(f64::NEG_INFINITY, either),
        }
    }
}

/// The bits of two sets together. The counts themselves could overflow.
pub(crate) fn either(one: f64, other: f64) -> f64 {
    one.max(other) + libm::log2(1.0 + libm::exp2(-(one - other).abs()))
}

/// The one spelling of anything but a list or an object.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::Number(_) => plain(value),
        _ => Some(value.to_string()),
    }
}
