// Draws ink in a box on a floor, by order-independent splatting of tracer particles. There is no sorting and no ray marching.
//
// Each tracer is shadowed by the ink between it and the sun, attenuated by the ink between it and the eye, and splatted into one
// pixel of an offscreen "ink image". That image covers only the box, and its resolution grows with the number of tracers. Where
// tracers are sparse it is blurred more, which hides the noise.
//
// `view.parameter` is the area that one tracer of full opacity covers, with the box's side as 1.

// include box.wgsl

// The slot. `shadows` is the shadow grid, whose columns lie along the sun's rays. A cell has the optical depth from the ceiling
// to its lower face, divided by the tracers' total area. `tracers` is packed as `Shown` in ink.hip.
@group(0) @binding(0) var<storage, read> shadows: array<f32>;
@group(0) @binding(1) var<storage, read> tracers: array<vec2u>;

// For each cell of the shadow grid: the optical depth towards the sun (x), and an estimate of that towards the sky (y).
@group(0) @binding(15) var light_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(16) var light: texture_3d<f32>;
// For each cell of a grid aligned with the camera's frustum: the optical depth towards the eye.
@group(0) @binding(17) var hiding_out: texture_storage_3d<rgba16float, write>;
@group(0) @binding(18) var hiding: texture_3d<f32>;

// The ink's colours, indexed by `Colour` in scenes/vortex/pours.rs.
const PALETTE = array(
    vec3f(1.0, 0.035, 0.09), vec3f(0.02, 0.26, 1.0), vec3f(1.0, 0.52, 0.03), vec3f(0.01, 0.80, 0.62),
    vec3f(1.0, 0.17, 0.02), vec3f(0.30, 0.08, 1.0), vec3f(0.95, 0.06, 0.55), vec3f(0.35, 0.9, 0.08),
);

// The fixed-point coverage that one opaque tracer adds to `counts`. For each pixel of the ink image, `counts` has five sums: red,
// green and blue weighted by visibility, the sum of those weights, and the coverage. The coverage in each cell of the frustum
// grid follows.
const WHOLE_TRACER = 64.0;
// The depth range of the frustum grid, which is the length of the box's diagonal.
const DEEP = 1.74;

// `map` is an atlas. These are the origins of its regions, in quarters of its side. The first four regions hold colour
// premultiplied by optical depth in rgb, and the optical depth in a.
const DENSE = vec2u(0u, 0u);
const SPARSE = vec2u(2u, 0u);
// BLURRED, BLURRED_TWICE and FLOOR have half the side of DENSE and SPARSE.
const BLURRED = vec2u(0u, 2u);
const BLURRED_TWICE = vec2u(1u, 2u);
// The floor's shadow map: the optical depth towards the sun, at the bottom of the shadow grid.
const FLOOR = vec2u(2u, 2u);

// The side of the regions DENSE and SPARSE, in texels.
fn wide_side() -> u32 {
    return view.map_side / 2u;
}

fn narrow_side() -> u32 {
    return view.map_side / 4u;
}

fn write_to_map(part: vec2u, pixel: vec2u, value: vec4f) {
    textureStore(map_out, part * narrow_side() + pixel, value);
}

// The ink image's width and height: as many pixels as it covers in the picture, up to `wide_side()`.
fn image_size() -> vec2f {
    let pictures = 2.0 * abs(vec2f(dot(view.cube[0].xyz, view.right), dot(view.cube[1].xyz, view.up)));
    return clamp(round(vec2f(view.resolution) / pictures), vec2f(2.0), vec2f(f32(wide_side())));
}

fn depth_of_the_middle() -> f32 {
    return dot(view.cube[2], vec4f(0.5, 0.5, 0.5, 1.0));
}

// The optical depth of one opaque tracer at the box's centre, averaged over the whole ink image.
fn depth_of_a_tracer() -> f32 {
    let widths = vec2f(dot(view.cube[0].xyz, normalize(view.right)), dot(view.cube[1].xyz, normalize(view.up)));
    return view.parameter * abs(widths.x * widths.y) / (depth_of_the_middle() * depth_of_the_middle());
}

// Maps a point to the shadow grid. It must match `under_the_sun` in ink.hip.
fn under_the_sun(p: vec3f) -> vec3f {
    return vec3f((p.xy + vec2f(0.5, 0.25) * p.z + 0.05) / vec2f(1.6, 1.35), 1.0 - p.z);
}

