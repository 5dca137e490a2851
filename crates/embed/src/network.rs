//! MiniLM's weights and its forward pass, with the int8 model's own arithmetic.
//!
//! Whole-number products are exact and every other step has one fixed order, so a text gets the
//! same vector on every platform and with every kernel, whatever its batch mates.

use std::collections::HashMap;
use std::convert::identity;

use masquerade_core::normalise;
use rten_onnx::onnx::{ModelProto, NodeProto, TensorProto};

use super::DIMENSIONS;
use super::products::{Pack, Weights};
use super::steps::{self, Scale, vectorised};

const LAYERS: usize = 6;
/// The widest step has so many times the numbers of a state.
const WIDENING: usize = 4;
const PROJECTIONS: &[&str] =
    &["attention.self.query", "attention.self.key", "attention.self.value"];

pub(crate) struct Network {
    words: Table,
    places: Table,
    kinds: Table,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Table {
    values: Vec<u8>,
    scale: Scale,
}

struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

struct Dense {
    weights: Box<dyn Weights>,
    /// One for each column, as are the next two.
    sums: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    projections: Dense,
    merge: Dense,
    first_norm: Norm,
    widen: Dense,
    narrow: Dense,
    second_norm: Norm,
}

/// The texts of one pass, a token to a row, with buffers that every layer uses again.
#[derive(Default)]
struct Batch {
    lengths: Vec<usize>,
    bytes: Vec<u8>,
    products: Vec<i32>,
}

impl Network {
    /// Nothing if the file is not this model.
    pub fn load(onnx: &[u8], pack: Pack) -> Option<Self> {
        let graph = ModelProto::parse_buf(onnx).ok()?.graph?;
        let products =
            graph.node.into_iter().filter(|node| node.op_type.as_deref() == Some("MatMulInteger"));
        let operand = |node: NodeProto| Some((node.name?, node.input.get(1)?.clone()));
        let named = |tensor: TensorProto| Some((tensor.name.clone()?, tensor));
        let tensors = graph.initializer.into_iter().filter_map(named).collect();
        let file = File { tensors, operands: products.filter_map(operand).collect(), pack };
        let layer = |number: usize| {
            let dense = |parts: &[&str]| file.dense(number, parts);
            let norm = |part: &str| file.norm(&format!("encoder.layer.{number}.{part}"));
            Some(Layer {
                projections: dense(PROJECTIONS)?,
                merge: dense(&["attention.output.dense"])?,
                first_norm: norm("attention.output")?,
                widen: dense(&["intermediate.dense"])?,
                narrow: dense(&["output.dense"])?,
                second_norm: norm("output")?,
            })
        };
        Some(Self {
            words: file.table("word")?,
            places: file.table("position")?,
            kinds: file.table("token_type")?,
            norm: file.norm("embeddings")?,
            layers: (0..LAYERS).map(layer).collect::<Option<_>>()?,
        })
    }

    /// A unit vector for each list of tokens.
    pub fn embed(&self, texts: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let mut batch = Batch { lengths: texts.iter().map(Vec::len).collect(), ..Batch::default() };
        let mut states = Vec::new();
        for (place, &token) in texts.iter().flat_map(|tokens| tokens.iter().enumerate()) {
            let rows =
                self.words.row(token as usize).zip(self.kinds.row(0)).zip(self.places.row(place));
            states.extend(rows.map(|((word, kind), place)| word + kind + place));
        }
        let (mut wide, mut narrow) = (vec![0.0; WIDENING * states.len()], vec![0.0; states.len()]);
        (batch.bytes, batch.products) = (vec![0; wide.len()], vec![0; wide.len()]);
        self.norm.add(&mut states, &narrow);
        for layer in &self.layers {
            layer.projections.apply(&states, &mut wide, &mut batch, identity);
            for rows in batch.texts() {
                let projections = &wide[rows.start * 3 * DIMENSIONS..rows.end * 3 * DIMENSIONS];
                let contexts = &mut narrow[rows.start * DIMENSIONS..rows.end * DIMENSIONS];
                vectorised!(steps::attend(projections, contexts));
            }
            layer.merge.apply(&narrow, &mut wide, &mut batch, identity);
            layer.first_norm.add(&mut states, &wide);
            layer.widen.apply(&states, &mut wide, &mut batch, steps::gelu());
            layer.narrow.apply(&wide, &mut narrow, &mut batch, identity);
            layer.second_norm.add(&mut states, &narrow);
        }
        let pool = |tokens: &[[f32; DIMENSIONS]]| {
            let add = |sum: [f32; DIMENSIONS], token: &[f32; DIMENSIONS]| {
                std::array::from_fn(|at| sum[at] + token[at])
            };
            normalise(tokens.iter().fold([0.0; DIMENSIONS], add).into())
        };
        batch.texts().into_iter().map(|rows| pool(&states.as_chunks().0[rows])).collect()
    }
}

impl Batch {
    /// Each text's rows.
    fn texts(&self) -> Vec<std::ops::Range<usize>> {
        let rows =
            |end: &mut usize, length: &usize| Some(std::mem::replace(end, *end + length)..*end);
        self.lengths.iter().scan(0, rows).collect()
    }
}

impl Table {
    fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let values = &self.values[row * DIMENSIONS..][..DIMENSIONS];
        values.iter().map(|&value| (i32::from(value) - self.scale.zero) as f32 * self.scale.step)
    }
}

