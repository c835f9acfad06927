//! How much work goes into a picture.

/// The most pixels that are drawn along a side. A larger window has them scaled up.
pub const MAX_RESOLUTION: u32 = 8192;

#[derive(Clone, Copy)]
pub struct Quality {
    pub(super) samples: u32,
    pub(super) map_side: u32,
    /// For a larger frame about this many pixels are drawn, and they are scaled up.
    pub most_pixels: Option<f64>,
}

impl Quality {
    pub fn new(software: bool) -> Self {
        let (samples, map_side) = if software { (1, 192) } else { (3, 896) };
        Self { samples, map_side, most_pixels: None }
    }

    /// The resolution to draw at for a frame of this size.
    pub fn resolution(&self, frame: [u32; 2]) -> [u32; 2] {
        let [width, height] = frame.map(f64::from);
        let scale = self.most_pixels.map_or(1.0, |most| (most / (width * height)).sqrt());
        let scale = scale.min(1.0).min(f64::from(MAX_RESOLUTION) / width.max(height));
        [width, height].map(|side| ((side * scale).round() as u32).max(1))
    }
}
