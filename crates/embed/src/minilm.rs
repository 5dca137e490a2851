//! The model's files, its tokenizer, and the batches that go through it.

use masquerade_core::{Error, Result};
use rayon::prelude::*;
use rten_text::tokenizer::{EncodeOptions, Tokenizer};
use sha2::{Digest, Sha256};

use super::network::Network;
use super::products::{self, Pack};

/// The length that the model was trained on; later tokens are cut.
const MAX_TOKENS: usize = 256;
/// rten-text counts each piece's `##` into its offset, and panics if that passes the text's end. A
/// word has at most 100 pieces, and spaces make no token.
const SLACK: usize = 200;
/// Enough to repay a read of the weights, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 96;

/// One file of the model, pinned by its hash.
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
    network: Network,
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
        Self::load_with(&weights, tokenizer, Box::new(products::pack))
    }

    /// The same vectors, sooner. A module that calls this needs a browser with relaxed SIMD.
    /// `now` is a fine clock, by which it finds the kernel that suits the processor.
    #[cfg(target_family = "wasm")]
    pub fn load_relaxed(weights: Vec<u8>, tokenizer: &[u8], now: fn() -> f64) -> Result<Self> {
        Self::load_with(&weights, tokenizer, products::relaxed_pack(now))
    }

    /// A unit vector, which is the same on every platform.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        Ok(self.network.embed(&[self.tokens(text)?]).remove(0))
    }

    /// The same vectors, in batches that are shared among the processor's cores.
    pub fn embed_all(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let (mut batches, mut filled) = (Vec::<Vec<_>>::new(), 0);
        for text in texts {
            let tokens = self.tokens(text)?;
            filled += tokens.len();
            match batches.last_mut() {
                Some(batch) if filled <= BATCH_TOKENS => batch.push(tokens),
                _ => {
                    filled = tokens.len();
                    batches.push(vec![tokens]);
                }
            }
        }
        let network = &self.network;
        let embed = |batch: &Vec<_>| network.embed(batch);
        Ok(if cfg!(target_family = "wasm") {
            batches.iter().flat_map(embed).collect()
        } else {
            batches.par_iter().flat_map_iter(embed).collect()
        })
    }

    fn load_with(weights: &[u8], tokenizer: &[u8], pack: Pack) -> Result<Self> {
        let network = Network::load(weights, pack)
            .ok_or_else(|| failure("the file is not the int8 all-MiniLM-L6-v2"))?;
        let tokenizer = Tokenizer::from_json(&String::from_utf8_lossy(tokenizer));
        Ok(Self { network, tokenizer: tokenizer.map_err(failure)? })
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let options = EncodeOptions { max_chunk_len: Some(MAX_TOKENS), overlap: 0 };
        let longest = text.split(' ').map(str::len).max().filter(|_| text.is_ascii());
        let text =
            clean(text) + &" ".repeat(longest.map_or(SLACK, |letters| SLACK.min(2 * letters)));
        let encoded = self.tokenizer.encode(text.as_str(), Some(options)).map_err(failure)?;
        Ok(encoded.token_ids().into())
    }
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
