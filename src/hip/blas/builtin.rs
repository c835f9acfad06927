//! The host's side of `builtin.hip`, the matmul for GPUs that the vendor's library does not serve.

use super::operands::Untyped;
use super::{Activation, DataType, Problem};
use crate::Result;
use crate::hip::{Device, Kernel, Launch, Module, Stream};

/// A block of this many threads computes a square of C with this side.
const THREADS: u32 = 256;
const TILE: usize = 128;

pub(super) struct Builtin(Kernel);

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
}

/// The kernel's source, with what is fixed about `problem` defined in front of it.
pub(crate) fn source(problem: &Problem) -> String {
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
        ("THREADS", THREADS.to_string()),
        ("TILE", TILE.to_string()),
        ("ARGUMENT_BYTES", size_of::<Arguments>().to_string()),
    ];
    let definitions: String = definitions.iter().map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("{definitions}#line 1\n{}", include_str!("builtin.hip"))
}

impl Builtin {
    pub fn compile(device: &Device, problem: &Problem) -> Result<Self> {
        Module::compile(device, "builtin.hip", &source(problem))?.kernel("matmul").map(Self)
    }

    pub fn run(&self, stream: &Stream, problem: &Problem, operands: &Untyped) -> Result<()> {
        operands.check(problem)?;
        let Untyped { a, b, c, bias, alpha, beta } = *operands;
        let (bias, matrices) = (bias.map(|(bias, _)| bias), [problem.a, problem.b, problem.c]);
        let arguments = Arguments {
            addresses: [a.address, b.address, c.address, bias.map_or(0, |bias| bias.address)],
            ld: matrices.map(|matrix| matrix.ld as u64),
            batch_stride: matrices.map(|matrix| matrix.batch_stride as u64),
            shape: [problem.m, problem.n, problem.k].map(|size| size as u32),
            alpha,
            beta,
        };
        // The tiles are numbered along x alone, which has room for any shape.
        let tiles = u32::try_from(problem.m.div_ceil(TILE) * problem.n.div_ceil(TILE)).unwrap_or(u32::MAX);
        let launch = Launch::new([tiles, problem.batch as u32, 1], [THREADS, 1, 1]);
        let uses = [a, b, c].into_iter().chain(bias).map(|span| span.allocation);
        // SAFETY: `Arguments` mirrors the kernel's struct, whose size the source asserts. The operands have been checked
        // against the problem, and the kernel tests each row and column against its sizes.
        unsafe { stream.launch_using(uses, &self.0, launch, &arguments) }
    }
}
