//! `--load`: a field, or a picture to make one from.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::path::Path;

use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageBuffer, ImageDecoder, ImageReader, Luma};

use super::npy;
use crate::{Error, Result};

/// The largest field, in the widest type, with its header.
const MAX_BYTES: u64 = 8192 * 8192 * 16 + (1 << 16);
/// How far a white pixel stands above a black one.
const PICTURE_HEIGHT: f32 = 0.004;

pub enum Start {
    Field {
        size: usize,
        values: Vec<f32>,
    },
    /// Brightness from 0 to 1, cropped to a square.
    Picture(ImageBuffer<Luma<f32>, Vec<f32>>),
}

impl Start {
    /// Reads a file of either kind. Its first bytes tell which, not its name.
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let mut file = std::fs::File::open(path).map_err(|error| error.to_string())?;
            let mut bytes = Vec::new();
            (&mut file).take(16).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            let is_field = bytes.starts_with(npy::MAGIC);
            if !is_field && !image::guess_format(&bytes).is_ok_and(|format| format.reading_enabled()) {
                return Err("it is not an .npy, a PNG or a JPEG".to_owned());
            }
            file.take(MAX_BYTES).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
            match is_field {
                true => npy::parse(&bytes).map(|(size, values)| Start::Field { size, values }),
                false => brightness(&bytes).map(Start::Picture).map_err(|error| error.to_string().replace('\n', " ")),
            }
        };
        let help = "give a square array of finite numbers from numpy.save, or a PNG or JPEG";
        load().map_err(|cause| Error::failed(format!("cannot load {}: {cause}", path.display()), help))
    }

    /// The grid size that it calls for. A picture suits any.
    pub fn size(&self) -> Option<usize> {
        match self {
            Start::Field { size, .. } => Some(*size),
            Start::Picture(_) => None,
        }
    }

    pub fn field(&self, size: usize) -> Cow<'_, [f32]> {
        match self {
            Start::Field { values, .. } => values.into(),
            Start::Picture(picture) => {
                let values = imageops::resize(picture, size as u32, size as u32, FilterType::Triangle).into_raw();
                let mean = (values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64) as f32;
                values.into_iter().map(|value| (value - mean) * PICTURE_HEIGHT).collect()
            }
        }
    }
}

fn brightness(bytes: &[u8]) -> image::ImageResult<ImageBuffer<Luma<f32>, Vec<f32>>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    let side = picture.width().min(picture.height());
    let square =
        picture.crop_imm((picture.width() - side) / 2, (picture.height() - side) / 2, side, side).into_rgba16();
    Ok(ImageBuffer::from_fn(side, side, |x, y| {
        let [red, green, blue, alpha] = square[(x, y)].0.map(|channel| f32::from(channel) / 65535.0);
        Luma([(0.2126 * red + 0.7152 * green + 0.0722 * blue) * alpha])
    }))
}
