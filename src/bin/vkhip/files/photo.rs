//! A PNG or JPEG to start from. It is held once, as it was decoded, and is cropped and turned as it is read.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::metadata::Orientation;
use image::{ColorType, GenericImageView, ImageDecoder, ImageFormat, Rgb};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

/// The limit on a photo's pixels. Cameras make up to 200 million.
const MOST_PIXELS: u64 = 1 << 28;

/// A decoded picture. As a [`GenericImageView`], it is the middle square of the upright picture, laid on black.
pub struct Photo {
    bytes: Vec<u8>,
    colour: ColorType,
    /// The width and height as stored, before the picture is turned upright.
    size: [u32; 2],
    orientation: Orientation,
}

impl Photo {
    /// Whether a file that starts with these bytes is a PNG or a JPEG.
    pub fn is_one(start: &[u8]) -> bool {
        matches!(image::guess_format(start), Ok(ImageFormat::Png | ImageFormat::Jpeg))
    }

    /// Decodes a PNG or a JPEG. The error says what is wrong with the file.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        match image::guess_format(file) {
            Ok(ImageFormat::Jpeg) => Self::decode_jpeg(file),
            _ => Self::decode_png(file),
        }
    }

    fn decode_png(file: &[u8]) -> Result<Self, String> {
        let mut decoder = PngDecoder::with_limits(Cursor::new(file), Default::default()).map_err(damaged)?;
        let mut photo = Self::blank(decoder.dimensions().into(), decoder.color_type())?;
        photo.orientation = decoder.orientation().map_err(damaged)?;
        decoder.read_image(&mut photo.bytes).map_err(damaged)?;
        Ok(photo)
    }

    /// Decodes a JPEG strictly. `image` has this decoder too, but only in its lenient mode, which makes up whatever is missing.
    fn decode_jpeg(file: &[u8]) -> Result<Self, String> {
        let strict = DecoderOptions::default().set_strict_mode(true).set_max_width(1 << 16).set_max_height(1 << 16);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), strict);
        decoder.decode_headers().map_err(damaged)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        let mut photo = Self::blank([width as u32, height as u32], ColorType::Rgb8)?;
        if let Some(orientation) = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
            photo.orientation = orientation;
        }
        decoder.decode_into(&mut photo.bytes).map_err(damaged)?;
        Ok(photo)
    }

    fn blank(size: [u32; 2], colour: ColorType) -> Result<Self, String> {
        let [width, height] = size;
        let pixels = u64::from(width) * u64::from(height);
        if !(1..=MOST_PIXELS).contains(&pixels) {
            return Err(format!("it is {width} × {height}, and the limit is {MOST_PIXELS} pixels"));
        }
        let needed = pixels as usize * usize::from(colour.bytes_per_pixel());
        let bytes = bytemuck::try_zeroed_vec(needed)
            .map_err(|()| format!("there is no memory for its {width} × {height} pixels, {} MB", needed / 1_000_000))?;
        Ok(Self { bytes, colour, size, orientation: Orientation::NoTransforms })
    }

    /// Returns the index, among the stored pixels, of a pixel of the upright square.
    fn index(&self, x: u32, y: u32) -> usize {
        use Orientation::*;
        let ([width, height], side) = (self.size, self.width());
        let is_on_its_side = matches!(self.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        let (x, y) = if is_on_its_side { (y, x) } else { (x, y) };
        let (x, y) = (x + (width - side) / 2, y + (height - side) / 2);
        let mirrors_x = matches!(self.orientation, FlipHorizontal | Rotate180 | Rotate270 | Rotate270FlipH);
        let mirrors_y = matches!(self.orientation, FlipVertical | Rotate180 | Rotate90 | Rotate270FlipH);
        let x = if mirrors_x { width - 1 - x } else { x };
        let y = if mirrors_y { height - 1 - y } else { y };
        y as usize * width as usize + x as usize
    }
}

impl GenericImageView for Photo {
    type Pixel = Rgb<u16>;

    fn dimensions(&self) -> (u32, u32) {
        let side = self.size[0].min(self.size[1]);
        (side, side)
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgb<u16> {
        let channels = usize::from(self.colour.channel_count());
        let bytes = usize::from(self.colour.bytes_per_pixel());
        let pixel = &self.bytes[self.index(x, y) * bytes..];
        let channel = |index: usize| match bytes == channels {
            true => u32::from(pixel[index]) * 257,
            false => u32::from(u16::from_ne_bytes([pixel[2 * index], pixel[2 * index + 1]])),
        };
        // An even number of channels means that the last is alpha.
        let alpha = if channels % 2 == 0 { channel(channels - 1) } else { 65535 };
        let on_black = |index: usize| (channel(if channels < 3 { 0 } else { index }) * alpha / 65535) as u16;
        Rgb([on_black(0), on_black(1), on_black(2)])
    }
}

fn damaged(complaint: impl ToString) -> String {
    format!("it is cut off or damaged ({})", complaint.to_string().trim().replace('\n', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_orientation_gives_the_middle_of_the_upright_picture() {
        let stored = image::GrayImage::from_fn(7, 4, |x, y| [(10 * y + x) as u8].into());
        for orientation in (1..=8).filter_map(Orientation::from_exif) {
            let photo = Photo { bytes: stored.to_vec(), colour: ColorType::L8, size: [7, 4], orientation };
            let mut upright = image::DynamicImage::from(stored.clone());
            upright.apply_orientation(orientation);
            let square = upright.crop_imm((upright.width() - 4) / 2, (upright.height() - 4) / 2, 4, 4).into_rgb16();
            assert!(photo.pixels().all(|(x, y, pixel)| pixel == square[(x, y)]), "{orientation:?}");
        }
    }
}
