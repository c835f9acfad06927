//! A camera that orbits the unit square or cube. x runs to the right, y towards the viewer as a picture's rows do, and z up.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{BVec3, Mat3, Vec2, Vec3, Vec4, vec2};

/// A little above the ripple scene's deck.
const LOWEST_EYE: f32 = 0.07;

/// The nearest and the farthest that the eye may be.
pub const DISTANCES: std::ops::RangeInclusive<f32> = 0.6..=4.0;

/// Where the eye is, as `--camera` has it: two angles in degrees, and a distance in sides of the scene.
#[derive(Clone, Copy)]
pub struct Pose {
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
}

impl std::fmt::Display for Pose {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.2},{:.2},{:.3}", self.yaw, self.pitch, self.distance)
    }
}

#[derive(Clone, Copy)]
pub struct Camera {
    yaw: f32,
    pitch: f32,
    distance: f32,
    /// The height of the point that the camera looks at.
    focus: f32,
    /// Whether the camera may go below the scene.
    is_free: bool,
    /// How far the camera turns by itself in a frame, in radians.
    drift: f32,
    /// In a window narrower than this aspect ratio, the camera sees more above and below, rather than less of the scene.
    aspect: f32,
    /// The part of the picture that the scene is fitted into, as two corners from 0 to 1. The rest shows its surroundings.
    pub stage: [Vec2; 2],
}

/// The ray through a point of the picture is `forward + u · right + v · up`, with u and v from −1 to 1.
pub struct Rays {
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
}

impl Rays {
    /// The rows of `view.cube` in `shaders/view.wgsl`.
    pub fn projection_of_the_cube(&self) -> [Vec4; 3] {
        let inverse = Mat3::from_cols(self.right, -self.up, self.forward).inverse();
        let (mut least, mut most) = (Vec2::ONE, Vec2::NEG_ONE);
        for corner in (0..8).map(|bits| Vec3::from(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0))) {
            let seen = inverse * (corner - self.eye);
            // A corner that is beside the eye or behind it could be anywhere.
            let ends = if seen.z > 0.05 { [seen.truncate() / seen.z; 2] } else { [Vec2::NEG_ONE, Vec2::ONE] };
            (least, most) = (least.min(ends[0] - 0.02), most.max(ends[1] + 0.02));
        }
        let least = least.max(Vec2::NEG_ONE);
        let most = most.min(Vec2::ONE);
        let Vec2 { x: width, y: height } = (most - least).max(vec2(1e-3, 1e-3));
        let [across, down, deep] = [0, 1, 2].map(|index| inverse.row(index).extend(-inverse.row(index).dot(self.eye)));
        [(across - least.x * deep) / width, (down - least.y * deep) / height, deep]
    }
}

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    /// Returns how far along the ray it enters and leaves the unit cube, or `None` if it misses.
    pub fn span_in_cube(self) -> Option<[f32; 2]> {
        let low = -self.origin / self.direction;
        let high = (1.0 - self.origin) / self.direction;
        let enters = low.min(high).max_element().max(0.0);
        let leaves = low.max(high).min_element();
        (enters < leaves).then_some([enters, leaves])
    }

    /// Returns the midpoint of the ray's path through the unit cube, or `None` if it misses.
    pub fn in_cube(self) -> Option<Vec3> {
        self.span_in_cube().map(|[enters, leaves]| self.origin + self.direction * (enters + leaves) / 2.0)
    }

    /// Returns the point where the ray meets the unit square, or `None` if it misses.
    pub fn on_square(self) -> Option<Vec2> {
        let point = (self.origin - self.direction * (self.origin.z / self.direction.z)).truncate();
        (self.direction.z < 0.0 && point.cmpge(Vec2::ZERO).all() && point.cmple(Vec2::ONE).all()).then_some(point)
    }
}

