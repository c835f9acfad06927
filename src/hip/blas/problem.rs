//! A `MatmulDesc` with its defaults filled in and its limits checked, which is what the back ends are given.

use super::{Activation, DataType, Layout, MatmulDesc};
use crate::{Error, Result};

/// A batch of matrices as they are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    pub data_type: DataType,
    pub rows: usize,
    pub columns: usize,
    pub transposed: bool,
    pub ld: usize,
    pub batch_stride: usize,
    /// The number of elements from the batch's first to its last, gaps included.
    pub reach: usize,
    /// The alignment of each matrix's start, in bytes.
    pub alignment: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Problem {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub batch: usize,
    pub a: Matrix,
    pub b: Matrix,
    pub c: Matrix,
    pub tf32: bool,
    pub activation: Activation,
    pub bias: Option<DataType>,
    pub workspace_limit: usize,
    /// The alignment of each operand's address, in bytes.
    pub alignment: usize,
}

impl Problem {
    pub fn new(desc: &MatmulDesc, input: DataType, output: DataType) -> Result<Self> {
        let MatmulDesc { shape: [m, n, k], layouts: [a, b, c], batch, tf32, activation, bias, workspace_limit, .. } =
            *desc;
        let refuse = |cause: String, help: &'static str| Err(Error::invalid(cause, help));
        if output != input && output != DataType::F32 {
            return refuse(
                format!("a matmul cannot take {input:?} and give {output:?}"),
                "give f32, or the inputs' type",
            );
        }
        if tf32 && input != DataType::F32 {
            return refuse(format!("tf32 is a way to round f32 inputs, and these are {input:?}"), "leave tf32 off");
        }
        if m.max(n).max(k) > i32::MAX as usize || batch > 65_535 {
            return refuse(
                format!("{batch} matmuls of {m} × {n} × {k} are too many"),
                "keep sizes under 2³¹ and a batch under 65,536",
            );
        }
        if !desc.alignment.is_power_of_two() || desc.alignment > 256 {
            return refuse(
                format!("an alignment of {} bytes is not allowed", desc.alignment),
                "use a power of two up to 256",
            );
        }
        if c.transposed {
            return refuse("C cannot be transposed".into(), "swap A and B and transpose both, since (AB)ᵀ = BᵀAᵀ");
        }
        let alignment = desc.alignment;
        let a = Matrix::new("A", input, [m, k], a, batch, alignment)?;
        let b = Matrix::new("B", input, [k, n], b, batch, alignment)?;
        let c = Matrix::new("C", output, [m, n], c, batch, alignment)?;
        // The matrices of C lie one after another, or side by side within each row.
        let stacked = c.reach == 0 || batch == 1 || c.batch_stride >= (m - 1) * c.ld + n;
        if !stacked && (c.batch_stride < n || (batch - 1) * c.batch_stride + n > c.ld) {
            return refuse(
                format!("the matrices of C overlap at a batch stride of {}", c.batch_stride),
                "give each its own elements",
            );
        }
        Ok(Self { m, n, k, batch, a, b, c, tf32, activation, bias, workspace_limit, alignment })
    }

    /// The bias as a matrix of one row.
    pub fn bias_matrix(&self) -> Option<Matrix> {
        let (columns, alignment) = (self.n, self.alignment.max(self.bias?.size()));
        let reach = if self.c.reach == 0 { 0 } else { columns };
        self.bias.map(|data_type| Matrix {
            data_type,
            rows: 1,
            columns,
            transposed: false,
            ld: columns,
            batch_stride: 0,
            reach,
            alignment,
        })
    }

    /// Returns the A, B and C that pose this problem to a column-major library.
    ///
    /// Read by columns, each of our matrices is its own transpose. So the library is asked for `Cᵀ = Bᵀ · Aᵀ`, and no
    /// data moves.
    pub fn column_major(&self) -> [Matrix; 3] {
        [self.b, self.a, self.c].map(|matrix| Matrix { rows: matrix.columns, columns: matrix.rows, ..matrix })
    }
}

impl Matrix {
    fn new(
        name: &str,
        data_type: DataType,
        [m, n]: [usize; 2],
        layout: Layout,
        batch: usize,
        alignment: usize,
    ) -> Result<Self> {
        let (rows, columns) = if layout.transposed { (n, m) } else { (m, n) };
        let ld = layout.ld.unwrap_or(columns);
        if ld < columns || ld > i32::MAX as usize {
            let cause = format!("{name} has rows of {columns} elements and a leading dimension of {ld}");
            return Err(Error::invalid(cause, "make it at least the length of a stored row, and under 2³¹"));
        }
        let batch_stride = if batch > 1 { layout.batch_stride_elements.unwrap_or(rows * ld) } else { 0 };
        let reach = match [batch, rows, columns].contains(&0) {
            true => Some(0),
            false => (batch - 1).checked_mul(batch_stride).and_then(|last| last.checked_add((rows - 1) * ld + columns)),
        };
        let Some(reach) = reach.filter(|&reach| reach.max(batch_stride) < 1 << 56) else {
            return Err(Error::invalid(format!("{name} is larger than any memory"), "check its sizes and strides"));
        };
        let alignment = 1 << ((batch_stride * data_type.size()) | alignment.max(data_type.size())).trailing_zeros();
        Ok(Self { data_type, rows, columns, transposed: layout.transposed, ld, batch_stride, reach, alignment })
    }

    /// Returns the offset, in elements, of row `y` and column `x` in matrix `index` of the batch.
    pub fn position(&self, index: usize, y: usize, x: usize) -> usize {
        index * self.batch_stride + if self.transposed { x * self.ld + y } else { y * self.ld + x }
    }
}
