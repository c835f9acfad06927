//! What interop is doing: what each side and each slot did lately, and for how long.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, pos2, vec2};

use super::style::{FAINT, HANDOFF, STREAM, TEXT, TRACK, VULKAN, WRONG};
use crate::engine::Timing;

const WAITING: Color32 = Color32::from_gray(95);
/// In points: the room for a lane's name, for one of its three figures, and the height of a row.
const NAMES: f32 = 48.0;
const FIGURE: f32 = 54.0;
const ROW: f32 = 20.0;
const ABOUT: &str = "Time runs to the right. The stream is HIP's queue of work, which fills a slot; Vulkan then draws \
    from it. Thin grey is waiting, orange is the handoff, and red is Vulkan reading a slot that is not its own. The lowest \
    lanes are the slots. The figures are medians for one frame.";

/// A bar's start time, end time and colour.
type Bar = (f64, f64, Color32);

pub fn show(ui: &mut Ui, timings: &[Timing], slots: usize, is_calibrated: bool) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    let area = response.on_hover_text(ABOUT).rect;
    let row = |index: f32| area.with_min_y(area.top() + index * ROW).with_max_y(area.top() + (index + 1.0) * ROW - 3.0);
    if timings.is_empty() {
        return write(&painter, row(0.0).left_center(), Align2::LEFT_CENTER, "No frame has been timed yet.", FAINT);
    }
    let has_figures = area.width() > NAMES + 6.0 * FIGURE;
    let right = area.right() - if has_figures { 3.0 * FIGURE } else { 0.0 };
    let track = |row: Rect| row.with_min_x(area.left() + NAMES).with_max_x(right);

    // The time axis spans the latest frame, from its first work to its last.
    let last_work = |frame: &Timing| frame.turns.iter().map(|turn| turn.times[3]).fold(frame.vulkan[3], f64::max);
    let span = round_up(1.3 * typical(timings, |frame| last_work(frame) - frame.own().times[1].min(frame.vulkan[1])));
    let end = timings.last().map_or(0.0, last_work);
    let lane = |track: Rect, bars: &dyn Fn(&Timing) -> Vec<Bar>| {
        painter.rect_filled(track, 2, TRACK);
        let x = |time: f64| track.right() - ((end - time) / span).clamp(0.0, 1.0) as f32 * track.width();
        for (from, to, colour) in timings.iter().flat_map(bars).filter(|&(from, to, _)| to > from && to > end - span) {
            let bar = Rect::from_x_y_ranges(x(from)..=x(to), track.y_range());
            // Widen a race's bar, so that it is never too short to see.
            let bar = if colour == WRONG { bar.with_min_x(bar.left().min(bar.right() - 4.0)) } else { bar };
            let thinning = if colour == WAITING { track.height() * 0.4 } else { 0.0 };
            painter.rect_filled(bar.shrink2(vec2(0.0, thinning)), 0, colour);
        }
    };

    let (heading, colour) = heading(timings, span, is_calibrated);
    write(
        &painter.with_clip_rect(area.with_max_x(right)),
        row(0.0).left_center(),
        Align2::LEFT_CENTER,
        &heading,
        colour,
    );
    for (index, name, colour) in [(1.0, "stream", STREAM), (2.0, "Vulkan", VULKAN), (3.0, "slots", FAINT)] {
        write(&painter, row(index).left_center(), Align2::LEFT_CENTER, name, colour);
    }
    lane(track(row(1.0)), &stream_bars);
    lane(track(row(2.0)), &vulkan_bars);
    let all_slots = track(row(3.0)).with_max_y(area.bottom());
    let shown = slots.min(8);
    for slot in 0..shown {
        let top = |slot: usize| all_slots.top() + all_slots.height() * slot as f32 / shown as f32;
        lane(all_slots.with_min_y(top(slot)).with_max_y(top(slot + 1) - 1.0), &|frame| slot_bars(frame, slot));
    }

    // Each column picks one interval of the stream's four times, and one of Vulkan's, by the index of its start.
    let columns = [("working", TEXT, 1, 2), ("handoff", HANDOFF, 2, 1), ("waiting", FAINT, 0, 0)];
    for (column, (name, colour, stream, vulkan)) in (1..).zip(columns).filter(|_| has_figures) {
        let stream = typical(timings, |frame| frame.own().times[stream + 1] - frame.own().times[stream]);
        let vulkan = typical(timings, |frame| frame.vulkan[vulkan + 1] - frame.vulkan[vulkan]);
        for (index, text) in [(0.0, name.into()), (1.0, spell(stream)), (2.0, spell(vulkan))] {
            let place = pos2(right + column as f32 * FIGURE, row(index).center().y);
            write(&painter, place, Align2::RIGHT_CENTER, &text, colour);
        }
    }
}

fn heading(timings: &[Timing], span: f64, is_calibrated: bool) -> (String, Color32) {
    let races = timings.iter().filter(|frame| frame.is_a_race).count();
    if races > 0 {
        return (format!("Vulkan read out of turn in {races} of the last {} frames", timings.len()), WRONG);
    }
    let doubt = if is_calibrated { "" } else { " · order assumed, not measured" };
    (format!("The last {}{doubt}", spell(span)), TEXT)
}

fn stream_bars(frame: &Timing) -> Vec<Bar> {
    let bars = |[free, had, computed, handed_over]: [f64; 4]| {
        [(free, had, WAITING), (had, computed, STREAM), (computed, handed_over, HANDOFF)]
    };
    frame.turns.iter().flat_map(|turn| bars(turn.times)).collect()
}

fn vulkan_bars(frame: &Timing) -> Vec<Bar> {
    let [free, started, acquired, drawn] = frame.vulkan;
    let drawing = if frame.is_a_race { WRONG } else { VULKAN };
    vec![(free, started, WAITING), (started, acquired, HANDOFF), (acquired, drawn, drawing)]
}

/// A slot is the stream's, then full and waiting, then Vulkan's, then free.
fn slot_bars(frame: &Timing, slot: usize) -> Vec<Bar> {
    let filling =
        frame.turns.iter().filter(|turn| turn.slot == slot).map(|turn| (turn.times[1], turn.times[3], STREAM));
    let (own, [_, started, _, drawn]) = (frame.own(), frame.vulkan);
    let reading = [(own.times[3], started, WAITING), (started, drawn, if frame.is_a_race { WRONG } else { VULKAN })];
    reading.into_iter().filter(|_| own.slot == slot).chain(filling).collect()
}

/// The median over the latest frames, of which there is at least one.
fn typical(timings: &[Timing], part: impl Fn(&Timing) -> f64) -> f64 {
    let mut times: Vec<_> = timings.iter().rev().take(15).map(part).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn write(painter: &egui::Painter, place: Pos2, anchor: Align2, text: &str, colour: Color32) {
    painter.text(place, anchor, text, FontId::proportional(11.5), colour);
}

/// Rounds up to 1, 2 or 5 times a power of ten, so that an axis holds still.
fn round_up(seconds: f64) -> f64 {
    let decade = 10f64.powf(seconds.max(1e-4).log10().floor());
    [1.0, 2.0, 5.0].map(|step| step * decade).into_iter().find(|&round| round >= seconds).unwrap_or(10.0 * decade)
}

fn spell(seconds: f64) -> String {
    if seconds < 1e-3 { format!("{:.0} µs", seconds * 1e6) } else { format!("{:.1} ms", seconds * 1e3) }
}
