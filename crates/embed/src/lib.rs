//! Sentence embeddings from all-MiniLM-L6-v2, and perplexity from distilgpt2.

mod minilm;
mod network;
mod perplexity;
mod products;
mod steps;
mod vector;

use futures::future::LocalBoxFuture;

pub use minilm::{MiniLm, ModelFile};
pub use perplexity::{Gpt2, LanguageModel};
pub use vector::{Vector, Vectors};

use masquerade_core::Result;

pub const DIMENSIONS: usize = 384;

/// Asked only for sentences that the store lacks, so a host can load the model on first use.
pub trait Embedder {
    fn embed<'a>(&'a self, texts: &'a [String]) -> LocalBoxFuture<'a, Result<Vec<Vec<f32>>>>;
}
