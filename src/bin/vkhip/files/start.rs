//! `--load`: a field, or a picture to make one from.

use std::io::Read;
use std::path::Path;

use image::imageops::{self, FilterType};

use super::npy::{self, Array, ArrayKind};
use super::photo::Photo;
use crate::terminal::Failure;

/// The largest field, in the widest type, with its header.
const MAX_BYTES: u64 = 3 * 512 * 512 * 512 * 8 + (1 << 16);

pub enum Start {
    /// An array, indexed as its [`ArrayKind`] says.
    Field {
        size: usize,
        real: Vec<f32>,
        imaginary: Option<Vec<f32>>,
    },
    Picture(Photo),
}

impl Start {
    /// A field from its real and imaginary parts at the centres of the cells.
    pub fn from_fn(size: usize, value: impl Fn(f64, f64) -> [f64; 2]) -> Self {
        let centre = |index: usize| (index as f64 + 0.5) / size as f64;
        let values = (0..size * size).map(|cell| value(centre(cell % size), centre(cell / size)));
        let (real, imaginary) = values.map(|[re, im]| (re as f32, im as f32)).unzip();
        Start::Field { size, real, imaginary: Some(imaginary) }
    }

    /// Reads a file of either kind. Its first bytes tell which, not its name.
    pub fn load(path: &Path, wanted: ArrayKind) -> Result<Self, Failure> {
        let load = || {
            let mut file = std::fs::File::open(path).map_err(|error| error.to_string())?;
            let mut bytes = Vec::new();
            (&mut file).take(16).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            let is_field = bytes.starts_with(npy::MAGIC);
            if !is_field && wanted.is_cube {
                return Err("it is not an .npy".to_owned());
            }
            if !is_field && !Photo::is_one(&bytes) {
                return Err("it is not an .npy, a PNG or a JPEG".to_owned());
            }
            file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            match is_field {
                true => npy::parse(&bytes, wanted).map(|Array { size, real, imaginary }| Start::Field {
                    size,
                    real,
                    imaginary,
                }),
                false => Photo::decode(&bytes).map(Start::Picture),
            }
        };
        let help = match wanted.is_cube {
            true => "give a velocity of finite numbers from numpy.save, indexed [component, z, y, x]",
            false => {
                "give a square array of finite numbers from numpy.save, or a PNG or JPEG; a cube is for --scene vortex"
            }
        };
        load().map_err(|cause| Failure::new(format!("cannot load {}: {cause}", path.display()), help))
    }

    /// The grid size that a field requires. A picture suits any size, and gives `None`.
    pub fn size(&self) -> Option<usize> {
        match self {
            Start::Field { size, .. } => Some(*size),
            Start::Picture(_) => None,
        }
    }

    /// A picture's colours from 0 to 1, on a grid of `size`. A field has none.
    pub fn colours(&self, size: usize) -> Vec<[f32; 3]> {
        let Start::Picture(picture) = self else { return Vec::new() };
        let resized = imageops::resize(picture, size as u32, size as u32, FilterType::Triangle);
        resized.pixels().map(|pixel| pixel.0.map(|channel| f32::from(channel) / 65535.0)).collect()
    }

    pub fn brightness(&self, size: usize) -> Vec<f32> {
        self.colours(size).into_iter().map(|[red, green, blue]| 0.2126 * red + 0.7152 * green + 0.0722 * blue).collect()
    }
}