impl Norm {
    fn add(&self, states: &mut [f32], changes: &[f32]) {
        vectorised!(steps::add_and_normalise(states, changes, &self.gain, &self.bias));
    }
}

impl Dense {
    /// Each text is scaled to bytes by itself, and all are multiplied together.
    fn apply(
        &self,
        input: &[f32],
        output: &mut [f32],
        batch: &mut Batch,
        activate: impl Fn(f32) -> f32,
    ) {
        let (texts, rows) = (batch.texts(), batch.lengths.iter().sum::<usize>());
        let (depth, width) = (input.len() / rows, self.bias.len());

        let mut scales = Vec::new();
        for text in &texts {
            let span = text.start * depth..text.end * depth;
            let (values, bytes) = (&input[span.clone()], &mut batch.bytes[span]);
            scales.push(vectorised!(steps::quantise(values, bytes)));
        }
        self.weights.multiply(&batch.bytes[..input.len()], &mut batch.products[..rows * width]);
        for (text, scale) in texts.into_iter().zip(scales) {
            let span = text.start * width..text.end * width;
            let (products, values) = (&batch.products[span.clone()], &mut output[span]);
            vectorised!(steps::restore(
                products,
                values,
                scale,
                (&self.sums, &self.scales, &self.bias),
                &activate
            ));
        }
    }
}

/// The ONNX file's tensors, by name.
struct File {
    tensors: HashMap<String, TensorProto>,
    /// Each product's weights, which have no name that tells their place.
    operands: HashMap<String, String>,
    pack: Pack,
}

impl File {
    fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        Some(self.tensors.get(name)?.raw_data.as_ref()?.take())
    }

    fn floats(&self, name: &str) -> Option<Vec<f32>> {
        let raw = |bytes: Vec<u8>| {
            bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
        };
        self.bytes(name).map(raw).or_else(|| Some(self.tensors.get(name)?.float_data.clone()))
    }

    fn table(&self, kind: &str) -> Option<Table> {
        let name = format!("embeddings.{kind}_embeddings.weight");
        let zero = *self.tensors.get(&format!("{name}_zero_point"))?.int32_data.first()?;
        let step = *self.floats(&format!("{name}_scale"))?.first()?;
        let values = self.bytes(&format!("{name}_quantized"))?;
        Some(Table { values, scale: Scale { step, zero } })
    }

    fn norm(&self, name: &str) -> Option<Norm> {
        let [gain, bias] =
            ["weight", "bias"].map(|part| self.floats(&format!("{name}.LayerNorm.{part}")));
        Some(Norm { gain: gain?, bias: bias? })
    }

    /// The parts' columns, side by side.
    fn dense(&self, layer: usize, parts: &[&str]) -> Option<Dense> {
        let (mut matrices, mut scales, mut bias) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            let path = part.replace('.', "/");
            let name = self.operands.get(&format!("/encoder/layer.{layer}/{path}/MatMul_quant"))?;
            matrices.push(self.bytes(name)?);
            scales.extend(self.floats(&name.replace("_quantized", "_scale"))?);
            bias.extend(self.floats(&format!("encoder.layer.{layer}.{part}.bias"))?);
        }
        let (part_width, mut values, mut sums) =
            (bias.len() / parts.len(), Vec::new(), vec![0; bias.len()]);
        for start in (0..matrices[0].len()).step_by(part_width) {
            for matrix in &matrices {
                values
                    .extend(matrix.get(start..start + part_width)?.iter().map(|&byte| byte as i8));
            }
        }
        for row in values.chunks(bias.len()) {
            sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += i32::from(weight));
        }
        Some(Dense { weights: (self.pack)(&values, bias.len()), sums, scales, bias })
    }
}
