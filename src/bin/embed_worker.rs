//! Runs all-MiniLM-L6-v2 in plain SIMD, which every browser has.

use masquerade_embed::MiniLm;

fn main() {
    masquerade_app::worker::serve_embeddings(MiniLm::load);
}