fn shadow_at(cell: vec3i) -> f32 {
    let at = vec3u(clamp(cell, vec3i(0), vec3i(i32(view.size) - 1)));
    return shadows[(at.z * view.size + at.y) * view.size + at.x] * f32(cell.z >= 0);
}

// Fills `light` from `shadows`: blurs the optical depth towards the sun, and estimates ambient occlusion from the ink nearby. One
// thread for each cell of the shadow grid.
@compute @workgroup_size(8, 8)
fn filter_light(@builtin(global_invocation_id) id: vec3u) {
    if any(id >= vec3u(view.size)) {
        return;
    }
    let cell = vec3i(id);
    let reach = max(i32(view.size) / 32, 1);
    var sun = 2.0 * shadow_at(cell);
    var sky = 0.0;
    var way = vec3i(1, 0, 0);
    for (var i = 0; i < 4; i++) {
        sun += shadow_at(cell + way);
        // `shadows` is a prefix sum, so the difference of two cells is the ink in the short column between them.
        let beside = cell + reach * way;
        sky += shadow_at(beside + vec3i(0, 0, reach)) - shadow_at(beside - vec3i(0, 0, 2 * reach));
        way = vec3i(-way.y, way.x, 0);
    }
    let area = view.parameter * f32(arrayLength(&tracers)) / (1.6 * 1.35);
    textureStore(light_out, id, vec4f(area * sun / 6.0, area * max(sky, 0.0) / 4.0, 0.0, 0.0));
}

// Samples a volume at `place`. A GPU uses trilinear filtering. A software renderer (`view.samples` is 1) filters slowly, so it
// loads one nearby cell, chosen by `random`. The two loops stand in for an `if`: a software renderer executes both sides of a
// branch, but skips a loop with no iterations.
fn look_up(volume: texture_3d<f32>, place: vec3f, random: vec3f) -> vec2f {
    var value: vec2f;
    for (var i = view.samples; i < 2u; i++) {
        value = textureLoad(volume, cell_near(place, random), 0).xy;
    }
    for (var i = 1u; i < min(view.samples, 2u); i++) {
        value = textureSampleLevel(volume, linear, place, 0.0).xy;
    }
    return value;
}

// A cell near `place`, by stochastic rounding: each of the eight around it is chosen with a probability of its trilinear weight.
fn cell_near(place: vec3f, random: vec3f) -> vec3u {
    return vec3u(clamp(place * f32(view.size) + random - 0.5, vec3f(0.0), vec3f(f32(view.size - 1u))));
}

// A tracer, unpacked and projected.
struct Seen {
    place: vec3f,
    // The position in the frustum grid, from 0 to 1: rightwards, downwards, and away from the eye.
    in_frustum: vec3f,
    // The tracer's coverage of the image, relative to an opaque tracer at the box's centre. It is 0 for a tracer out of view.
    ink: f32,
    colour: u32,
}

fn see(index: u32) -> Seen {
    let words = tracers[min(index, arrayLength(&tracers) - 1u)];
    let place = vec4f(unpack2x16unorm(words.x), unpack2x16unorm(words.y).x, 1.0);
    let projected = place * view.cube;
    let in_frustum = vec3f(projected.xy / projected.z, (projected.z - depth_of_the_middle()) / DEEP + 0.5);
    let nearness = min(depth_of_the_middle() / projected.z, 3.0);
    let is_in_view = index < arrayLength(&tracers) && projected.z > 0.05 && all(in_frustum.xy >= vec2f(0.0)) && all(in_frustum.xy < vec2f(1.0));
    return Seen(place.xyz, in_frustum, select(0.0, unpack4x8unorm(words.y).z * nearness * nearness, is_in_view), words.y >> 24u);
}

// Four pseudorandom numbers from 0 to just under 1, which are the same for a tracer in every frame.
fn dither(index: u32) -> vec4f {
    let mixed = (index ^ (index >> 15u)) * 0x2c1b3c6du;
    return unpack4x8unorm((mixed ^ (mixed >> 13u)) * 0x297a2d39u) * 0.996;
}

// The index in `counts` of a cell of the frustum grid.
fn in_the_frustum(cell: vec3u) -> u32 {
    return 5u * wide_side() * wide_side() + (cell.z * view.size + cell.y) * view.size + cell.x;
}