impl Camera {
    pub const WHOLE_PICTURE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];
    /// The square fills the picture.
    pub const OVERHEAD: Self = Self {
        yaw: 0.0,
        pitch: FRAC_PI_2,
        distance: 1.62,
        focus: 0.0,
        is_free: false,
        drift: 0.0,
        aspect: 1.0,
        stage: Self::WHOLE_PICTURE,
    };
    pub const OBLIQUE: Self =
        Self { yaw: -0.2, pitch: 0.86, distance: 1.7, focus: -0.12, aspect: 1.42, ..Self::OVERHEAD };
    pub const AROUND_A_CUBE: Self = Self {
        yaw: -0.42,
        pitch: 0.17,
        distance: 2.36,
        focus: 0.455,
        is_free: true,
        drift: 0.0006,
        aspect: 1.15,
        ..Self::OVERHEAD
    };

    pub fn pose(&self) -> Pose {
        Pose { yaw: self.yaw.to_degrees(), pitch: self.pitch.to_degrees(), distance: self.distance }
    }

    /// Puts the camera at a pose, and stops it turning by itself.
    pub fn hold_at(&mut self, Pose { yaw, pitch, distance }: Pose) {
        *self = Self { yaw: yaw.to_radians(), pitch: pitch.to_radians(), distance, drift: 0.0, ..*self };
        self.stay_above_the_deck();
    }

    /// Makes the yaw grow by this many degrees in each frame.
    pub fn turn_in_each_frame(&mut self, degrees: f32) {
        self.drift = -degrees.to_radians();
    }

    pub fn drift(&mut self, frames: usize) {
        self.yaw = (self.yaw - self.drift * frames as f32) % TAU;
    }

    /// Turns by these angles, in radians.
    pub fn orbit(&mut self, by: Vec2) {
        self.yaw -= by.x;
        self.pitch = (self.pitch + by.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.stay_above_the_deck();
    }

    /// Moves closer by this many notches of a mouse wheel.
    pub fn zoom(&mut self, notches: f32) {
        self.distance = (self.distance * 0.9f32.powf(notches)).clamp(*DISTANCES.start(), *DISTANCES.end());
        self.stay_above_the_deck();
    }

    fn stay_above_the_deck(&mut self) {
        if !self.is_free {
            self.pitch = self.pitch.max(((LOWEST_EYE - self.focus) / self.distance).asin()).max(0.2);
        }
    }

    pub fn rays(&self, [width, height]: [u32; 2]) -> Rays {
        let level = Vec3::new(self.yaw.sin(), self.yaw.cos(), 0.0);
        let back = level * self.pitch.cos() + Vec3::Z * self.pitch.sin();
        let up = Vec3::Z * self.pitch.cos() - level * self.pitch.sin();
        let [corner, opposite] = self.stage;
        let (share, centre) = (opposite - corner, corner + opposite - 1.0);
        let aspect = width as f32 * share.x / (height as f32 * share.y);
        let half_height = 0.33 * (self.aspect / aspect).max(1.0);
        let right = Vec3::new(level.y, -level.x, 0.0) * half_height * aspect / share.x;
        let up = up * half_height / share.y;
        let eye = Vec3::new(0.5, 0.5, self.focus) + back * self.distance;
        // The ray through the stage's centre is the one that goes straight ahead.
        Rays { eye, right, up, forward: -back - centre.x * right + centre.y * up }
    }

    pub fn ray_through(&self, pixel: Vec2, resolution: [u32; 2]) -> Ray {
        let Rays { eye, right, up, forward } = self.rays(resolution);
        let at = 2.0 * pixel / Vec2::from(resolution.map(|side| side as f32)) - 1.0;
        Ray { origin: eye, direction: forward + at.x * right - at.y * up }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_whole_cube_is_in_the_picture_as_the_camera_drifts_round() {
        let mut camera = Camera::AROUND_A_CUBE;
        for resolution in [[1920, 1080], [800, 800], [400, 900]].into_iter().cycle().take(300) {
            camera.drift(37);
            let Rays { eye, right, up, forward } = camera.rays(resolution);
            for corner in (0..8).map(|bits| Vec3::from(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0))) {
                let seen = Mat3::from_cols(right, up, forward).inverse() * (corner - eye);
                assert!(seen.truncate().abs().max_element() < seen.z, "{seen} at {}", camera.pose());
            }
        }
    }

    #[test]
    fn the_eye_stays_above_the_deck_however_low_and_close_it_is_taken() {
        let (mut low_first, mut close_first) = (Camera::OBLIQUE, Camera::OBLIQUE);
        low_first.orbit(Vec2::new(0.0, -9.0));
        low_first.zoom(99.0);
        close_first.zoom(99.0);
        close_first.orbit(Vec2::new(0.0, -9.0));
        assert!([low_first, close_first].iter().all(|camera| (0.06..0.08).contains(&camera.rays([4, 3]).eye.z)));
    }
}
