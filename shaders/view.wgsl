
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
    // The side of `map`.
    map_side: u32,
    forward: vec3f,
    // What the scene wants its shader to know.
    parameter: f32,
    resolution: vec2u,
    // What the planes are made of, numbered as in kernel.h. It is f32 in every flat scene.
    format: u32,
    // A point times this is (x w, y w, w). Here w is its depth, and x and y go from 0 to 1 across what the picture shows of the unit cube.
    cube: mat3x4f,
}
var<immediate> view: View;

// The planes of the shared buffer, indexed [y * size + x]. Past the scene's last, each is its points, or else that one again.
@group(0) @binding(0) var<storage, read> plane_0: array<f32>;
@group(0) @binding(1) var<storage, read> plane_1: array<f32>;
@group(0) @binding(2) var<storage, read> plane_2: array<f32>;
@group(0) @binding(3) var<storage, read> plane_3: array<f32>;
// The result, already encoded as sRGB.
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;
// Scratch space between passes: an image to write and then sample, and counters, which a scene may have cleared for each frame.
@group(0) @binding(5) var map_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var map: texture_2d<f32>;
@group(0) @binding(7) var linear: sampler;
@group(0) @binding(8) var<storage, read_write> counts: array<atomic<u32>>;
// `counts` again, for a pass that only reads them.
@group(0) @binding(9) var<storage, read> totals: array<u32>;
// What a shader that checks its field has seen so far. It lasts, and the host reads it.
struct Tally {
    right_frames: u32,
    bad_frames: u32,
}
@group(0) @binding(10) var<storage, read_write> tally: Tally;

// Bindings 11 to 14 are backdrop.wgsl's. From 15 on come the scene's volumes, each to write and then to sample.

const PI = 3.14159265;

// The direction of the ray through a point of the picture, in pixels from its top left corner.
fn ray_through(pixel: vec2f) -> vec3f {
    let at = 2.0 * pixel / vec2f(view.resolution) - 1.0;
    return normalize(view.forward + at.x * view.right - at.y * view.up);
}

fn hash(cell: vec2f) -> f32 {
    let bits = bitcast<vec2u>(vec2i(cell)) * vec2u(0x9e3779b1u, 0x85ebca77u);
    let mixed = (bits.x ^ bits.y ^ (bits.x >> 15)) * 0x2c1b3c6du;
    return f32((mixed ^ (mixed >> 13)) * 0x297a2d39u >> 8) / 16777216.0;
}

fn srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light < vec3f(0.0031308));
}

// Against bands in the dark.
fn dithered(pixel: vec2u, colour: vec3f) -> vec3f {
    return colour + (hash(vec2f(pixel)) - 0.5) / 255.0;
}

fn show(pixel: vec2u, colour: vec3f) {
    textureStore(picture, pixel, vec4f(dithered(pixel, colour), 1.0));
}
