//! `masquerade grade`.

use anyhow::Result;
use masquerade_core::{Kind, extract_answer};
use serde_json::json;

use crate::choices::one_of;
use crate::host::files;
use crate::print::Output;

#[derive(clap::Args)]
pub struct Args {
    /// The kind of answer to look for
    #[arg(long, value_parser = one_of([("number", Kind::Number), ("choice", Kind::Choice)]))]
    kind: Kind,
}

pub fn execute(args: &Args) -> Result<Output> {
    let answer = extract_answer(&files::standard_input()?, args.kind);
    Output::new(&json!({"answer": answer}), vec![answer.unwrap_or_else(|| "no answer".into())])
}
