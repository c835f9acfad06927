//! Describing a matmul.

use half::{bf16, f16};

/// The type of a matrix's elements, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataType {
    /// IEEE single precision.
    F32,
    /// IEEE half precision.
    F16,
    /// bfloat16: f32's range with 8 bits of precision.
    Bf16,
}

impl DataType {
    /// The size of one element in bytes.
    pub fn size(self) -> usize {
        if self == DataType::F32 { 4 } else { 2 }
    }
}

/// A type that matrices are made of: `f32`, [`f16`](struct@f16) or [`bf16`].
pub trait Element: bytemuck::Pod + Send + Sync + sealed::Sealed {
    /// This type as a [`DataType`].
    const TYPE: DataType;
    /// Rounds `value` to the nearest value of this type.
    fn from_f32(value: f32) -> Self;
    /// Converts to `f32`, which is exact.
    fn to_f32(self) -> f32;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! element {
    ($type:ty, $name:ident, $from:expr) => {
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const TYPE: DataType = DataType::$name;
            fn from_f32(value: f32) -> Self {
                $from(value)
            }
            fn to_f32(self) -> f32 {
                self.into()
            }
        }
    };
}
element!(f32, F32, f32::from);
element!(f16, F16, f16::from_f32);
element!(bf16, Bf16, bf16::from_f32);

/// The function that is applied to each element of the result, as the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activation {
    /// No activation.
    #[default]
    None,
    /// `max(x, 0)`.
    Relu,
    /// GELU in its tanh form, as both vendors have it.
    Gelu,
}

impl Activation {
    pub(crate) fn apply(self, x: f32) -> f32 {
        match self {
            Activation::None => x,
            Activation::Relu => x.max(0.0),
            Activation::Gelu => 0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh()),
        }
    }
}

/// The implementation that computes a matmul.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// hipBLASLt, cuBLASLt, or on the CPU the `gemm` crate.
    Library,
    /// This crate's own tiled kernel, for any GPU. It uses no matrix units.
    Builtin,
}

/// How one operand lies in its buffer. The default is packed rows, with the matrices of a batch one after another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// Whether the buffer holds the operand's transpose. C cannot be transposed.
    pub transposed: bool,
    /// The leading dimension: elements from one stored row to the next.
    pub ld: Option<usize>,
    /// Elements, not bytes, from one matrix of a batch to the next.
    pub batch_stride_elements: Option<usize>,
}

impl Layout {
    /// Packed rows.
    pub const PACKED: Self = Self { transposed: false, ld: None, batch_stride_elements: None };
    /// Packed rows of the transpose.
    pub const TRANSPOSED: Self = Self { transposed: true, ..Self::PACKED };

    /// Sets [`ld`](Self::ld).
    pub fn with_ld(self, ld: usize) -> Self {
        Self { ld: Some(ld), ..self }
    }

    /// Sets [`batch_stride_elements`](Self::batch_stride_elements).
    pub fn with_batch_stride(self, elements: usize) -> Self {
        Self { batch_stride_elements: Some(elements), ..self }
    }

    /// Uses one matrix for the whole batch.
    pub fn broadcast(self) -> Self {
        self.with_batch_stride(0)
    }
}

/// A matmul of an `m × k` matrix A and a `k × n` matrix B into an `m × n` matrix C.
///
/// Sizes and leading dimensions go up to 2³¹ − 1, and a batch up to 65,535. Any size may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatmulDesc {
    pub(super) shape: [usize; 3],
    pub(super) layouts: [Layout; 3],
    pub(super) batch: usize,
    pub(super) tf32: bool,
    pub(super) activation: Activation,
    pub(super) bias: Option<DataType>,
    pub(super) workspace_limit: usize,
    pub(super) alignment: usize,
    pub(super) engine: Option<Engine>,
}

impl MatmulDesc {
    /// One product of packed matrices, with no bias or activation.
    pub fn new(m: usize, n: usize, k: usize) -> Self {
        Self {
            shape: [m, n, k],
            layouts: [Layout::PACKED; 3],
            batch: 1,
            tf32: false,
            activation: Activation::None,
            bias: None,
            workspace_limit: 32 << 20,
            alignment: 16,
            engine: None,
        }
    }

    /// Sets the layout of A in its buffer.
    pub fn a(mut self, layout: Layout) -> Self {
        self.layouts[0] = layout;
        self
    }

    /// Sets the layout of B in its buffer.
    pub fn b(mut self, layout: Layout) -> Self {
        self.layouts[1] = layout;
        self
    }

    /// Sets the layout of C in its buffer.
    pub fn c(mut self, layout: Layout) -> Self {
        self.layouts[2] = layout;
        self
    }

    /// Does `count` products in one call.
    pub fn batch(self, count: usize) -> Self {
        Self { batch: count, ..self }
    }

    /// Allows f32 inputs to be rounded to 11 bits, so that matrix units can take them. The CPU and the built-in kernel
    /// keep full precision.
    pub fn tf32(self, allowed: bool) -> Self {
        Self { tf32: allowed, ..self }
    }

    /// Adds a vector of `n` elements of this type to every row. [`Operands::bias`](super::Operands::bias) supplies the vector.
    pub fn bias(self, data_type: DataType) -> Self {
        Self { bias: Some(data_type), ..self }
    }

    /// Applies `activation` to the result.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// The most scratch memory that an algorithm may ask for. The default is 32 MiB.
    pub fn workspace_limit(self, bytes: usize) -> Self {
        Self { workspace_limit: bytes, ..self }
    }

    /// Promises that every operand starts on a multiple of `bytes`, a power of two up to 256; each run checks it.
    ///
    /// The default is 16, which the fast algorithms need and whole buffers have. With 1, any slice will do.
    pub fn alignment(self, bytes: usize) -> Self {
        Self { alignment: bytes, ..self }
    }

    /// Requires this engine. With `None`, the default, the built-in kernel stands in where the library fails.
    pub fn engine(self, engine: impl Into<Option<Engine>>) -> Self {
        Self { engine: engine.into(), ..self }
    }

    /// The multiplications and additions in one run: `2 · m · n · k` for each product of the batch.
    pub(crate) fn operations(&self) -> f64 {
        2.0 * self.batch as f64 * self.shape.iter().map(|&side| side as f64).product::<f64>()
    }
}
