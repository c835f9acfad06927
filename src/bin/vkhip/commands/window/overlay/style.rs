//! How the overlay looks.

use egui::{Color32, FontId, Response, TextStyle, Ui};

pub const STREAM: Color32 = Color32::from_rgb(64, 200, 190);
pub const VULKAN: Color32 = Color32::from_rgb(160, 140, 255);
pub const HANDOFF: Color32 = Color32::from_rgb(255, 150, 50);
pub const WRONG: Color32 = Color32::from_rgb(255, 70, 70);
pub const TRACK: Color32 = Color32::from_rgb(26, 31, 42);
pub const TEXT: Color32 = Color32::from_rgb(214, 220, 230);
pub const FAINT: Color32 = Color32::from_rgb(135, 145, 162);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // A press and its release reach egui in different pictures, which on a slow device may be a second apart.
    context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    context.global_style_mut(|style| {
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = ([5.0, 4.0].into(), [5.0, 2.0].into());
        (spacing.slider_width, spacing.slider_rail_height, spacing.tooltip_width) = (96.0, 4.0, 280.0);
        spacing.indent = 12.0;
        // A scroll bar gets room of its own, or it would cover the sliders' values.
        spacing.scroll.floating_allocated_width = 6.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        (style.animation_time, style.interaction.tooltip_delay) = (0.0, 0.3);
        style.interaction.selectable_labels = false;
        for (kind, size) in [(TextStyle::Body, 12.5), (TextStyle::Button, 12.5), (TextStyle::Small, 10.0)] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }

        let visuals = &mut style.visuals;
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (Color32::from_rgb(18, 112, 140), Color32::WHITE);
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, egui::style::HandleShape::Circle);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        for (state, fill) in [(&mut widgets.inactive, [38, 45, 60]), (&mut widgets.hovered, [58, 68, 90])] {
            let fill = Color32::from_rgb(fill[0], fill[1], fill[2]);
            (state.bg_fill, state.weak_bg_fill, state.corner_radius) = (fill, fill, 4.into());
        }
    });
}

/// A dark card.
pub fn card() -> egui::Frame {
    let frame = egui::Frame::new().fill(Color32::from_rgba_unmultiplied(12, 15, 22, 240));
    frame.corner_radius(8).inner_margin(CARD_MARGIN as i8)
}

pub const CARD_MARGIN: f32 = 8.0;

/// Logs where a control is, in pixels, for whoever drives the window from outside.
pub fn placed(name: &str, response: Response) -> Response {
    let centre = response.rect.center() * response.ctx.pixels_per_point();
    log::trace!(target: "vkhip::window::overlay", "control {name:?} is at {:.0} {:.0}", centre.x, centre.y);
    response
}

/// Logs words that the overlay shows, for whoever drives the window from outside.
pub fn said(words: String) -> String {
    log::trace!(target: "vkhip::window::overlay", "the overlay says {words:?}");
    words
}

/// The greatest height that a part of a panel has had. If the part shrank, the buttons below would move from under the pointer.
#[derive(Default)]
pub struct HeldHeight(f32);

impl HeldHeight {
    pub fn show(&mut self, ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
        let height = ui.vertical(contents).response.rect.height();
        self.0 = self.0.max(height);
        ui.add_space(self.0 - height);
    }
}
