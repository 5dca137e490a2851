//! Runs all-MiniLM-L6-v2 in relaxed SIMD. `worker.js` picks it where the browser has that.

use masquerade_embed::MiniLm;

#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn main() {
    #[cfg(target_family = "wasm")]
    let load = |weights, tokenizer: &[u8]| MiniLm::load_relaxed(weights, tokenizer, now);
    #[cfg(not(target_family = "wasm"))]
    let load = MiniLm::load;
    masquerade_app::worker::serve_embeddings(load);
}
