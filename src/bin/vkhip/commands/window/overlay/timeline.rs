//! What interop is doing: the time between pictures, and what each side and each slot did lately.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use crate::engine::Timing;

/// How many pictures' times are plotted.
pub const HISTORY: usize = 120;
const STREAM: Color32 = Color32::from_rgb(64, 200, 190);
const VULKAN: Color32 = Color32::from_rgb(160, 140, 255);
const COPYING: Color32 = Color32::from_rgb(255, 150, 50);
const WAITING: Color32 = Color32::from_gray(95);
const TRACK: Color32 = Color32::from_gray(30);
/// The room for a lane's name.
const MARGIN: f32 = 44.0;

/// From when to when, and in what colour.
type Bar = (f64, f64, Color32);

pub fn show(ui: &mut Ui, intervals: &VecDeque<f32>, timings: &[Timing], slots: usize) {
    plot(ui, intervals);
    ui.separator();
    let Some(latest) = timings.last() else {
        ui.weak("No frame has been timed yet.");
        return;
    };
    // The median, of the time from a frame's first step to its last, and of each part.
    let typical = |part: &dyn Fn(&Timing) -> f64| {
        let mut times: Vec<_> = timings.iter().rev().take(15).map(part).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    let (span, end) = (round_up(1.3 * typical(&|frame| frame.vulkan[3] - frame.stream[0])), latest.vulkan[3]);
    ui.strong(format!("The last {}", spell(span)));
    let lane = |ui: &mut Ui, name: &str, height: f32, bars: &dyn Fn(&Timing) -> Vec<Bar>| {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), Sense::hover());
        let track = response.rect.with_min_x(response.rect.left() + MARGIN);
        painter.text(
            response.rect.left_center(),
            Align2::LEFT_CENTER,
            name,
            FontId::proportional(height.min(12.0)),
            ui.visuals().text_color(),
        );
        painter.rect_filled(track, 0, TRACK);
        let x = |time: f64| track.right() - ((end - time) / span).min(1.0) as f32 * track.width();
        for (from, to, colour) in timings.iter().flat_map(bars).filter(|&(from, to, _)| to > from && to > end - span) {
            let bar = Rect::from_x_y_ranges(x(from)..=x(to), track.y_range());
            painter.rect_filled(if colour == WAITING { bar.shrink2(vec2(0.0, height / 3.0)) } else { bar }, 0, colour);
        }
    };
    let parts = |[a, b, c, d]: [f64; 4], second, third| vec![(a, b, WAITING), (b, c, second), (c, d, third)];
    lane(ui, "stream", 20.0, &|frame| parts(frame.stream, STREAM, COPYING));
    lane(ui, "Vulkan", 20.0, &|frame| parts(frame.vulkan, COPYING, VULKAN));
    // A slot is the stream's, then full and waiting, then Vulkan's, then free.
    for slot in 0..slots.min(8) {
        lane(ui, &format!("slot {slot}"), 9.0, &|&Timing { stream, vulkan, slot: used }| match used == slot {
            true => {
                vec![(stream[1], stream[3], STREAM), (stream[3], vulkan[1], WAITING), (vulkan[1], vulkan[3], VULKAN)]
            }
            false => Vec::new(),
        });
    }

    egui::Grid::new("times").min_col_width(46.0).spacing([6.0, 2.0]).show(ui, |ui| {
        ui.label("");
        for (heading, colour) in [("working", Color32::WHITE), ("handoff", COPYING), ("waiting", Color32::GRAY)] {
            ui.colored_label(colour, heading);
        }
        ui.end_row();
        for (name, colour, order) in [("stream", STREAM, [1, 2, 0]), ("Vulkan", VULKAN, [2, 1, 0])] {
            ui.colored_label(colour, name);
            for part in order {
                let times = |frame: &Timing| if colour == STREAM { frame.stream } else { frame.vulkan };
                ui.label(spell(typical(&|frame| times(frame)[part + 1] - times(frame)[part])));
            }
            ui.end_row();
        }
    });
}

fn plot(ui: &mut Ui, intervals: &VecDeque<f32>) {
    let latest = || intervals.iter().rev().take(20);
    let mean = f64::from(latest().sum::<f32>()) / latest().count().max(1) as f64;
    ui.label(
        RichText::new(format!(
            "{:.0} pictures a second, {} each",
            1.0 / mean.max(1e-9) * f64::from(mean > 0.0),
            spell(mean)
        ))
        .strong(),
    );

    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 44.0), Sense::hover());
    let (area, top) = (response.rect, round_up(1.5 * mean));
    painter.rect_filled(area, 0, TRACK);
    let point = |(age, &interval): (usize, &f32)| {
        pos2(
            area.right() - area.width() * age as f32 / HISTORY as f32,
            area.bottom() - area.height() * (interval / top as f32).min(1.0),
        )
    };
    painter.line(intervals.iter().rev().enumerate().map(point).collect(), Stroke::new(1.0, Color32::from_gray(220)));
    painter.text(
        area.left_top() + vec2(3.0, 1.0),
        Align2::LEFT_TOP,
        spell(top),
        FontId::proportional(9.0),
        Color32::GRAY,
    );
}

/// The next of 1, 2, 5, 10 and so on, so that an axis holds still.
fn round_up(seconds: f64) -> f64 {
    let decade = 10f64.powf(seconds.max(1e-4).log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|&round| round >= seconds).unwrap_or(10.0 * decade)
}

fn spell(seconds: f64) -> String {
    if seconds < 1e-3 { format!("{:.0} µs", seconds * 1e6) } else { format!("{:.1} ms", seconds * 1e3) }
}
