// Draws the pool in three passes: `refract_sun` and `gather_light` make the caustics, and `draw` traces the water. The deck
// around it is a backdrop, which `draw_deck` draws when the view changes.
//
// The water covers the unit square, with z up and its rest level at 0. The planes of the shared buffer hold its height, and its
// slopes along x and y divided by pi `view.size`. `view.parameter` is the water's depth.

// include backdrop.wgsl

const WATER = 1.333;
// The height of the deck above the water, and the width of the stones around the pool.
const RIM = 0.04;
const COPING = 0.075;
const TILES = 24.0;

const SUN = vec3f(-0.51, -0.24, 0.826);
const SUNLIGHT = vec3f(1.0, 0.92, 0.78) * 1.55;
const SKYLIGHT = vec3f(0.36, 0.50, 0.70) * 0.72;
// The water's absorption coefficients per unit length, and the colour that it scatters towards the eye.
const ABSORPTION = vec3f(3.3, 0.95, 0.52);
const SCATTER = vec3f(0.0, 0.05, 0.10);

// The caustic map covers the floor as flat water would light it, and this much more on each side.
const MARGIN = 0.06;
// The energy of one ray of sunlight, in fixed point, since only integer atomics are portable.
const RAY = 256.0;

fn depth() -> f32 {
    return clamp(view.parameter, 0.02, 0.6);
}

// ---- The surface

fn cell_of(p: vec2f) -> vec2f {
    let size = f32(view.size);
    return clamp(p * size - 0.5, vec2f(0.0), vec2f(size - 1.001));
}

fn height(p: vec2f) -> f32 {
    let cell = vec2u(cell_of(p) + 0.5);
    // A loaded field may be of any height, and has to stay in the pool.
    return clamp(plane_0[cell.y * view.size + cell.x], -0.9 * depth(), 0.9 * RIM);
}

fn slope_at(index: u32) -> vec2f {
    return vec2f(plane_1[index], plane_2[index]);
}

fn normal(p: vec2f) -> vec3f {
    let cell = cell_of(p);
    let f = fract(cell);
    let i = u32(cell.y) * view.size + u32(cell.x);
    let j = i + view.size;
    let slope = mix(mix(slope_at(i), slope_at(i + 1), f.x), mix(slope_at(j), slope_at(j + 1), f.x), f.y);
    return normalize(vec3f(-clamp(slope * PI * f32(view.size), vec2f(-2.0), vec2f(2.0)), 1.0));
}

// ---- Caustics

// The horizontal displacement of refracted sunlight per unit of depth, under a surface with normal `n`.
fn drift(n: vec3f) -> vec2f {
    let ray = refract(-SUN, n, 1.0 / WATER);
    return ray.xy / max(-ray.z, 0.2);
}

fn flat_drift() -> vec2f {
    return drift(vec3f(0.0, 0.0, 1.0));
}

// How far the sunbeam that reaches `p` passes inside the rim. Below 0, `p` is in the rim's shadow.
fn clearance(p: vec3f) -> f32 {
    let at_rim = abs(p.xy + SUN.xy / SUN.z * (RIM - p.z) - 0.5);
    return 0.5 - max(at_rim.x, at_rim.y);
}

// The number of sun rays along each side of the pool. It gives about three rays for each texel of the caustic map.
fn ray_count() -> u32 {
    return view.map_side * 3 / 2;
}

// Refracts one ray of sunlight at the surface, and splats it bilinearly into the four texels around where it hits the floor.
@compute @workgroup_size(8, 8)
fn refract_sun(@builtin(global_invocation_id) id: vec3u) {
    let p = (vec2f(id.xy) + 0.5) / f32(ray_count());
    let landing = p + (drift(normal(p)) - flat_drift()) * depth();
    let texel = (landing + MARGIN) / (1.0 + 2.0 * MARGIN) * f32(view.map_side) - 0.5;
    if any(id.xy >= vec2u(ray_count())) || !(all(texel >= vec2f(0.0)) && all(texel < vec2f(f32(view.map_side - 1)))) {
        return;
    }
    let light = RAY * smoothstep(-0.004, 0.004, clearance(vec3f(p, 0.0)));
    let f = fract(texel);
    let i = u32(texel.y) * view.map_side + u32(texel.x);
    let shares = vec4u(light * vec4f(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4f(vec2f(1.0 - f.y), vec2f(f.y)) + 0.5);
    atomicAdd(&counts[i], shares.x);
    atomicAdd(&counts[i + 1], shares.y);
    atomicAdd(&counts[i + view.map_side], shares.z);
    atomicAdd(&counts[i + view.map_side + 1], shares.w);
}

fn three_totals(i: u32) -> vec3f {
    return vec3f(vec3u(totals[i - 1], totals[i], totals[i + 1]));
}

// Filters the splatted rays into the caustic map, normalised so that flat water gives 1. The 3 x 3 filters for red and blue are
// skewed in opposite directions, to imitate chromatic dispersion.
@compute @workgroup_size(8, 8)
fn gather_light(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= vec2u(view.map_side)) {
        return;
    }
    let at = clamp(id.xy, vec2u(1), vec2u(view.map_side - 2));
    let i = at.y * view.map_side + at.x;
    let rows = mat3x3f(three_totals(i - view.map_side), three_totals(i), three_totals(i + view.map_side));
    let red = vec3f(0.14, 0.44, 0.42);
    let green = vec3f(0.27, 0.46, 0.27);
    let light = vec3f(dot(rows * red, red), dot(rows * green, green), dot(rows * red.zyx, red.zyx));
    let rays_across = f32(ray_count()) * (1.0 + 2.0 * MARGIN) / f32(view.map_side);
    textureStore(map_out, id.xy, vec4f(light / (RAY * rays_across * rays_across), 1.0));
}