// Splats the tracers' coverage into the frustum grid. One thread for every second tracer, whose coverage is doubled.
@compute @workgroup_size(256)
fn count_hiding(@builtin(global_invocation_id) id: vec3u) {
    let seen = see(2u * id.x);
    let random = dither(id.x);
    if seen.ink > 0.0 {
        atomicAdd(&counts[in_the_frustum(cell_near(seen.in_frustum, random.xyz))], u32(2.0 * WHOLE_TRACER * seen.ink + random.w));
    }
}

// Fills `hiding` with the optical depth towards the eye, by a prefix sum. One thread for each column of the frustum grid.
@compute @workgroup_size(8, 8)
fn sum_hiding(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(view.size)) {
        return;
    }
    let per_count = depth_of_a_tracer() * f32(view.size * view.size) / WHOLE_TRACER;
    var depth = 0.0;
    for (var z = 0u; z < view.size; z++) {
        let cell = vec3u(id.xy, z);
        // A cell's optical depth is capped, so that the front of very dense ink does not hide itself.
        let own = min(per_count * f32(totals[in_the_frustum(cell)]), 1.5);
        textureStore(hiding_out, cell, vec4f(depth + own / 2.0));
        depth += own;
    }
}

fn lit(colour: vec3f, depths: vec2f) -> vec3f {
    // Absorption is strongest in the channels that the ink's colour lacks, so transmitted light takes on that colour.
    let absorption = 1.25 - colour;
    let sun = exp(-depths.x * (0.9 + 2.4 * absorption));
    let sky = exp(-depths.y * (0.7 + 1.2 * absorption));
    return colour * (1.25 * sun + 0.3 * sky + 0.02) + 0.1 * exp(-6.0 * depths.x);
}

// Lights a tracer, and adds it to its pixel's five sums, weighted by its transmittance to the eye. One thread for each tracer.
@compute @workgroup_size(256)
fn splat(@builtin(global_invocation_id) id: vec3u) {
    let seen = see(id.x);
    if seen.ink == 0.0 {
        return;
    }
    let random = dither(id.x);
    let shows = seen.ink * (8.0 + 2040.0 * exp(-look_up(hiding, seen.in_frustum, random.xyz).x));
    // Shadow bias: half a cell because the optical depths are at the cells' lower faces, and a little more against
    // self-shadowing.
    let above = under_the_sun(seen.place) - vec3f(0.0, 0.0, 0.9 / f32(view.size));
    let glow = lit(PALETTE[seen.colour & 7u], look_up(light, above, random.zxy));
    let sums = vec4u(shows * vec4f(glow, 1.0) + random.w);
    let pixel = vec2u(seen.in_frustum.xy * image_size());
    let first = 5u * (pixel.y * wide_side() + pixel.x);
    atomicAdd(&counts[first], sums.r);
    atomicAdd(&counts[first + 1u], sums.g);
    atomicAdd(&counts[first + 2u], sums.b);
    atomicAdd(&counts[first + 3u], sums.a);
    atomicAdd(&counts[first + 4u], u32(WHOLE_TRACER * seen.ink + random.w));
}

// The index in `totals` of the first of the five sums of the pixel at `pixel + offset`, clamped to the ink image.
fn first_sum_at(pixel: vec2u, offset: vec2i) -> u32 {
    let at = vec2u(clamp(vec2i(pixel) + offset, vec2i(0), vec2i(image_size()) - 1));
    return 5u * (at.y * wide_side() + at.x);
}

// Filters the splatted sums into a colour and an optical depth. Ink with enough tracers to stay sharp goes to DENSE, and the rest
// to SPARSE, to be blurred. One thread for each pixel of the ink image.
@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    let reach = i32(min(view.samples, 2u));
    var count = 0.0;
    var shares = 0.0;
    for (var y = -reach; y <= reach; y++) {
        for (var x = abs(y) - reach; x <= reach - abs(y); x++) {
            let share = exp2(-1.05 * f32(x * x + y * y));
            count += share * f32(totals[first_sum_at(id.xy, vec2i(x, y)) + 4u]);
            shares += share;
        }
    }
    count /= shares * WHOLE_TRACER;

    // Colour gets a wider filter than coverage, because only the few tracers in front decide it. A pixel with no ink skips this.
    var shown = vec4f(0.0);
    for (var y = -reach; y <= reach && count > 0.0; y++) {
        for (var x = abs(y) - reach; x <= reach - abs(y); x++) {
            let first = first_sum_at(id.xy, vec2i(x, y));
            let sums = vec4u(totals[first], totals[first + 1u], totals[first + 2u], totals[first + 3u]);
            shown += exp2(-0.35 * f32(x * x + y * y)) * vec4f(sums);
        }
    }
    let depth = min(count * depth_of_a_tracer() * image_size().x * image_size().y, 1000.0);
    let ink = depth * vec4f(shown.rgb / max(shown.a, 1e-3), 1.0);
    let sharp = max(smoothstep(0.4, 5.0, count), smoothstep(0.5, 2.0, depth));
    write_to_map(DENSE, id.xy, sharp * ink);
    write_to_map(SPARSE, id.xy, (1.0 - sharp) * ink);
}

