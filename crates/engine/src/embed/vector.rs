//! Stored sentence vectors, and a text's vector pooled from them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::DIMENSIONS;
use crate::{Error, Result, text};

/// A direction in int8. Live runs use this form too, so that a run file replays exactly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Vector {
    values: Vec<i8>,
    inverse_length: f32,
}

impl Vector {
    pub fn quantise(embedding: &[f32]) -> Result<Self> {
        let largest = embedding.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let values = embedding.iter().map(|value| (value / largest * 127.0).round() as i8);
        Self::new(values.collect()).map_err(Error::Embedding)
    }

    pub fn unit(&self) -> Vec<f32> {
        self.values.iter().map(|&value| f32::from(value) * self.inverse_length).collect()
    }

    fn new(values: Vec<i8>) -> std::result::Result<Self, String> {
        if values.len() != DIMENSIONS {
            return Err(format!("a vector has {} numbers, not {DIMENSIONS}", values.len()));
        }
        let squares: i32 = values.iter().map(|&value| i32::from(value).pow(2)).sum();
        Ok(Self { values, inverse_length: 1.0 / (squares.max(1) as f32).sqrt() })
    }
}

impl From<Vector> for String {
    fn from(vector: Vector) -> Self {
        BASE64_STANDARD.encode(vector.values.iter().map(|&value| value as u8).collect::<Vec<_>>())
    }
}

impl TryFrom<String> for Vector {
    type Error = String;

    fn try_from(encoded: String) -> std::result::Result<Self, String> {
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|_| "a vector is not base64")?;
        Self::new(bytes.into_iter().map(|byte| byte as i8).collect())
    }
}

/// The vectors of a known set of sentences.
#[derive(Clone, Default)]
pub(crate) struct Vectors<'t> {
    by_sentence: HashMap<Cow<'t, str>, Rc<Vector>>,
    /// Whole texts that are pooled already.
    by_text: HashMap<String, Vec<f32>>,
}

impl<'t> Vectors<'t> {
    pub fn new(by_sentence: HashMap<&'t str, Rc<Vector>>) -> Self {
        let by_sentence =
            by_sentence.into_iter().map(|(sentence, vector)| (sentence.into(), vector));
        Self { by_sentence: by_sentence.collect(), by_text: HashMap::new() }
    }

    pub fn knows(&self, text: &str) -> bool {
        self.by_text.contains_key(text)
    }

    /// Takes a copy of `other`, which has the sentences of `texts`, and pools those once for all.
    pub fn learn(&mut self, texts: &[&str], other: Vectors) {
        self.by_text.extend(texts.iter().map(|&text| (text.into(), other.pooled(text))));
        let owned = other
            .by_sentence
            .into_iter()
            .map(|(sentence, vector)| (sentence.into_owned().into(), vector));
        self.by_sentence.extend(owned);
    }

    /// The unit mean of the text's sentences, weighted by their words; zero for an empty text.
    /// Every sentence must be in the set.
    pub fn pooled(&self, text: &str) -> Vec<f32> {
        if let Some(known) = self.by_text.get(text) {
            return known.clone();
        }
        let mut sum = vec![0.0; DIMENSIONS];
        for sentence in text::sentences(text) {
            let vector = &self.by_sentence[sentence];
            let weight = sentence.split_whitespace().count() as f32 * vector.inverse_length;
            sum.iter_mut().zip(&vector.values).for_each(|(sum, &v)| *sum += weight * f32::from(v));
        }
        normalise(sum)
    }
}

/// Sums in eight fixed lanes: fast with SIMD, and the same on every platform.
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        lanes = std::array::from_fn(|lane| lanes[lane] + left[lane] * right[lane]);
    }
    left_rest.iter().zip(right_rest).fold(lanes.iter().sum(), |sum: f32, (l, r)| sum + l * r)
}

/// Scales to length 1. Mere rounding noise has no direction, and becomes zero.
pub(crate) fn normalise(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt();
    let scale = if length > 1e-4 { 1.0 / length } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= scale);
    vector
}
