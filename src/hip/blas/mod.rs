//! Matrix multiplication: `C = activation(alpha · A · B + beta · C + bias)`.
//!
//! Matrices are row-major, as in Rust and NumPy. Describe the problem once with a [`MatmulDesc`], plan it as a
//! [`Matmul`], and run that as often as you like.
//!
//! ```
//! use vkhip::hip::blas::{Matmul, MatmulDesc, Operands};
//! # use vkhip::hip::{Backend, Buffer, Device, Stream};
//! # let device = Device::open(&Backend::Cpu.devices()?[0])?;
//! # let stream = Stream::new(&device)?;
//!
//! let a = Buffer::from_slice(&stream, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?; // 2 × 3
//! let b = Buffer::from_slice(&stream, &[1.0, 10.0, 100.0])?; // 3 × 1
//! let c = Buffer::new(&device, 2)?;
//! let matmul = Matmul::<f32>::new(&stream, &MatmulDesc::new(2, 1, 3))?;
//! matmul.run(&stream, Operands::new(&a, &b, &c).alpha(2.0))?;
//! assert_eq!(stream.download(&c)?, [642.0, 1308.0]);
//! # Ok::<(), vkhip::Error>(())
//! ```
//!
//! | Precision | Type | Sums |
//! |---|---|---|
//! | f32 | `Matmul<f32>` | f32 |
//! | tf32 | `Matmul<f32>` with [`MatmulDesc::tf32`] | f32 |
//! | f16 | `Matmul<f16>`, or `Matmul<f16, f16>` for a 16-bit result | f32 |
//! | bf16 | `Matmul<bf16>`, or `Matmul<bf16, bf16>` | f32 |

mod builtin;
mod desc;
mod matmul;
mod operands;
mod problem;
mod tile;
mod trial;

pub use desc::{Activation, DataType, Element, Engine, Layout, MatmulDesc};
pub use matmul::{Candidate, Matmul};
pub use operands::Operands;
pub(crate) use problem::{Matrix, Problem};
#[cfg(all(test, feature = "demo"))]
pub(crate) use {builtin::source as builtin_source, tile::Tile};
