//! Where the panels go, and what that leaves for the scene. All is in points.

use egui::{Rect, vec2};

const GAP: f32 = 8.0;
const CONTROLS_WIDTH: f32 = 240.0;
const CHART: egui::Vec2 = vec2(220.0, 165.0);
const TIMELINE_HEIGHT: f32 = 104.0;
const TABS_HEIGHT: f32 = 36.0;
/// A smaller window folds its panels away behind tabs.
const ROOMY: egui::Vec2 = vec2(720.0, 440.0);

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Controls,
    Timeline,
}

/// The place of each panel. A panel whose place is `None` is not shown.
pub struct Places {
    pub tabs: Option<Rect>,
    pub controls: Option<Rect>,
    pub timeline: Option<Rect>,
    /// Where the scene is fitted. An open tab may cover it.
    pub stage: Rect,
}

impl Places {
    pub fn new(window: Rect, open: Option<Tab>, shows_plumbing: bool) -> Self {
        let inside = window.shrink(GAP);
        if window.width() < ROOMY.x || window.height() < ROOMY.y {
            let tabs = inside.with_max_y(inside.top() + TABS_HEIGHT);
            let below = inside.with_min_y(tabs.bottom() + GAP);
            return Self {
                tabs: Some(tabs),
                controls: (open == Some(Tab::Controls)).then(|| below.with_max_x(below.left() + CONTROLS_WIDTH)),
                timeline: (open == Some(Tab::Timeline)).then(|| below.with_max_y(below.top() + TIMELINE_HEIGHT)),
                stage: window,
            };
        }
        let controls = inside.with_max_x(inside.left() + CONTROLS_WIDTH);
        let rest = inside.with_min_x(controls.right() + GAP);
        let timeline = shows_plumbing.then(|| rest.with_min_y(rest.bottom() - TIMELINE_HEIGHT));
        let stage =
            window.with_min_x(controls.right()).with_max_y(timeline.map_or(window.bottom(), |timeline| timeline.top()));
        Self { tabs: None, controls: Some(controls), timeline, stage }
    }

    /// The strip at the top of the stage, below any tabs. It is `None` while a tab is open.
    pub fn above_the_scene(&self) -> Option<Rect> {
        let has_an_open_tab = self.tabs.is_some() && self.controls.or(self.timeline).is_some();
        let top = self.tabs.map_or(self.stage.top(), |tabs| tabs.bottom()) + GAP;
        (!has_an_open_tab).then(|| self.stage.shrink(GAP).with_min_y(top).with_max_y(top + CHART.y))
    }

    pub fn chart(&self) -> Option<Rect> {
        self.above_the_scene().map(|strip| strip.with_min_x(strip.right() - CHART.x))
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn panels_never_overlap_and_in_a_roomy_window_leave_the_stage_clear() {
        for size in [[200.0, 200.0], [719.0, 900.0], [720.0, 440.0], [880.0, 550.0], [1280.0, 800.0], [3000.0, 300.0]] {
            for open in [None, Some(Tab::Controls), Some(Tab::Timeline)] {
                let layout = Places::new(Rect::from_min_size(pos2(0.0, 0.0), size.into()), open, open.is_some());
                let stage = layout.tabs.is_none().then_some(layout.stage);
                let parts = [layout.tabs, layout.controls, layout.timeline, stage];
                let parts: Vec<_> = parts.into_iter().flatten().map(|part| part.shrink(0.1)).collect();
                for (index, part) in parts.iter().enumerate() {
                    assert!(parts[..index].iter().all(|other| !other.intersects(*part)), "{size:?}");
                }
            }
        }
    }

    #[test]
    fn a_tab_that_was_left_open_hides_the_chart_only_while_the_window_is_small() {
        let chart = |size| Places::new(Rect::from_min_size(pos2(0.0, 0.0), size), Some(Tab::Controls), false).chart();
        assert!(chart(vec2(700.0, 600.0)).is_none() && chart(vec2(1000.0, 600.0)).is_some());
    }

    #[test]
    fn the_scene_gets_most_of_a_default_window() {
        for size in [vec2(880.0, 550.0), vec2(1280.0, 800.0)] {
            let stage = Places::new(Rect::from_min_size(pos2(0.0, 0.0), size), None, false).stage;
            assert!(stage.area() > 0.7 * size.x * size.y && stage.height() == size.y);
        }
    }
}
