//! Adding what a viewer shows to its video.

use std::sync::Mutex;

use super::colormap::BACKGROUND;
use super::view::View;
use crate::Result;
use crate::display::{Picture, Video};
use crate::util::lock;

pub(super) fn record(video: &Mutex<Option<Video>>, picture: Option<Picture>) -> Result<()> {
    let mut video = lock(video);
    let (Some(video), Some(picture)) = (video.as_mut(), picture) else { return Ok(()) };
    match video.size().filter(|&size| size != picture.size()) {
        Some(size) => video.write(&fitted(&picture, size)?),
        None => video.write(&picture),
    }
}

/// A video keeps the size of its first frame.
fn fitted(picture: &Picture, size @ [width, height]: [u32; 2]) -> Result<Picture> {
    let (view, [old_width, old_height]) = (View::fitting(picture.size(), size), picture.size().map(f64::from));
    let pixel = |x: u32, y: u32| {
        let [x, y] = view.place_of([x, y].map(|at| f64::from(at) + 0.5));
        let is_inside = (0.0..old_width).contains(&x) && (0.0..old_height).contains(&y);
        if is_inside { picture.pixels()[y as usize * old_width as usize + x as usize] } else { BACKGROUND }
    };
    Picture::new(size, (0..height).flat_map(|y| (0..width).map(move |x| pixel(x, y))).collect())
}