// The sunlight at a point under water. On a wall it is the pattern that the beam would have made on the floor.
fn caustics(p: vec3f) -> vec3f {
    let entry = p.xy + flat_drift() * p.z;
    let focused = textureSampleLevel(map, linear, (entry + MARGIN) / (1.0 + 2.0 * MARGIN), 0.0).rgb;
    let unfocused = smoothstep(-0.004, 0.004, clearance(vec3f(entry, 0.0)));
    // The power of 1.25 exaggerates the caustics' contrast a little. They fade towards the surface.
    return mix(vec3f(unfocused), focused * sqrt(sqrt(focused)), saturate(0.35 - 1.6 * p.z / depth()));
}

// ---- Materials. `blur` is the width of a pixel on the surface, over which each edge is smoothed.

fn noise(p: vec2f) -> f32 {
    let cell = floor(p);
    let f = smoothstep(vec2f(0.0), vec2f(1.0), p - cell);
    let below = mix(hash(cell), hash(cell + vec2f(1.0, 0.0)), f.x);
    return mix(below, mix(hash(cell + vec2f(0.0, 1.0)), hash(cell + 1.0), f.x), f.y);
}

// The antialiased coverage of a pixel by grid lines at integer values of `p`. `width` and `blur` are in the units of `p`.
fn joints(p: vec2f, width: vec2f, blur: vec2f) -> f32 {
    let distance = 0.5 - abs(fract(p) - 0.5);
    let cover = saturate((0.5 * (width + blur) - distance) / blur);
    let faded = min(cover, width / blur);
    return max(faded.x, faded.y);
}

// The albedo of the glazed tiles. The walls have a dark band at the top, and the floor has a dark square border.
fn tiles(p: vec3f, n: vec3f, blur: f32) -> vec3f {
    let is_floor = n.z > 0.5;
    let uv = select(vec2f(select(p.x, p.y, abs(n.x) > 0.5), p.z - RIM), p.xy, is_floor) * TILES;
    let cell = floor(uv);
    let chance = hash(cell + 64.0 * n.xy);
    let pale = mix(vec3f(0.50, 0.74, 0.80), vec3f(0.76, 0.87, 0.86), chance);
    let deep = mix(vec3f(0.03, 0.17, 0.46), vec3f(0.08, 0.36, 0.62), chance);
    let from_centre = abs(cell + 0.5 - 0.5 * TILES);
    let border = abs(max(from_centre.x, from_centre.y) - (0.5 * TILES - 2.5)) < 0.5;
    let dark = select(cell.y > -2.5, border, is_floor);
    return mix(select(pale, deep, dark), vec3f(0.22, 0.33, 0.38), joints(uv, vec2f(0.06), vec2f(blur * TILES)));
}

