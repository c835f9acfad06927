//! Matmul by the `gemm` crate. 16-bit types are widened first, so products and sums are in f32, as on a GPU.

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use super::Cores;
use super::handles::queue;
use crate::Result;
use crate::hip::backend::{Address, Arguments, Handle, Plan};
use crate::hip::blas::{Activation, Candidate, DataType, Matrix, Problem};

pub(super) struct GemmPlan {
    pub problem: Problem,
    pub cores: Cores,
}

impl Plan for GemmPlan {
    fn candidates(&self) -> &[Candidate] {
        &[Candidate { workspace_bytes: 0, waves: None }]
    }

    unsafe fn run(&self, stream: Handle, _: usize, arguments: Arguments) -> Result<()> {
        let problem = self.problem;
        // SAFETY: the caller's operands fit the problem, and stay allocated until this has run.
        unsafe {
            queue(&self.cores, stream, move || {
                (0..problem.batch).for_each(|index| multiply(&problem, arguments, index))
            })
        }
    }
}

/// One matrix of a batch as f32: the matrix itself if it is f32 already, or else a packed copy.
struct Wide {
    pointer: *mut f32,
    ld: usize,
    _copy: Vec<f32>,
}

impl Wide {
    /// # Safety
    /// `address` is a batch laid out as `matrix`, with more than `index` entries, which nothing else is writing.
    unsafe fn new(matrix: &Matrix, address: Address, index: usize) -> Self {
        if matrix.data_type == DataType::F32 {
            return Self { pointer: row(matrix, address, index, 0), ld: matrix.ld, _copy: Vec::new() };
        }
        let mut copy = vec![0.0; matrix.rows * matrix.columns];
        for (y, wide) in copy.chunks_exact_mut(matrix.columns.max(1)).enumerate() {
            // SAFETY: the row lies within the caller's batch.
            unsafe {
                match matrix.data_type {
                    DataType::F16 => std::slice::from_raw_parts(row::<f16>(matrix, address, index, y), wide.len())
                        .convert_to_f32_slice(wide),
                    _ => std::slice::from_raw_parts(row::<bf16>(matrix, address, index, y), wide.len())
                        .convert_to_f32_slice(wide),
                }
            }
        }
        Self { pointer: copy.as_mut_ptr(), ld: matrix.columns, _copy: copy }
    }

    /// The steps from column to column and from row to row, after any transposing.
    fn strides(&self, matrix: &Matrix) -> (isize, isize) {
        if matrix.transposed { (self.ld as isize, 1) } else { (1, self.ld as isize) }
    }
}

fn row<T>(matrix: &Matrix, address: Address, index: usize, y: usize) -> *mut T {
    (address as *mut T).wrapping_add(index * matrix.batch_stride + y * matrix.ld)
}

/// # Safety
/// As for `Plan::run`, and nothing else is using the operands.
unsafe fn multiply(problem: &Problem, arguments: Arguments, index: usize) {
    let Problem { m, n, k, .. } = *problem;
    // SAFETY: the caller's operands fit the problem, so every row read or written here lies within them.
    unsafe {
        let a = Wide::new(&problem.a, arguments.a, index);
        let b = Wide::new(&problem.b, arguments.b, index);
        let c = Wide::new(&problem.c, arguments.c, index);
        let (a_columns, a_rows) = a.strides(&problem.a);
        let (b_columns, b_rows) = b.strides(&problem.b);
        // gemm swaps the names of alpha and beta. With beta 0, C is not read, so it may hold NaN.
        let read_c = arguments.beta != 0.0;
        let beta = arguments.beta;
        let alpha = arguments.alpha;
        // gemm is fastest on a column-major C, so it is asked for Cᵀ = Bᵀ Aᵀ.
        #[rustfmt::skip]
        gemm_f32::gemm::f32::get_gemm_fn()(
            n, m, k, c.pointer, c.ld as isize, 1, read_c, b.pointer, b_rows, b_columns, a.pointer, a_rows, a_columns,
            beta, alpha, false, false, false, gemm_common::Parallelism::Rayon(0),
        );

        let bias = problem.bias_matrix().map(|matrix| Wide::new(&matrix, arguments.bias, 0));
        for y in 0..m {
            let sums = std::slice::from_raw_parts_mut(c.pointer.add(y * c.ld), n);
            if let Some(bias) = &bias {
                sums.iter_mut().zip(std::slice::from_raw_parts(bias.pointer, n)).for_each(|(sum, bias)| *sum += bias);
            }
            if problem.activation != Activation::None {
                sums.iter_mut().for_each(|sum| *sum = problem.activation.apply(*sum));
            }
            match problem.c.data_type {
                DataType::F32 => {}
                DataType::F16 => std::slice::from_raw_parts_mut(row::<f16>(&problem.c, arguments.c, index, y), n)
                    .convert_from_f32_slice(sums),
                DataType::Bf16 => std::slice::from_raw_parts_mut(row::<bf16>(&problem.c, arguments.c, index, y), n)
                    .convert_from_f32_slice(sums),
            }
        }
    }
}
