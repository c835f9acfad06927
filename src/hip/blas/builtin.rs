//! The host's side of `builtin.hip`, the matmul for GPUs that the vendor's library does not support.

use super::operands::Untyped;
use super::tile::{THREAD_ROWS, Tile};
use super::{Activation, DataType, Matrix, Problem};
use crate::Result;
use crate::hip::{Device, Kernel, Launch, Module, Stream};

pub(super) struct Builtin {
    kernel: Kernel,
    tile: Tile,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Arguments {
    /// A, B, C and the bias.
    addresses: [u64; 4],
    ld: [u64; 3],
    batch_stride: [u64; 3],
    shape: [u32; 3],
    alpha: f32,
    beta: f32,
    has_quads: [bool; 3],
}

/// Returns the kernel's source, preceded by `#define`s for the types, layouts, epilogue and tile.
pub(crate) fn source(problem: &Problem, tile: Tile) -> String {
    let name = |data_type| match data_type {
        DataType::F32 => "float",
        DataType::F16 => "F16",
        DataType::Bf16 => "Bf16",
    };
    let definitions = [
        ("INPUT", name(problem.a.data_type).to_owned()),
        ("OUTPUT", name(problem.c.data_type).to_owned()),
        ("BIAS", name(problem.bias.unwrap_or(DataType::F32)).to_owned()),
        ("A_TRANSPOSED", problem.a.transposed.to_string()),
        ("B_TRANSPOSED", problem.b.transposed.to_string()),
        ("RELU", (problem.activation == Activation::Relu).to_string()),
        ("GELU", (problem.activation == Activation::Gelu).to_string()),
        ("HAS_BIAS", problem.bias.is_some().to_string()),
        ("TILE_ROWS", tile.rows.to_string()),
        ("TILE_COLUMNS", tile.columns.to_string()),
        ("ROWS", THREAD_ROWS.to_string()),
        ("COLUMNS", tile.thread_columns.to_string()),
        ("DEPTH", tile.depth.to_string()),
        ("ARGUMENT_BYTES", size_of::<Arguments>().to_string()),
    ];
    let definitions: String = definitions.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("{definitions}#line 1\n{}", include_str!("builtin.hip"))
}

/// Whether the kernel can use vector accesses: each stored row is whole groups of four elements, each aligned to its size.
fn has_quads(matrix: &Matrix, row_length: usize, address: u64) -> bool {
    let is_aligned = address.is_multiple_of(4 * matrix.data_type.size() as u64);
    is_aligned && [row_length, matrix.ld, matrix.batch_stride].iter().all(|count| count.is_multiple_of(4))
}

impl Builtin {
    pub fn compile(device: &Device, problem: &Problem) -> Result<Self> {
        let tile = Tile::best_for(problem);
        let kernel = Module::compile(device, "builtin.hip", &source(problem, tile))?.kernel("matmul")?;
        Ok(Self { kernel, tile })
    }

    pub fn run(&self, stream: &Stream, problem: &Problem, operands: &Untyped) -> Result<()> {
        operands.check(problem)?;
        let Untyped { a, b, c, bias, alpha, beta } = *operands;
        let bias = bias.map(|(bias, _)| bias);
        let matrices = [problem.a, problem.b, problem.c];
        let arguments = Arguments {
            addresses: [a.address, b.address, c.address, bias.map_or(0, |bias| bias.address)],
            ld: matrices.map(|matrix| matrix.ld as u64),
            batch_stride: matrices.map(|matrix| matrix.batch_stride as u64),
            shape: [problem.m, problem.n, problem.k].map(|size| size as u32),
            alpha,
            beta,
            has_quads: [
                has_quads(&problem.a, if problem.a.transposed { problem.m } else { problem.k }, a.address),
                has_quads(&problem.b, if problem.b.transposed { problem.k } else { problem.n }, b.address),
                has_quads(&problem.c, problem.n, c.address),
            ],
        };
        // The tiles are numbered along the grid's x axis alone, which is long enough for any shape.
        let tiles = u32::try_from(self.tile.count_in(problem)).unwrap_or(u32::MAX);
        let launch = Launch::new([tiles, problem.batch as u32, 1], [self.tile.threads() as u32, 1, 1]);
        let uses = [a, b, c].into_iter().chain(bias).map(|span| span.allocation);
        // SAFETY: `Arguments` mirrors the kernel's struct, whose size the source asserts. The operands have been checked
        // against the problem, and the kernel tests each row and column against its sizes.
        unsafe { stream.launch_using(uses, &self.kernel, launch, &arguments) }
    }
}
