//! Picking a scene by its picture.

use egui::{
    Align2, Color32, ColorImage, FontId, Rect, Sense, StrokeKind, TextureHandle, TextureOptions, Ui, pos2, vec2,
};

use super::style::{FAINT, STREAM, TEXT, placed};
use crate::commands::window::action::Action;
use crate::scenes::{self, Scene};

/// The gap between thumbnails, in points.
const GAP: f32 = 3.0;
const NAME_HEIGHT: f32 = 13.0;

pub struct Gallery(Vec<(&'static Scene, TextureHandle)>);

impl Gallery {
    pub fn new(context: &egui::Context) -> Self {
        let with_picture = |&scene: &&'static Scene| {
            let picture = image::load_from_memory(scene.thumbnail).map(|picture| picture.into_rgb8()).ok()?;
            let picture = ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], &picture);
            Some((scene, context.load_texture(scene.name, picture, TextureOptions::LINEAR)))
        };
        Self(scenes::ALL.iter().filter_map(with_picture).collect())
    }

    pub fn show(&self, ui: &mut Ui, current: &Scene, actions: &mut Vec<Action>) {
        let side = (ui.available_width() + GAP) / self.0.len() as f32 - GAP;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            for (scene, picture) in &self.0 {
                let (room, response) = ui.allocate_exact_size(vec2(side, side + NAME_HEIGHT), Sense::click());
                let square = room.with_max_y(room.top() + side);
                let is_current = scene.name == current.name;
                let brightness = if is_current || response.hovered() { 255 } else { 190 };
                let painter = ui.painter();
                let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
                painter.image(picture.id(), square, whole, Color32::from_gray(brightness));
                if is_current {
                    painter.rect_stroke(square, 2, (1.5, STREAM), StrokeKind::Inside);
                }
                let colour = if is_current { TEXT } else { FAINT };
                painter.text(
                    room.center_bottom(),
                    Align2::CENTER_BOTTOM,
                    scene.name,
                    FontId::proportional(10.0),
                    colour,
                );
                if placed(scene.name, response.on_hover_text(scene.about)).clicked() {
                    actions.push(Action::Scene(scene));
                }
            }
        });
    }
}
