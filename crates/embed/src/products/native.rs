//! rten's kernels, which pick the processor's best instructions.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::Weights;

type Executor = GemmExecutor<u8, i8, i32>;

thread_local! {
    /// Making one asks the processor what it has, which is slow in a virtual machine.
    static EXECUTOR: Executor = Executor::new();
}

struct Packed {
    matrix: PackedBMatrix<i8>,
    depth: usize,
}

pub fn pack(weights: &[i8], width: usize) -> Box<dyn Weights> {
    let depth = weights.len() / width;
    let matrix = EXECUTOR
        .with(|executor| executor.prepack_b(NdTensorView::from_data([depth, width], weights)));
    Box::new(Packed { matrix, depth })
}

impl Weights for Packed {
    fn multiply(&self, bytes: &[u8], products: &mut [i32]) {
        EXECUTOR.with(|executor| {
            // Otherwise they are packed again for each block of columns.
            let shape = [bytes.len() / self.depth, self.depth];
            let rows = executor.prepack_a(NdTensorView::from_data(shape, bytes));
            let (left, right) = (GemmInputA::Packed(&rows), GemmInputB::Packed(&self.matrix));
            let done = executor.gemm(products, left, right, GemmOptions::default());
            done.expect("the shapes are the model's");
        });
    }
}