// Limestone around the pool, and teak planks beyond it. `grain` is noise at `grain_position(p)`.
fn deck(p: vec2f, grain: f32, blur: f32) -> vec3f {
    let away = abs(p - 0.5) - 0.5;
    let out = max(away.x, away.y);
    let along = select(p.x, p.y, away.x > away.y);

    let stone_cell = vec2f(clamp(along, 0.001, 0.999) * 6.0, out / COPING);
    let mitre = saturate(1.0 - abs(away.x - away.y) / (blur + 0.002)) * 0.002 / (blur + 0.002);
    let stone_joints = max(joints(vec2f(stone_cell.x, 0.5), vec2f(0.012), vec2f(blur * 6.0)) * step(abs(along - 0.5), 0.49), mitre);
    let side = select(vec2f(0.0, sign(p.y - 0.5)), vec2f(sign(p.x - 0.5), 0.0), away.x > away.y);
    let shade = 0.80 + 0.20 * hash(floor(stone_cell.x) + 16.0 * side) + 0.12 * grain;
    let stone = vec3f(0.74, 0.65, 0.52) * shade * (1.0 - 0.6 * stone_joints);
    // Both edges of the stones are rounded off.
    let tilt = pow(saturate(1.0 - (COPING - out) / 0.012), 2.0) - pow(saturate(1.0 - out / 0.016), 2.0);
    let n = normalize(vec3f(side * tilt * 1.3, 1.0));

    let row = floor(p.y / 0.07);
    let plank = vec2f(p.x / 0.9 + hash(vec2f(row, 7.0)), p.y / 0.07);
    let tone = 0.55 * hash(floor(plank)) + 0.45 * grain;
    let gaps = joints(plank, vec2f(0.003, 0.06), blur / vec2f(0.9, 0.07));
    let in_corner = mix(0.45, 1.0, smoothstep(0.0, 0.022, out - COPING));
    let teak = mix(vec3f(0.045, 0.024, 0.014), vec3f(0.135, 0.078, 0.042), tone) * (1.0 - 0.85 * gaps) * in_corner;

    let lit_stone = stone * (SUNLIGHT * saturate(dot(n, SUN)) + SKYLIGHT) * 0.56;
    // A spotlight falloff: the light is brightest at the pool, and fades across the deck.
    let spot = 1.0 / (1.0 + 5.0 * pow(max(length(p - 0.5) - 0.62, 0.0), 2.0));
    return mix(lit_stone, teak * (SUNLIGHT * SUN.z * spot * spot + SKYLIGHT * spot), saturate((out - COPING) / blur + 0.5));
}

fn grain_position(p: vec2f) -> vec2f {
    let on_stone = all(abs(p - 0.5) < vec2f(0.5 + COPING));
    return select(vec2f(p.x * 7.0 + 13.0 * floor(p.y / 0.07), p.y * 190.0), p * 240.0, on_stone);
}

fn sky(ray: vec3f) -> vec3f {
    let cloud = noise(ray.xy / (ray.z + 0.35) * 2.6 + vec2f(3.3, 1.7));
    let clear = mix(vec3f(1.3, 1.7, 2.1), vec3f(0.05, 0.3, 0.95), sqrt(saturate(ray.z)));
    let off_sun = 1.0 - dot(ray, SUN);
    let sun = 260.0 * (1.0 - smoothstep(0.0012, 0.0042, off_sun)) + 10.0 / (1.0 + 9000.0 * off_sun * off_sun * off_sun + 60.0 * off_sun);
    return mix(clear, vec3f(2.2, 3.3, 3.9), smoothstep(0.58, 0.9, cloud)) + SUNLIGHT * sun;
}

// ---- Tracing

struct Hit {
    distance: f32,
    normal: vec3f,
}

// Where a ray inside the pool meets a wall or the floor.
fn basin(p: vec3f, ray: vec3f) -> Hit {
    let forwards = ray >= vec3f(0.0);
    let bound = select(vec3f(0.0, 0.0, -depth()), vec3f(1.0, 1.0, 100.0), forwards);
    let t = abs(bound - p) / max(abs(ray), vec3f(1e-6));
    let nearest = min(t.x, min(t.y, t.z));
    let axis = select(select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), t.y == nearest), vec3f(1.0, 0.0, 0.0), t.x == nearest);
    return Hit(nearest, select(axis, -axis, forwards));
}

// The light that leaves a point of the basin, whether above the water or below.
fn lit_basin(p: vec3f, n: vec3f, wet: bool, blur: f32) -> vec3f {
    let under = max(-p.z, 0.0);
    let beam = select(SUN, normalize(vec3f(-flat_drift(), 1.0)), wet);
    let sunlight = select(vec3f(smoothstep(-0.002, 0.002, clearance(p) + 0.003)), caustics(p), wet);
    // Ambient occlusion darkens the corners, and the walls get a constant bounce light from the floor.
    let gaps = vec3f(0.5 - abs(p.xy - 0.5), p.z + depth()) + abs(n);
    let open = 0.55 + 0.45 * smoothstep(0.0, 0.12, min(gaps.x, min(gaps.y, gaps.z)));
    let bounce = (1.0 - n.z) * vec3f(0.10, 0.20, 0.22);
    let light = SUNLIGHT * sunlight * saturate(dot(n, beam)) * 0.42 + (0.8 * SKYLIGHT + bounce) * open;
    return tiles(p, n, blur) * light * exp(-ABSORPTION * under / beam.z);
}

// A primary ray, and the point where it meets the plane of the deck.
struct Sight {
    ray: vec3f,
    at: vec2f,
    // The width of the sample's footprint on that plane.
    blur: f32,
    // The fraction of the footprint that lies within the pool's opening.
    in_pool: f32,
}

