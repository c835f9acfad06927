
// The passes that prepare the slot's vorticity w for ray marching. They make filterable 3D textures, the isosurface's level, a
// coarse grid for empty-space skipping, and lighting. "Strength" is the magnitude |w|.

// The slot's planes as raw words. They hold the vorticity's components in `view.format`.
@group(0) @binding(0) var<storage, read> words_x: array<u32>;
@group(0) @binding(1) var<storage, read> words_y: array<u32>;
@group(0) @binding(2) var<storage, read> words_z: array<u32>;

// The vorticity and its strength, for each cell.
@group(0) @binding(15) var cells_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(16) var cells: texture_3d<f32>;
// For each block of 2 x 2 x 2 cells, the strength's mean, root mean square, root mean cube and largest value.
@group(0) @binding(17) var blocks_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(18) var blocks: texture_3d<f32>;
// For each brick of 8 x 8 x 8 cells, the four statistics that `blocks` has. The largest value also covers a border of one block.
@group(0) @binding(19) var bricks_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(20) var bricks: texture_3d<f32>;
// For each block near a vortex, the visibility of the sun (x) and of the sky (y).
@group(0) @binding(21) var light_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(22) var light: texture_3d<f32>;

// The direction towards the sun.
const SUN = vec3f(-0.42, 0.33, 0.8454);
// The isosurface's level, as a fraction of mean |w|^3 / mean |w|^2. That ratio is a typical vortex's strength, however little of
// the box the vortices fill.
const LEVEL = 0.74;
// The floor's shadow map extends this far beyond the box.
const APRON = 0.7;
// The side of the floor's shadow map, as a fraction of the side of `map`.
const FLOOR_MAP = 0.375;

// Decodes two cells that are adjacent along x: from `first` alone for f16 and bf16, and from both words for f32.
fn pair(first: u32, second: u32) -> vec2f {
    switch view.format {
        case 1u: { return unpack2x16float(first); }
        case 2u: { return bitcast<vec2f>(vec2u(first << 16u, first & 0xffff0000u)); }
        default: { return bitcast<vec2f>(vec2u(first, second)); }
    }
}

fn summary(sums: vec3f, count: f32, largest: f32) -> vec4f {
    let means = sums / count;
    return vec4f(means.x, sqrt(means.y), pow(means.z + 1e-30, 1.0 / 3.0), largest);
}

fn powers(roots: vec3f) -> vec3f {
    return vec3f(roots.x, roots.y * roots.y, roots.z * roots.z * roots.z);
}

// Fills `cells` and `blocks` from the slot. One thread for each block.
@compute @workgroup_size(8, 8)
fn gather(@builtin(global_invocation_id) block: vec3u) {
    if any(2u * block >= vec3u(view.size)) {
        return;
    }
    let wide = u32(view.format == 0u);
    var sums = vec3f(0.0);
    var largest = 0.0;
    for (var row = 0u; row < 4u; row++) {
        let cell = 2u * block + vec3u(0u, row & 1u, row >> 1u);
        let word = ((cell.z * view.size + cell.y) * view.size + cell.x) >> (1u - wide);
        let x = pair(words_x[word], words_x[word + wide]);
        let y = pair(words_y[word], words_y[word + wide]);
        let z = pair(words_z[word], words_z[word + wide]);
        let strength = sqrt(x * x + y * y + z * z);
        textureStore(cells_out, cell, vec4f(x[0], y[0], z[0], strength[0]));
        textureStore(cells_out, cell + vec3u(1u, 0u, 0u), vec4f(x[1], y[1], z[1], strength[1]));
        sums += powers(vec3f(strength[0])) + powers(vec3f(strength[1]));
        largest = max(largest, max(strength[0], strength[1]));
    }
    textureStore(blocks_out, block, summary(sums, 8.0, largest));
}

// Reduces `blocks` to `bricks`. One thread for each brick.
@compute @workgroup_size(8, 8)
fn summarise(@builtin(global_invocation_id) brick: vec3u) {
    if any(8u * brick >= vec3u(view.size)) {
        return;
    }
    var sums = vec3f(0.0);
    var largest = 0.0;
    for (var i = 0; i < 216; i++) {
        let offset = vec3i(i % 6, i / 6 % 6, i / 36) - 1;
        let block = textureLoad(blocks, clamp(4 * vec3i(brick) + offset, vec3i(0), vec3i(i32(view.size) / 2 - 1)), 0);
        sums += powers(block.xyz) * f32(all(offset >= vec3i(0)) && all(offset < vec3i(4)));
        largest = max(largest, block.w);
    }
    textureStore(bricks_out, brick, summary(sums, 64.0, largest));
}

