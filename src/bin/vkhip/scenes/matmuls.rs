//! How a simulation makes its matmuls, and what they have done.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use vkhip::Result;
use vkhip::hip::blas::{DataType, Element, Engine, Matmul, MatmulDesc, Operands};
use vkhip::hip::{Slice, Stream};

/// The most scratch memory that a matmul may take. It is small, since each slot's graph has its own.
pub const MOST_WORKSPACE: usize = 4 << 20;

/// How many multiplications and additions have been queued.
pub type Operations = Rc<Cell<f64>>;

#[derive(Clone)]
pub struct Matmuls {
    pub stream: Stream,
    pub precision: Precision,
    pub engine: Option<Engine>,
    /// What every product is multiplied by: 1, unless it is being sabotaged.
    pub gain: f32,
    /// Why a matmul could not be planned, or why the built-in kernel stands in for the library.
    pub library_failure: Rc<OnceCell<vkhip::Error>>,
    pub operations: Operations,
}

impl Matmuls {
    pub fn new(stream: &Stream, precision: Precision, engine: Option<Engine>, gain: f32) -> Self {
        Self {
            stream: stream.clone(),
            precision,
            engine,
            gain,
            library_failure: Rc::default(),
            operations: Rc::default(),
        }
    }

    /// A product in the precision and by the engine that were chosen.
    pub fn desc(&self, m: usize, n: usize, k: usize) -> MatmulDesc {
        let desc = MatmulDesc::new(m, n, k).tf32(self.precision == Precision::Tf32).engine(self.engine);
        desc.workspace_limit(MOST_WORKSPACE)
    }

    /// Plans a matmul. Make plans before buffers: checking a plan borrows as much memory as its operands.
    pub fn plan<I: Element, O: Element>(&self, desc: MatmulDesc) -> Result<Product<I, O>> {
        let note = |reason: &vkhip::Error| _ = self.library_failure.set(reason.clone());
        let matmul = Matmul::new(&self.stream, &desc).inspect_err(note)?;
        matmul.fallback_reason().into_iter().for_each(note);
        Ok(Product {
            matmul,
            gain: self.gain,
            each_run: vkhip::application::operations(&desc),
            operations: self.operations.clone(),
        })
    }
}

/// A planned matmul.
pub struct Product<I, O = f32> {
    matmul: Matmul<I, O>,
    gain: f32,
    each_run: f64,
    operations: Operations,
}

impl<I: Element, O: Element> Product<I, O> {
    /// `c = alpha · a · b + beta · c`.
    pub fn run<'a>(
        &self,
        stream: &Stream,
        alpha: f32,
        a: impl Into<Slice<'a, I>>,
        b: impl Into<Slice<'a, I>>,
        beta: f32,
        c: impl Into<Slice<'a, O>>,
    ) -> Result<()> {
        self.operations.update(|count| count + self.each_run);
        self.matmul.run(stream, Operands::new(a, b, c).alpha(alpha * self.gain).beta(beta))
    }
}

/// What a matmul's inputs are rounded to. State and sums are always f32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    F32,
    Tf32,
    F16,
    Bf16,
}

impl Precision {
    pub const ALL: &[Precision] = &[Precision::F32, Precision::Tf32, Precision::F16, Precision::Bf16];

    pub fn data_type(self) -> DataType {
        [DataType::F32, DataType::F32, DataType::F16, DataType::Bf16][self as usize]
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["f32", "tf32", "f16", "bf16"][*self as usize])
    }
}
