//! What the scene has measured so far, drawn over the published curve.

use egui::{Align2, FontId, Pos2, RichText, Sense, Shape, Ui, pos2};

use super::choices::Choice;
use super::controls::buttons;
use super::style::{FAINT, HANDOFF, TRACK, said};
use crate::commands::window::action::Action;
use crate::scenes::{Chart, Settings};

pub fn show(ui: &mut Ui, chart: &Chart, settings: &Settings, size: usize, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.label(chart.title);
        ui.label(RichText::new("this run").size(11.0).color(HANDOFF));
        ui.label(RichText::new("published").size(11.0).color(FAINT));
    });
    if size < chart.least_size {
        let words = format!("They agree only from size {}. This is {size}.", chart.least_size);
        ui.label(RichText::new(said(words)).size(11.0).color(FAINT));
    }
    if chart.published_for.iter().any(|&(parameter, value)| settings.get(parameter) != value) {
        let spell = |&(parameter, value): &(&crate::scenes::Parameter, f64)| format!("{}={value}", parameter.key);
        let wanted = chart.published_for.iter().map(spell).collect::<Vec<_>>().join(" and ");
        let restart = Choice {
            name: "run with the published settings".into(),
            about: format!("The curves agree only with {wanted}. Start again with those."),
            action: Action::Restart(chart.published_for),
            current: false,
            objection: None,
        };
        ui.horizontal(|ui| buttons(ui, &[restart], actions));
    }

    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    painter.rect_filled(response.rect, 3, TRACK);
    let area = response.rect.shrink(4.0);
    let highest = chart.published.iter().chain(&chart.measured).map(|&[_, value]| value).fold(0.0, f64::max);
    let place = |&[time, value]: &[f64; 2]| -> Pos2 {
        let [across, up] = [time / chart.end(), value / highest].map(|share| share as f32);
        pos2(area.left() + across * area.width(), area.bottom() - up * area.height())
    };
    painter.add(Shape::line(chart.published.iter().map(place).collect(), (3.0, FAINT.gamma_multiply(0.7))));
    painter.add(Shape::line(chart.measured.iter().map(place).collect(), (1.5, HANDOFF)));
    if let Some(latest @ [time, value]) = chart.measured.last() {
        painter.circle_filled(place(latest), 2.5, HANDOFF);
        let words = format!("{value:.2} at t = {time:.1}");
        painter.text(area.left_top(), Align2::LEFT_TOP, words, FontId::proportional(11.0), HANDOFF);
    }
}