fn sight(pixel: vec2u, sample: u32) -> Sight {
    let samples = f32(view.samples);
    // Sample positions are stratified in x, and follow the golden-ratio sequence in y.
    let within = vec2f((f32(sample) + 0.5) / samples, fract(f32(sample) * 0.618 + 0.5));
    let ray = ray_through(vec2f(pixel) + within);
    let down = max(-ray.z, 1e-4);
    let distance = (view.eye.z - RIM) / down;
    let at = view.eye.xy + ray.xy * distance;
    let angle = 2.0 * length(view.up) / f32(view.resolution.y) * inverseSqrt(samples);
    let blur = angle * distance / sqrt(down);
    let outside = max(abs(at.x - 0.5), abs(at.y - 0.5)) - 0.5;
    return Sight(ray, at, blur, select(0.0, saturate(0.5 - outside / blur), ray.z < 0.0 && outside < 0.5));
}

fn trace_deck(sight: Sight) -> vec3f {
    let grain = select(0.5, noise(grain_position(sight.at)), sight.blur < 0.01);
    let night = vec3f(0.006, 0.009, 0.016);
    let ground = mix(deck(sight.at, grain, sight.blur), night, smoothstep(2.0, 7.0, length(sight.at - 0.5)));
    return select(night, ground, sight.ray.z < 0.0);
}

// The radiance along a ray that enters the pool. The code is branchless, with one tile lookup for wet and dry hits alike, because
// a software renderer executes both sides of every `if`.
fn trace_pool(sight: Sight) -> vec3f {
    let ray = sight.ray;
    let down = max(-ray.z, 1e-4);

    // Intersects the ray with the water: first with the rest plane, then two fixed-point iterations on the height field.
    let opening = vec3f(saturate(sight.at), RIM);
    var to_water = RIM / down;
    to_water = (RIM - height(opening.xy + ray.xy * to_water)) / down;
    to_water = (RIM - height(opening.xy + ray.xy * to_water)) / down;
    let wet = to_water < basin(opening, ray).distance;
    let surface = opening + ray * select(0.0, to_water, wet);
    let n = normal(surface.xy);

    let inner = select(ray, refract(ray, n, 1.0 / WATER), wet);
    let hit = basin(surface, inner);
    let tiled = lit_basin(surface + inner * hit.distance, hit.normal, wet, sight.blur * 1.25);
    let clarity = exp(-ABSORPTION * hit.distance);
    let refracted = tiled * clarity + SCATTER * (1.0 - clarity);

    let mirrored = reflect(ray, n);
    let upwards = vec3f(mirrored.xy, abs(mirrored.z));
    let over_rim = surface.z + upwards.z * basin(surface, upwards).distance - RIM;
    let reflected = mix(vec3f(0.03, 0.13, 0.3), sky(upwards), smoothstep(-0.003, 0.003, over_rim));
    let glancing = 1.0 - saturate(-dot(ray, n));
    let fresnel = 0.02 + 0.98 * (glancing * glancing) * (glancing * glancing) * glancing;
    return select(tiled, mix(refracted, reflected, fresnel), wet);
}

// Filmic tone mapping, so that highlights and caustics roll off towards white, then sRGB encoding.
fn develop(light: vec3f) -> vec3f {
    let spill = light + 0.06 * max(max(light.g, light.b) - 1.0, 0.0);
    let film = saturate(spill * (2.3 * spill + 0.25) / (spill * (2.3 * spill + 1.1) + 0.38));
    return srgb(film);
}

@compute @workgroup_size(8, 8)
fn draw_deck(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.resolution) {
        return;
    }
    var colour = vec3f(0.0);
    var sees_pool = false;
    for (var sample = 0u; sample < view.samples; sample++) {
        let sight = sight(id.xy, sample);
        colour += develop(trace_deck(sight)) * (1.0 - sight.in_pool);
        sees_pool |= sight.in_pool > 0.0;
    }
    textureStore(backdrop_out, id.xy, vec4f(dithered(id.xy, colour / f32(view.samples)), f32(!sees_pool)));
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let pixel = listed_pixel(workgroup, thread);
    if any(pixel >= view.resolution) {
        return;
    }
    var colour = vec3f(0.0);
    // The loop tests its condition at the end. With the test first, a software renderer would run the body once more for nothing.
    var sample = 0u;
    loop {
        let sight = sight(pixel, sample);
        colour += develop(trace_pool(sight)) * sight.in_pool;
        continuing {
            sample++;
            break if sample >= view.samples;
        }
    }
    show(pixel, textureLoad(backdrop, pixel, 0).rgb + colour / f32(view.samples));
}