var<workgroup> shares: array<vec3f, 128>;

// Reduces `bricks` to the isosurface's level, in one workgroup, and stores its reciprocal in `counts[0]`. `view.parameter`
// multiplies the level, to thin the vortices out in the transition between two flows.
@compute @workgroup_size(128)
fn choose_level(@builtin(local_invocation_index) thread: u32) {
    let side = view.size / 8u;
    var sums = vec3f(0.0);
    for (var i = thread; i < side * side * side; i += 128u) {
        sums += powers(textureLoad(bricks, vec3u(i % side, i / side % side, i / (side * side)), 0).xyz);
    }
    shares[thread] = sums;
    workgroupBarrier();
    if thread == 0u {
        for (var i = 1u; i < 128u; i++) {
            sums += shares[i];
        }
        let level = LEVEL * view.parameter * sums.z / max(sums.y, 1e-20);
        atomicStore(&counts[0], bitcast<u32>(1.0 / max(level, 1e-3)));
    }
}

// The reciprocal of the isosurface's level. A pass that uses it must call `read_level` first.
var<private> per_level: f32;

fn read_level() {
    per_level = bitcast<f32>(totals[0]);
}

// The density that blocks light at `p`: 0 in empty space, and 1 within a vortex.
fn solidity(p: vec3f) -> f32 {
    return smoothstep(0.6, 1.2, textureSampleLevel(blocks, linear, p, 0.0).x * per_level);
}

// The transmittance from `p` towards the sun, by marching a shadow ray.
fn sunlight(p: vec3f) -> f32 {
    let span = span_in_box(p, SUN);
    let stride = 2.5 / f32(view.size);
    var depth = 0.0;
    for (var t = span.x + stride; t < span.y && depth < 3.0; t += stride) {
        depth += solidity(p + t * SUN);
    }
    return exp(-1.3 * depth);
}

// Ambient occlusion: the visibility of the sky from `p`. It samples a golden-angle spiral of directions, at varied distances.
fn skylight(p: vec3f) -> f32 {
    let count = 10u * view.samples;
    var hidden = 0.0;
    for (var i = 0u; i < count; i++) {
        let height = 1.0 - 1.7 * (f32(i) + 0.5) / f32(count);
        let angle = 2.39996 * f32(i);
        let there = p + vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height) * (0.015 + 0.07 * fract(0.754878 * f32(i)));
        hidden += solidity(there) * f32(all(there == saturate(there)));
    }
    return exp(-4.5 * hidden / f32(count));
}

// Fills `light`. One thread for each block.
@compute @workgroup_size(8, 8)
fn illuminate(@builtin(global_invocation_id) block: vec3u) {
    if any(2u * block >= vec3u(view.size)) {
        return;
    }
    read_level();
    let p = (vec3f(block) + 0.5) * 2.0 / f32(view.size);
    var seen = vec2f(1.0);
    if textureSampleLevel(bricks, linear, p, 0.0).w * per_level > 0.3 {
        seen = vec2f(sunlight(p), skylight(p));
    }
    textureStore(light_out, block, vec4f(seen, 0.0, 0.0));
}

// Fills the floor's shadow map with the transmittance towards the sun. One thread for each texel.
@compute @workgroup_size(8, 8)
fn cast_shadows(@builtin(global_invocation_id) id: vec3u) {
    read_level();
    let place = (vec2f(id.xy) + 0.5) / (FLOOR_MAP * f32(view.map_side)) * (1.0 + 2.0 * APRON) - APRON;
    textureStore(map_out, id.xy, vec4f(sunlight(vec3f(place, 0.0))));
}

fn sunlight_on_floor(place: vec2f) -> f32 {
    let at = clamp((place + APRON) / (1.0 + 2.0 * APRON), vec2f(0.02), vec2f(0.98)) * FLOOR_MAP;
    // Averaging several taps softens the shadow. A software renderer takes only one.
    let count = view.samples * 3u / 2u;
    var sum = 0.0;
    for (var i = 0u; i < count; i++) {
        sum += textureSampleLevel(map, linear, at + (vec2f(vec2u(i & 1u, i >> 1u)) - 0.5) / f32(view.map_side), 0.0).x;
    }
    return sum / f32(count);
}
