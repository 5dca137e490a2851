//! The model's files, and its forward pass on the rten runtime.

use rayon::prelude::*;
use rten::{Model, ModelOptions, Value, op_registry};
use rten_text::tokenizer::{EncodeOptions, Tokenizer};
use sha2::{Digest, Sha256};

use super::{DIMENSIONS, normalise};
use crate::{Error, Result};

/// The length that the model was trained on; later tokens are cut.
const MAX_TOKENS: usize = 256;
/// rten-text counts each piece's `##` into its offset, and panics if that passes the text's end. A
/// word has at most 100 pieces, and spaces make no token.
const SLACK: usize = 200;

/// One file of the model, pinned by its hash.
#[non_exhaustive]
pub struct ModelFile {
    pub name: &'static str,
    pub url: &'static str,
    pub sha256: &'static str,
    pub bytes: u64,
    /// Otherwise a page takes it from `url` if its site has no copy.
    pub is_on_every_site: bool,
}

impl ModelFile {
    pub fn verify(&self, content: &[u8]) -> Result<()> {
        if format!("{:x}", Sha256::digest(content)) == self.sha256 {
            return Ok(());
        }
        let (name, got, expected) = (self.name, content.len(), self.bytes);
        Err(Error::Embedding(format!(
            "{name} does not match its pinned hash ({got} bytes came, of {expected}); try again"
        )))
    }
}

pub struct MiniLm {
    model: Model,
    tokenizer: Tokenizer,
}

impl MiniLm {
    pub const WEIGHTS: ModelFile = ModelFile {
        name: "all-MiniLM-L6-v2.int8.onnx",
        url: "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model_quantized.onnx",
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        bytes: 22_972_370,
        is_on_every_site: true,
    };
    pub const TOKENIZER: ModelFile = ModelFile {
        name: "all-MiniLM-L6-v2.tokenizer.json",
        url: "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/main/tokenizer.json",
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        bytes: 711_661,
        is_on_every_site: true,
    };

    pub fn load(weights: Vec<u8>, tokenizer: &[u8]) -> Result<Self> {
        // Naming the operators keeps all the others out of the wasm file.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, DequantizeLinear, Div, DynamicQuantizeLinear, Erf, Gather, MatMul,
            MatMulInteger, Mul, Pow, ReduceMean, Reshape, Shape, Slice, Softmax, Sqrt, Sub,
            Transpose, Unsqueeze
        );
        let model = ModelOptions::with_ops(operators).prepack_weights(true).load(weights);
        let tokenizer = Tokenizer::from_json(&String::from_utf8_lossy(tokenizer));
        Ok(Self { model: model.map_err(failure)?, tokenizer: tokenizer.map_err(failure)? })
    }

    /// A unit vector. Texts go in one at a time because the int8 model scales its activations
    /// per batch, which would make a vector depend on its batch mates.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        forward(&self.model, self.tokens(text)?)
    }

    /// The same vectors, with the texts shared among the processor's cores.
    pub fn embed_all(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let tokens = texts.iter().map(|text| self.tokens(text)).collect::<Result<Vec<_>>>()?;
        let model = &self.model;
        rten::thread_pool().run(|| tokens.into_par_iter().map(|ids| forward(model, ids)).collect())
    }

    fn tokens(&self, text: &str) -> Result<Vec<i32>> {
        let options = EncodeOptions { max_chunk_len: Some(MAX_TOKENS), overlap: 0 };
        let text = clean(text) + &" ".repeat(SLACK);
        let encoded = self.tokenizer.encode(text.as_str(), Some(options)).map_err(failure)?;
        Ok(encoded.token_ids().iter().map(|&id| id as i32).collect())
    }
}

fn forward(model: &Model, ids: Vec<i32>) -> Result<Vec<f32>> {
    let length = ids.len();

    let mut inputs = Vec::new();
    let columns = [
        ("input_ids", ids),
        ("attention_mask", vec![1; length]),
        ("token_type_ids", vec![0; length]),
    ];
    for (name, values) in columns {
        let value = Value::from_shape([1, length], values).map_err(failure)?;
        inputs.push((model.node_id(name).map_err(failure)?, value.into()));
    }
    let output = model.node_id("last_hidden_state").map_err(failure)?;
    let [states] = model.run_n(inputs, [output], None).map_err(failure)?;
    let (_, states) = states.into_shape_vec::<f32, 3>().map_err(failure)?;

    let mut pooled = vec![0.0; DIMENSIONS];
    for token in states.chunks(DIMENSIONS) {
        pooled.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
    }
    Ok(normalise(pooled))
}

/// Two steps of BERT's tokenizer that rten-text leaves out: invisible characters go, and each
/// Chinese character is a word of its own.
fn clean(text: &str) -> String {
    let mut cleaned = String::new();
    for character in text.chars() {
        match u32::from(character) {
            0xAD | 0x200B..=0x200F | 0x2060 | 0xFEFF | 0xFFFD => {}
            _ if character.is_control() && !character.is_whitespace() => {}
            0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F => {
                cleaned.extend([' ', character, ' ']);
            }
            _ => cleaned.push(character),
        }
    }
    cleaned
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::Embedding(cause.to_string())
}
