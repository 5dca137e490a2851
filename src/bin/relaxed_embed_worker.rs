//! Runs all-MiniLM-L6-v2 in relaxed SIMD. `worker.js` picks it where the browser has that.

use masquerade_engine::embed::MiniLm;

fn main() {
    #[cfg(target_family = "wasm")]
    let load = MiniLm::load_relaxed;
    #[cfg(not(target_family = "wasm"))]
    let load = MiniLm::load;
    masquerade_app::worker::serve_embeddings(load);
}
