//! Runs any of this crate's labs on a scripted model.

use futures::executor::block_on;
use masquerade_core::Result;
use masquerade_experiment::{Finished, Lab};
use masquerade_models::testing::WordEmbedder;
use masquerade_models::{Llm, Services, Store};

use crate::study::tests::ScriptedPython;

pub fn run_on<T: Lab>(llm: &dyn Llm, store: &Store, lab: &T) -> Result<Finished<T>> {
    let services = Services::new(llm, &WordEmbedder, store);
    block_on(lab.run(Services { python: Some(&ScriptedPython), ..services }))
}

pub fn run_fresh<T: Lab>(llm: &dyn Llm, lab: &T) -> Finished<T> {
    run_on(llm, &Store::default(), lab).unwrap()
}
