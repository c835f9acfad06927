//! The buffers and factors of one matmul, and checking them against its plan.

use std::marker::PhantomData;

use super::{DataType, Element, Matrix, Problem};
use crate::hip::Slice;
use crate::hip::buffer::Span;
use crate::util::impl_debug;
use crate::{Error, Result};

/// The buffers and factors for one run of a [`Matmul`](super::Matmul).
#[derive(Clone, Copy)]
pub struct Operands<'a, I, O = f32> {
    pub(super) untyped: Untyped<'a>,
    types: PhantomData<(I, O)>,
}

#[derive(Clone, Copy)]
pub(super) struct Untyped<'a> {
    pub a: Span<'a>,
    pub b: Span<'a>,
    pub c: Span<'a>,
    pub bias: Option<(Span<'a>, DataType)>,
    pub alpha: f32,
    pub beta: f32,
}

impl<'a, I: Element, O: Element> Operands<'a, I, O> {
    /// The operands of `c = a · b`. Each buffer may be longer than the plan needs. `c` must not overlap the others.
    pub fn new(a: impl Into<Slice<'a, I>>, b: impl Into<Slice<'a, I>>, c: impl Into<Slice<'a, O>>) -> Self {
        let a = a.into().span();
        let b = b.into().span();
        let c = c.into().span();
        Self { untyped: Untyped { a, b, c, bias: None, alpha: 1.0, beta: 0.0 }, types: PhantomData }
    }

    /// Multiplies the product by `alpha`. The default is 1.
    pub fn alpha(mut self, alpha: f32) -> Self {
        self.untyped.alpha = alpha;
        self
    }

    /// Adds `beta` times the old C. The default is 0, with which C is not read.
    pub fn beta(mut self, beta: f32) -> Self {
        self.untyped.beta = beta;
        self
    }

    /// The bias, for a plan that has one.
    pub fn bias<B: Element>(mut self, bias: impl Into<Slice<'a, B>>) -> Self {
        self.untyped.bias = Some((bias.into().span(), B::TYPE));
        self
    }
}

impl Untyped<'_> {
    pub fn check(&self, problem: &Problem) -> Result<()> {
        let given = self.bias.map(|(_, data_type)| data_type);
        if given != problem.bias {
            let cause = format!("the plan's bias is {:?}, and this run's is {given:?}", problem.bias);
            return Err(Error::invalid(cause, "make `MatmulDesc::bias` and `Operands::bias` agree"));
        }
        let output = fit("C", self.c, &problem.c, problem.alignment)?;
        let bias = self.bias.zip(problem.bias_matrix()).map(|((span, _), matrix)| ("the bias", span, matrix));
        for (name, span, matrix) in [("A", self.a, problem.a), ("B", self.b, problem.b)].into_iter().chain(bias) {
            if fit(name, span, &matrix, problem.alignment)?.overlaps(&output) {
                return Err(Error::invalid(format!("C overlaps {name}"), "write the product to a buffer of its own"));
            }
        }
        Ok(())
    }
}

/// Checks that `span` is long enough and aligned for `matrix`, and returns the part that the matrix covers.
fn fit<'a>(name: &str, span: Span<'a>, matrix: &Matrix, alignment: usize) -> Result<Span<'a>> {
    let len = span.bytes / matrix.data_type.size();
    if len < matrix.reach {
        let cause = format!("{name} has {len} elements, and the plan needs {}", matrix.reach);
        return Err(Error::invalid(cause, "check the sizes, leading dimensions and batch strides"));
    }
    if matrix.reach > 0 && !span.address.is_multiple_of(alignment as u64) {
        let cause = format!("{name} does not start on a multiple of {alignment} bytes, as the plan expects");
        return Err(Error::invalid(cause, "plan it with a smaller `MatmulDesc::alignment`"));
    }
    Ok(span.first(matrix.reach * matrix.data_type.size()))
}

impl_debug!([I, O] Operands<'_, I, O>, |operands| alpha = operands.untyped.alpha, beta = operands.untyped.beta);
