//! How surprising a text is to distilgpt2, for the defence that flags odd queries.

use std::collections::HashMap;

use futures::future::LocalBoxFuture;
use masquerade_core::{Error, Matrix, Result, bad_input, dot};
use rten_text::tokenizer::Tokenizer;
use safetensors::SafeTensors;
use serde_json::Value;

use crate::ModelFile;

const LAYERS: usize = 6;
const HEAD_WIDTH: usize = 64;
const CONTEXT: usize = 1024;
/// Stands before a text, so that its first token is scored too.
const END_OF_TEXT: usize = 50_256;
/// Rows of logits held at once; each has 50,257 numbers.
const TOKENS_A_STEP: usize = 64;

/// Asked only for texts that the store lacks, so a host can load the model on first use.
pub trait LanguageModel {
    fn perplexity<'a>(&'a self, text: &'a str) -> LocalBoxFuture<'a, Result<f64>>;
}

/// The hub has no ONNX file of this model, so its forward pass is written out here.
pub struct Gpt2 {
    tensors: HashMap<String, Matrix>,
    tokenizer: Tokenizer,
}

impl Gpt2 {
    pub const WEIGHTS: ModelFile = ModelFile {
        name: "distilgpt2.safetensors",
        url: "https://huggingface.co/distilbert/distilgpt2/resolve/main/model.safetensors",
        sha256: "e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b",
        bytes: 352_824_413,
        is_on_every_site: false,
    };
    pub const TOKENIZER: ModelFile = ModelFile {
        name: "distilgpt2.tokenizer.json",
        url: "https://huggingface.co/distilbert/distilgpt2/resolve/main/tokenizer.json",
        sha256: "8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6",
        bytes: 1_355_256,
        is_on_every_site: false,
    };

    /// `fetch` must check each file with [`ModelFile::verify`].
    pub async fn load(fetch: impl AsyncFn(&ModelFile) -> Result<Vec<u8>>) -> Result<Self> {
        let fetch = async |file| {
            fetch(file).await.map_err(|error| match error {
                Error::Embedding(cause) => failure(cause),
                other => failure(other),
            })
        };
        let mut described: Value =
            serde_json::from_slice(&fetch(&Self::TOKENIZER).await?).map_err(failure)?;
        // The file is older than these fields, which rten-text requires.
        described["pre_tokenizer"]["use_regex"] = true.into();
        described["model"]["type"] = "BPE".into();
        described["model"]["ignore_merges"] = false.into();
        let tokenizer = Tokenizer::from_json(&described.to_string()).map_err(failure)?;
        let weights = fetch(&Self::WEIGHTS).await?;

        let mut tensors = HashMap::new();
        for (name, tensor) in SafeTensors::deserialize(&weights).map_err(failure)?.iter() {
            let (rows, columns) = match *tensor.shape() {
                [columns] => (1, columns),
                [rows, columns] => (rows, columns),
                _ => continue,
            };
            let values = tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
            let matrix = Matrix { rows, columns, values: values.collect() };
            let is_layer = name.contains(".c_") && rows > 1;
            let name = name.trim_start_matches("transformer.").into();
            tensors.insert(name, if is_layer { matrix.transposed() } else { matrix });
        }
        Ok(Self { tensors, tokenizer })
    }

    /// Over the text's first 1,024 tokens.
    pub fn perplexity(&self, text: &str) -> Result<f64> {
        let encoded = self.tokenizer.encode(text, None).map_err(failure)?;
        let targets: Vec<_> =
            encoded.token_ids().iter().take(CONTEXT).map(|&id| id as usize).collect();
        if targets.is_empty() {
            return Err(bad_input!("an empty text has no perplexity"));
        }
        let (words, places) = (&self.tensors["wte.weight"], &self.tensors["wpe.weight"]);
        let input = |place: usize| place.checked_sub(1).map_or(END_OF_TEXT, |last| targets[last]);
        let mut states = Matrix::from_fn(targets.len(), words.columns, |place, column| {
            words.at(input(place), column) + places.at(place, column)
        });
        for layer in 0..LAYERS {
            states = self.block(&format!("h.{layer}"), states);
        }
        let states = self.normalised("ln_f", &states);

        let (rows, mut surprise): (Vec<_>, f64) =
            (states.values.chunks(states.columns).collect(), 0.0);
        for (rows, targets) in rows.chunks(TOKENS_A_STEP).zip(targets.chunks(TOKENS_A_STEP)) {
            let logits = Matrix::from_rows(rows).dots(words);
            for (row, &target) in targets.iter().enumerate() {
                surprise += log_sum_exp(logits.row(row)) - f64::from(logits.at(row, target));
            }
        }
        Ok(libm::exp(surprise / targets.len() as f64))
    }

    fn block(&self, name: &str, states: Matrix) -> Matrix {
        let linear = |layer: &str, input: &Matrix| {
            let tensor = |part| &self.tensors[&format!("{name}.{layer}.{part}")];
            input.dots(tensor("weight")).zip(tensor("bias"), |value, bias| value + bias)
        };
        let heard =
            attend(&linear("attn.c_attn", &self.normalised(&format!("{name}.ln_1"), &states)));
        let states = states.zip(&linear("attn.c_proj", &heard), |state, change| state + change);
        let hidden =
            linear("mlp.c_fc", &self.normalised(&format!("{name}.ln_2"), &states)).map(gelu);
        states.zip(&linear("mlp.c_proj", &hidden), |state, change| state + change)
    }

    fn normalised(&self, name: &str, states: &Matrix) -> Matrix {
        let (mut states, width) = (states.clone(), states.columns as f32);
        for row in states.values.chunks_mut(states.columns) {
            let mean = row.iter().sum::<f32>() / width;
            row.iter_mut().for_each(|value| *value -= mean);
            let scale = 1.0 / (dot(row, row) / width + 1e-5).sqrt();
            row.iter_mut().for_each(|value| *value *= scale);
        }
        let tensor = |part| &self.tensors[&format!("{name}.{part}")];
        states.zip(tensor("weight"), |v, gain| v * gain).zip(tensor("bias"), |v, bias| v + bias)
    }
}

/// Causal attention. Each row of `projected` holds its queries, then its keys, then its values.
fn attend(projected: &Matrix) -> Matrix {
    let width = projected.columns / 3;
    let mut heard = Matrix::zeros(projected.rows, width);
    for place in 0..projected.rows {
        for (head, sums) in heard.row_mut(place).chunks_mut(HEAD_WIDTH).enumerate() {
            let slice = |row, part: usize| {
                &projected.row(row)[part * width + head * HEAD_WIDTH..][..HEAD_WIDTH]
            };
            let fit =
                |earlier| dot(slice(place, 0), slice(earlier, 1)) / (HEAD_WIDTH as f32).sqrt();
            let fits: Vec<_> = (0..=place).map(fit).collect();
            let total = log_sum_exp(&fits) as f32;
            for (earlier, fit) in fits.into_iter().enumerate() {
                let share = libm::expf(fit - total);
                sums.iter_mut()
                    .zip(slice(earlier, 2))
                    .for_each(|(sum, value)| *sum += share * value);
            }
        }
    }
    heard
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + libm::tanhf(0.797_884_6 * (x + 0.044_715 * x * x * x)))
}

fn log_sum_exp(logits: &[f32]) -> f64 {
    let most = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f64 = logits.iter().map(|logit| f64::from(libm::expf(logit - most))).sum();
    f64::from(most) + libm::log(sum)
}

fn failure(cause: impl std::fmt::Display) -> Error {
    bad_input!("distilgpt2, which perplexity detection needs, cannot be used: {cause}")
}