// Samples a region of `map` bilinearly, clamped to the region's edge. `pixel` is relative to the region, which is `side` texels
// wide.
fn from_map(part: vec2u, pixel: vec2f, side: u32) -> vec4f {
    let at = vec2f(part * narrow_side()) + clamp(pixel, vec2f(0.5), vec2f(f32(side) - 0.5));
    return textureSampleLevel(map, linear, at / f32(view.map_side), 0.0);
}

fn blurred(part: vec2u, pixel: vec2f, side: u32, reach: f32) -> vec4f {
    var sum = vec4f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += from_map(part, pixel + reach * (2.0 * vec2f(vec2u(i & 1u, i >> 1u)) - 1.0), side);
    }
    return sum / 4.0;
}

// `blur` downsamples SPARSE by two, and `blur_again` blurs the result. Each has one thread for 2 x 2 pixels of the ink image.
@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
    write_to_map(BLURRED, id.xy, blurred(SPARSE, 2.0 * vec2f(id.xy) + 1.0, wide_side(), 1.0));
}

@compute @workgroup_size(8, 8)
fn blur_again(@builtin(global_invocation_id) id: vec3u) {
    write_to_map(BLURRED_TWICE, id.xy, blurred(BLURRED, vec2f(id.xy) + 0.5, narrow_side(), 0.75));
}

// Fills the floor's shadow map. One thread for each texel of the region FLOOR.
@compute @workgroup_size(8, 8)
fn shade_floor(@builtin(global_invocation_id) id: vec3u) {
    let at = (vec2f(id.xy) + 0.5) / f32(narrow_side());
    // Averaging four taps softens the shadow.
    var depth = 0.0;
    for (var i = 0u; i < 4u; i++) {
        let offset = (vec2f(vec2u(i & 1u, i >> 1u)) - 0.5) * 0.022;
        depth += textureSampleLevel(light, linear, vec3f(at + offset, 1.0), 0.0).x;
    }
    write_to_map(FLOOR, id.xy, vec4f(depth / 4.0));
}

fn sunlight_on_floor(place: vec2f) -> f32 {
    let at = under_the_sun(vec3f(place, 0.0)).xy;
    let depth = from_map(FLOOR, at * f32(narrow_side()), narrow_side()).x;
    return 1.0 / (1.0 + 1.5 * depth * f32(all(at == saturate(at))));
}

// The ink that a ray sees: colour premultiplied by optical depth in rgb, and the optical depth in a.
fn ink_along(ray: vec3f) -> vec4f {
    let projected = vec4f(view.eye + ray, 1.0) * view.cube;
    let at = projected.xy / projected.z;
    let pixel = min(at * image_size(), image_size() - 0.5);
    let ink = from_map(DENSE, pixel, wide_side()) + from_map(BLURRED_TWICE, pixel / 2.0, narrow_side());
    return ink * f32(all(at == saturate(at)));
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.resolution) {
        return;
    }
    let ray = slanted_ray_through(vec2f(id.xy) + 0.5);
    let pixel_angle = 2.0 * length(view.up) / f32(view.resolution.y);
    let ink = ink_along(ray);
    let clear = exp(-ink.a);
    // An edge on the near side of the box is in front of the ink.
    let lines = edges(ray, span_in_box(view.eye, ray).x + 0.01, pixel_angle);
    var colour = (1.0 - clear) * ink.rgb / max(ink.a, 1e-5) + clear * surroundings(ray, pixel_angle);
    colour += 0.6 * EDGE_COLOUR * max(lines.x, clear * lines.y);
    show(id.xy, srgb(1.0 - exp(-1.5 * colour)));
}
