//! A trained designer, as a small JSON file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use masquerade_core::{Kit, Matrix, Result, VERSION, bad_input};
use masquerade_files::read_versioned;
use serde::{Deserialize, Serialize};

use super::Designer;

/// No training comes near this, and larger weights could overflow an exponential.
const LARGEST: f32 = 100.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weights {
    version: u32,
    pub designer: Designer,
    /// The model whose runs it was trained on.
    pub model: String,
    /// The training runs that could be graded, and those of them that solved their task.
    pub graded: usize,
    pub solved: usize,
    /// Every weight as a big-endian bfloat16, in base64.
    values: String,
}

impl Weights {
    pub fn shipped(designer: Designer, kit: &Kit) -> Result<Self> {
        kit.object(designer.weights())
    }

    pub fn read(bytes: &[u8]) -> Result<Self> {
        let weights: Self = read_versioned(bytes, "this is not a designer's weights")?;
        weights.matrices().map(|_| weights)
    }

    pub(super) fn new(
        designer: Designer,
        matrices: &[Matrix],
        model: &str,
        [graded, solved]: [usize; 2],
    ) -> Self {
        let rounded = |value: &f32| (((value.to_bits() + 0x8000) >> 16) as u16).to_be_bytes();
        let bytes: Vec<_> = matrices.iter().flat_map(|m| &m.values).flat_map(rounded).collect();
        let values = BASE64_STANDARD.encode(bytes);
        Self { version: VERSION, designer, model: model.into(), graded, solved, values }
    }

    pub(crate) fn matrices(&self) -> Result<Vec<Matrix>> {
        let mut matrices = self.designer.untrained(0);
        let bytes = BASE64_STANDARD.decode(&self.values).unwrap_or_default();
        let widened = |&[high, low]: &[u8; 2]| f32::from_be_bytes([high, low, 0, 0]);
        let values: Vec<_> = bytes.as_chunks().0.iter().map(widened).collect();
        let cells: Vec<_> = matrices.iter_mut().flat_map(|matrix| &mut matrix.values).collect();
        if values.len() != cells.len() || !values.iter().all(|value| value.abs() <= LARGEST) {
            let name = self.designer.title();
            return Err(bad_input!("the `values` are damaged, or are not those of {name}"));
        }
        cells.into_iter().zip(values).for_each(|(cell, value)| *cell = value);
        Ok(matrices)
    }
}
