//! `masquerade embed`.

use anyhow::Result;
use masquerade_embed::Embedder;

use crate::host::files;
use crate::host::model::CachedModel;
use crate::print::Output;

pub fn execute(as_json: bool) -> Result<Output> {
    let texts: Vec<_> = files::standard_input()?.lines().map(String::from).collect();
    let vectors = futures::executor::block_on(CachedModel::default().embed(&texts))?;
    let row = |vector: &Vec<f32>| {
        vector.iter().map(|value| format!("{value:.6}")).collect::<Vec<_>>().join(" ")
    };
    Output::new(&vectors, vectors.iter().filter(|_| !as_json).map(row).collect())
}
