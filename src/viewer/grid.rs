//! An array as images in a grid: which axis is which, and which element lies where.

use super::Layout;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    pub shape: Vec<usize>,
    /// The array's axis for the images, rows, columns and channels, where it has one.
    axes: [Option<usize>; 4],
}

impl Grid {
    /// `shape` has two to four axes, and none is empty.
    pub fn new(shape: &[usize], layout: Option<Layout>) -> Result<Self> {
        let from_end = |back: usize| shape.len().checked_sub(back);
        let are_channels =
            |axis: Option<usize>| axis.is_some_and(|axis| shape.len() > 2 && matches!(shape[axis], 1 | 3 | 4));
        let guess = match () {
            () if are_channels(from_end(1)) => Layout::Hwc,
            () if are_channels(from_end(3)) => Layout::Chw,
            () => Layout::Hw,
        };
        let (axes, fits) = match layout.unwrap_or(guess) {
            Layout::Hw => ([from_end(3), from_end(2), from_end(1), None], shape.len() < 4),
            Layout::Hwc => ([4, 3, 2, 1].map(from_end), are_channels(from_end(1))),
            Layout::Chw => ([4, 2, 1, 3].map(from_end), are_channels(from_end(3))),
        };
        if !fits {
            let how = layout.map_or("in any layout".into(), |layout| format!("as {layout:?}").to_lowercase());
            let help =
                "an image has 1, 3 or 4 channels; to see more as a grid, reshape them into a batch of three axes";
            return Err(Error::invalid(format!("cannot show an array of {shape:?} {how}"), help));
        }
        Ok(Self { shape: shape.into(), axes })
    }

    /// Picks the images', rows', columns' and channels' from a value for each axis.
    pub fn pick(&self, values: &[usize], absent: usize) -> [usize; 4] {
        self.axes.map(|axis| axis.map_or(absent, |axis| values[axis]))
    }

    pub fn sizes(&self) -> [usize; 4] {
        self.pick(&self.shape, 1)
    }

    /// As many as make a batch about square, counted in images.
    pub fn columns(&self) -> usize {
        (self.sizes()[0] - 1).isqrt() + 1
    }

    /// The width and height of it all, in elements.
    pub fn size(&self) -> [u32; 2] {
        let [images, height, width, _] = self.sizes();
        [self.columns() * width, images.div_ceil(self.columns()) * height].map(|side| side as u32)
    }

    /// The image, row and column at a place, if there is one.
    pub fn element_at(&self, place: [f64; 2]) -> Option<[usize; 3]> {
        let [images, height, width, _] = self.sizes();
        let is_inside = place.iter().zip(self.size()).all(|(at, side)| (0.0..f64::from(side)).contains(at));
        let [x, y] = is_inside.then_some(place.map(|at| at as usize))?;
        let image = y / height * self.columns() + x / width;
        (image < images).then_some([image, y % height, x % width])
    }

    /// How the array itself would be indexed for that element, such as `[2, :, 10, 31]`.
    pub fn index_of(&self, element: [usize; 3]) -> String {
        let mut index = vec![":".to_owned(); self.shape.len()];
        for (axis, at) in self.axes.into_iter().zip(element) {
            axis.into_iter().for_each(|axis| index[axis] = at.to_string());
        }
        format!("[{}]", index.join(", "))
    }
}
