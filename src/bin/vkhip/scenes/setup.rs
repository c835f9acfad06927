//! What a simulation starts from.

use vkhip::Result;
use vkhip::hip::{Buffer, Stream};

use super::{Matmuls, Settings};
use crate::files::Start;

pub struct Setup<'a> {
    pub stream: &'a Stream,
    pub matmuls: &'a Matmuls,
    /// Whether the user chose a matmul engine, so that a scene must not fall back to fills.
    pub must_multiply: bool,
    pub size: usize,
    /// Elements from one plane of a slot to the next.
    pub plane_stride: usize,
    pub settings: &'a Settings,
    pub seed: u64,
    pub start: Option<&'a Start>,
}

impl Setup<'_> {
    pub fn zeros<T: bytemuck::Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::new(self.stream.device(), len)?;
        self.stream.fill(&buffer, T::zeroed())?;
        Ok(buffer)
    }
}
