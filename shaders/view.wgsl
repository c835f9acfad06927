
// What every scene's drawing is given. The build puts this file behind each scene's shader.

// The twin of `draw::View`. The ray through a pixel is forward + u right + v up, with u and v from -1 to 1.
struct View {
    eye: vec3f,
    // The side of the grid.
    size: u32,
    right: vec3f,
    // Rays a pixel.
    samples: u32,
    up: vec3f,
    // The side of `map` and of `counts`.
    map_side: u32,
    forward: vec3f,
    // What the scene wants its shader to know.
    parameter: f32,
    resolution: vec2u,
}
var<immediate> view: View;

// The planes of the shared buffer, indexed [y * size + x]. The stream's matmuls wrote them.
@group(0) @binding(0) var<storage, read> plane_0: array<f32>;
@group(0) @binding(1) var<storage, read> plane_1: array<f32>;
@group(0) @binding(2) var<storage, read> plane_2: array<f32>;
// The result, already encoded as sRGB.
@group(0) @binding(3) var picture: texture_storage_2d<rgba8unorm, write>;
// Scratch space between passes: counters that start each frame at zero, and an image to write and then sample.
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(5) var map_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var map: texture_2d<f32>;
@group(0) @binding(7) var bilinear: sampler;
// `counts` again, for a pass that only reads them.
@group(0) @binding(8) var<storage, read> totals: array<u32>;

// The direction of the ray through a point of the picture, in pixels from its top left corner.
fn ray_through(pixel: vec2f) -> vec3f {
    let at = 2.0 * pixel / vec2f(view.resolution) - 1.0;
    return normalize(view.forward + at.x * view.right - at.y * view.up);
}
