//! rten's kernels, which pick the processor's best instructions.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::Weights;

type Executor = GemmExecutor<u8, i8, i32>;

struct Packed {
    matrix: PackedBMatrix<i8>,
    depth: usize,
}

pub fn pack(weights: &[i8], width: usize) -> Box<dyn Weights> {
    let depth = weights.len() / width;
    Box::new(Packed {
        matrix: Executor::new().prepack_b(NdTensorView::from_data([depth, width], weights)),
        depth,
    })
}

impl Weights for Packed {
    fn multiply(&self, bytes: &[u8], products: &mut [i32]) {
        let rows = GemmInputA::Unpacked(NdTensorView::from_data(
            [bytes.len() / self.depth, self.depth],
            bytes,
        ));
        (Executor::new().gemm(
            products,
            rows,
            GemmInputB::Packed(&self.matrix),
            GemmOptions::default(),
        ))
        .expect("the shapes are the model's");
    }
}
