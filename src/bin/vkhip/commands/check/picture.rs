//! A scene's picture against its reference in `assets/reference/`.
//!
//! On a software device, this draws a reference:
//! `vkhip render --scene NAME --size N --precision f32 --resolution 240x150 --frames F`, as the scene's `reference` has them.

use base64::Engine as _;
use image::{Rgb, RgbImage};
use vkhip::Context;
use vkhip::display::Picture;

use super::outcome::Outcome;
use crate::draw::Quality;
use crate::engine::{Job, Runner};
use crate::scenes::{Precision, Reference};
use crate::terminal::Failure;

/// A pixel differs if a channel is this far off. Drivers round sines and filter textures differently, which moves edges.
const STEP: u8 = 20;
/// `PART` is the fraction of the pixels that may differ, and `MEAN` is the limit on the mean difference.
const PART: f64 = 0.005;
const MEAN: f64 = 2.0;

pub fn check(job: Job, context: &Context) -> Result<Outcome, Failure> {
    let Reference { png, size, frames } = job.scene.reference;
    let expected = image::load_from_memory(png).map_err(|error| Failure::new(error, "build vkhip again"))?.into_rgb8();
    let job = Job { size: Some(size), precision: Some(Precision::F32), seed: 1, ..job };
    let (width, height) = expected.dimensions();
    let drawn = Runner::new(job, context, Quality::new(true))?.picture(frames, [width, height])?;
    let actual = RgbImage::from_fn(width, height, |x, y| {
        let [red, green, blue, _] = drawn.pixels()[(y * width + x) as usize];
        Rgb([red, green, blue])
    });

    let (outcome, difference) = compare(&expected, &actual);
    let pictures = [&expected, &actual, &difference].into_iter().map(png_in_base_64).collect::<vkhip::Result<_>>()?;
    Ok(Outcome { pictures, ..outcome })
}

fn png_in_base_64(image: &RgbImage) -> vkhip::Result<String> {
    let pixels = image.pixels().map(|&Rgb([red, green, blue])| [red, green, blue, 255]).collect();
    let png = Picture::new(image.dimensions().into(), pixels)?.png()?;
    Ok(base64::engine::general_purpose::STANDARD.encode(png))
}

/// The verdict, and the difference magnified eight times.
fn compare(expected: &RgbImage, actual: &RgbImage) -> (Outcome, RgbImage) {
    let apart = |x, y| [0, 1, 2].map(|channel| expected[(x, y)][channel].abs_diff(actual[(x, y)][channel]));
    let all: Vec<_> = expected.enumerate_pixels().map(|(x, y, _)| apart(x, y).into_iter().max().unwrap_or(0)).collect();
    let part = all.iter().filter(|&&apart| apart > STEP).count() as f64 / all.len() as f64;
    let mean = all.iter().map(|&apart| f64::from(apart)).sum::<f64>() / all.len() as f64;
    let detail = format!(
        "{:.2}% of pixels differ, by {mean:.2} on average; the limits are {}% and {MEAN}",
        100.0 * part,
        100.0 * PART
    );
    let difference = RgbImage::from_fn(expected.width(), expected.height(), |x, y| {
        Rgb(apart(x, y).map(|apart| apart.saturating_mul(8)))
    });
    (Outcome::judge(part <= PART && mean <= MEAN, detail), difference)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::check::Status;

    type Pixels<'a> = &'a dyn Fn(u32, u32) -> [u8; 3];

    #[test]
    fn noise_passes_and_a_flipped_shifted_blank_or_miscoloured_picture_fails() {
        for scene in crate::scenes::ALL {
            let picture = image::load_from_memory(scene.reference.png).unwrap().into_rgb8();
            let (width, height) = picture.dimensions();
            let passes = |pixel: Pixels| {
                compare(&picture, &RgbImage::from_fn(width, height, |x, y| Rgb(pixel(x, y)))).0.status == Status::Pass
            };
            let at = |x: u32, y: u32| picture[(x.min(width - 1), y.min(height - 1))].0;
            assert!(passes(&|x, y| at(x, y).map(|value| value.saturating_add((x + y) as u8 % 4))), "{}", scene.name);
            let faults: [(&str, Pixels); 6] = [
                ("mirrored", &|x, y| at(width - 1 - x, y)),
                ("upside down", &|x, y| at(x, height - 1 - y)),
                ("shifted along", &|x, y| at(x + 1, y)),
                ("shifted up", &|x, y| at(x, y + 1)),
                ("blank", &|_, _| [0; 3]),
                ("BGR", &|x, y| [at(x, y)[2], at(x, y)[1], at(x, y)[0]]),
            ];
            for (fault, pixel) in faults {
                assert!(!passes(pixel), "{} passes {fault}", scene.name);
            }
        }
    }
}
