//! `masquerade models` and `masquerade test-connection`.

use anyhow::Result;
use futures::executor::block_on;
use masquerade_models::{Model, Price};
use serde_json::json;

use crate::host::server::Server;
use crate::print::{self, Output};

#[derive(clap::Args)]
pub struct Test {
    #[command(flatten)]
    server: Server,
    /// The model's name at that address
    #[arg(long, value_name = "NAME")]
    model: String,
}

pub fn list(server: &Server) -> Result<Output> {
    let models = block_on(server.open()?.0.models())?;
    let price = |price: Price| format!("${} / ${} a million tokens", price.prompt, price.reply);
    let row = |model: &Model| vec![model.name.clone(), model.price.map(price).unwrap_or_default()];
    let mut lines = print::columns(models.iter().map(row));
    lines.push(format!("{} listed.", models.len()));
    Output::new(&json!({"models": models}), lines)
}

pub fn test(Test { server, model }: &Test) -> Result<Output> {
    let (live, base_url) = server.open()?;
    block_on(live.test(model))?;
    let line = format!("{model} at {base_url} answers.");
    Output::new(&json!({"base_url": base_url, "model": model}), vec![line])
}
