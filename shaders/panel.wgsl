
// Draws a 2D scene as a lit panel on a dark table, in two passes: `glow` and `draw`. The scene defines two functions of a point
// of the unit square: `emission`, a cheap estimate of the light emitted there, and `surface`, the colour for a pixel of width
// `blur`.

// The side of the glow (bloom) image, in texels. The image is in a corner of `map`, and covers -1 to 2 on each axis.
const GLOW_SIDE = 40.0;
const BEZEL = 0.012;

// The 2 x 2 cells for bilinear interpolation at a point: the first one's index, and the point's fractional position among them.
struct Cells {
    first: u32,
    within: vec2f,
}

// With `nodes`, the first and last samples lie on the edges of the square. Otherwise the samples are at cell centres.
fn cells_at(p: vec2f, nodes: bool) -> Cells {
    let size = f32(view.size);
    let at = clamp(select(p * size - 0.5, p * (size - 1.0), nodes), vec2f(0.0), vec2f(size - 1.001));
    return Cells(u32(at.y) * view.size + u32(at.x), fract(at));
}

// Point lights: `emission`, sampled on a grid of up to 20 x 20 points.
var<workgroup> lamps: array<vec3f, 400>;

// Sums the point lights at each texel of the glow image. The pass has too few threads to hide memory latency, so each workgroup
// loads the lights cooperatively into `lamps`.
@compute @workgroup_size(8, 8)
fn glow(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let across = 8u + 4u * view.samples;
    for (var i = thread; i < across * across; i += 64u) {
        lamps[i] = emission((vec2f(vec2u(i % across, i / across)) + 0.5) / f32(across));
    }
    workgroupBarrier();

    let here = (vec2f(id.xy) + 0.5) / GLOW_SIDE * 3.0 - 1.0;
    var sum = vec3f(0.0);
    for (var row = 0u; row < across; row++) {
        for (var column = 0u; column < across; column++) {
            let away = (vec2f(vec2u(column, row)) + 0.5) / f32(across) - here;
            let spread = 1.0 + dot(away, away) / 0.025;
            sum += lamps[row * across + column] / (spread * spread);
        }
    }
    textureStore(map_out, id.xy, vec4f(sum * 12.0 / f32(across * across), 1.0));
}

// The glow at `p`, smoothed by averaging four bilinear taps.
fn glow_at(p: vec2f) -> vec3f {
    let at = clamp((p + 1.0) / 3.0 * GLOW_SIDE, vec2f(1.0), vec2f(GLOW_SIDE - 1.0));
    var sum = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        sum += textureSampleLevel(map, linear, (at + vec2f(vec2u(i & 1u, i >> 1u)) - 0.5) / f32(view.map_side), 0.0).rgb;
    }
    return sum / 4.0 * (1.0 - smoothstep(0.7, 1.45, length(p - 0.5)));
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.resolution) {
        return;
    }
    let ray = ray_through(vec2f(id.xy) + 0.5);
    let distance = view.eye.z / max(-ray.z, 1e-4);
    let p = view.eye.xy + ray.xy * distance;
    let blur = 2.0 * length(view.up) / f32(view.resolution.y) * distance;
    let outside = max(abs(p.x - 0.5), abs(p.y - 0.5)) - 0.5;

    let halo = glow_at(p);
    let table = vec3f(0.002, 0.0024, 0.004) + 0.3 * halo * smoothstep(0.0, 0.05, outside);
    let bezel = (vec3f(0.05, 0.055, 0.07) * (1.1 - saturate(p.y)) + 0.5 * halo) * (0.35 + sin(PI * saturate(outside / BEZEL)));
    let around = mix(bezel, table, saturate((outside - BEZEL) / blur + 0.5));
    let light = mix(surface(saturate(p), blur) + 0.03 * halo, around, saturate(outside / blur + 0.5));
    // Tone mapping. Bright colours desaturate towards white, as on film.
    let spilt = light + 0.12 * max(max(light.r, max(light.g, light.b)) - 0.8, 0.0);
    show(id.xy, srgb(1.0 - exp(-1.7 * spilt)));
}
