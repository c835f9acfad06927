
// The push constants, bindings and helpers that all scenes' shaders share. The build appends this file to each scene's shader.

// The push constants, which must match `draw::View`. A pixel's ray is forward + u right + v up, with u and v from -1 to 1.
struct View {
    eye: vec3f,
    // Cells along each side of the grid.
    size: u32,
    right: vec3f,
    // Samples per pixel, which shaders also use as a quality level: 1 on a software renderer, and 3 on a GPU.
    samples: u32,
    up: vec3f,
    // Texels along each side of `map`.
    map_side: u32,
    forward: vec3f,
    // A value from the scene's `view_parameter`. Its meaning differs from shader to shader.
    parameter: f32,
    resolution: vec2u,
    // The planes' element format, numbered as in kernel.h. It is f32 in every 2D scene.
    format: u32,
    // A projection: `vec4f(point, 1.0) * cube` is (x w, y w, w). Here w is the point's depth, and x and y go from 0 to 1 across
    // the part of the picture that the unit cube covers.
    cube: mat3x4f,
}
var<immediate> view: View;

// The planes of the slot, the buffer shared with HIP, indexed [y * size + x]. A binding past the scene's last plane holds the
// scene's list of points, or the last plane again if there are no points.
@group(0) @binding(0) var<storage, read> plane_0: array<f32>;
@group(0) @binding(1) var<storage, read> plane_1: array<f32>;
@group(0) @binding(2) var<storage, read> plane_2: array<f32>;
@group(0) @binding(3) var<storage, read> plane_3: array<f32>;
// The output image. Shaders write colours that are already encoded as sRGB.
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;
// Scratch space between passes: an image to write (`map_out`) and then sample (`map`), and atomic counters. The counters are
// zeroed before each frame if the scene's `Drawing` sets `clears_counts`.
@group(0) @binding(5) var map_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(6) var map: texture_2d<f32>;
@group(0) @binding(7) var linear: sampler;
@group(0) @binding(8) var<storage, read_write> counts: array<atomic<u32>>;
// A non-atomic view of `counts`, for passes that only read the counters.
@group(0) @binding(9) var<storage, read> totals: array<u32>;
// Running counts of right and bad frames, for a shader that verifies its data. They persist across frames, and the host reads
// them.
struct Tally {
    right_frames: u32,
    bad_frames: u32,
}
@group(0) @binding(10) var<storage, read_write> tally: Tally;

// backdrop.wgsl has bindings 11 to 14. From 15 on, each of the scene's 3D textures has two: one to write, then one to sample.

const PI = 3.14159265;

// The direction of the ray through a point of the picture, in pixels from its top left corner.
fn ray_through(pixel: vec2f) -> vec3f {
    let at = 2.0 * pixel / vec2f(view.resolution) - 1.0;
    return normalize(view.forward + at.x * view.right - at.y * view.up);
}

// A pseudorandom number from 0 to 1, for a cell with integer coordinates.
fn hash(cell: vec2f) -> f32 {
    let bits = bitcast<vec2u>(vec2i(cell)) * vec2u(0x9e3779b1u, 0x85ebca77u);
    let mixed = (bits.x ^ bits.y ^ (bits.x >> 15)) * 0x2c1b3c6du;
    return f32(((mixed ^ (mixed >> 13)) * 0x297a2d39u) >> 8) / 16777216.0;
}

fn srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light < vec3f(0.0031308));
}

// Dithers a colour by up to half an 8-bit step, to hide banding in dark gradients.
fn dithered(pixel: vec2u, colour: vec3f) -> vec3f {
    return colour + (hash(vec2f(pixel)) - 0.5) / 255.0;
}

fn show(pixel: vec2u, colour: vec3f) {
    textureStore(picture, pixel, vec4f(dithered(pixel, colour), 1.0));
}
