//! `masquerade models` and `masquerade test-connection`.

use anyhow::Result;
use futures::executor::block_on;
use masquerade_models::Model;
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
    let row = |model: &Model| {
        let price = model
            .price
            .map(|price| format!("${} / ${} a million tokens", price.prompt, price.reply));
        vec![model.name.clone(), price.unwrap_or_default()]
    };
    let total = format!("{} listed.", models.len());
    Output::new(
        &json!({"models": models}),
        [print::columns(models.iter().map(row)), vec![total]].concat(),
    )
}

pub fn test(Test { server, model }: &Test) -> Result<Output> {
    let (live, base_url) = server.open()?;
    block_on(live.test(model))?;
    Output::new(
        &json!({"base_url": base_url, "model": model}),
        vec![format!("{model} at {base_url} answers.")],
    )
}
