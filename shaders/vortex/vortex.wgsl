// Draws vortices in a box on a floor, by ray marching an isosurface of the vorticity's magnitude, or "strength". The surface's
// colour shows the direction of the vorticity.
//
// A software renderer executes both sides of an `if`, but exits a loop once no pixel of a SIMD group is still in it. So texture
// lookups that most pixels do not need are in loops.

// include vortex/volumes.wgsl
// include box.wgsl

// The fraction of the isosurface's level at which opacity starts. A crossing's opacity rises from 0 to 1 as its peak strength
// goes from FRINGE to the level. That antialiases silhouettes, and lets a weak vortex fade out.
const FRINGE = 0.88;
// The ray-marching step, in cells.
const STRIDE = 0.75;
const SUN_COLOUR = vec3f(1.7, 1.55, 1.35);

// The vorticity's magnitude at `p`, relative to the isosurface's level.
fn strength(p: vec3f) -> f32 {
    return textureSampleLevel(cells, linear, p, 0.0).w * per_level;
}

// Maps the vorticity's direction to a colour: blue along y, crimson along x, and gold along z.
fn tint(vorticity: vec3f) -> vec3f {
    let shares = vorticity * vorticity / (dot(vorticity, vorticity) + 1e-20);
    let place = 4.0 * smoothstep(-0.1, 1.1, 0.5 * shares.x + shares.z);
    var colour = mix(vec3f(0.0, 0.42, 0.95), vec3f(0.05, 0.08, 0.85), saturate(place));
    colour = mix(colour, vec3f(0.80, 0.025, 0.14), saturate(place - 1.0));
    colour = mix(colour, vec3f(1.0, 0.17, 0.015), saturate(place - 2.0));
    return mix(colour, vec3f(1.0, 0.56, 0.05), saturate(place - 3.0));
}

fn outward_normal(p: vec3f) -> vec3f {
    var slope = vec3f(0.0);
    var way = vec3f(1.0, 0.0, 0.0);
    for (var i = 0; i < 6; i++) {
        slope += way * strength(p + way * 0.8 / f32(view.size));
        way = -way.zxy;
    }
    return -slope * inverseSqrt(dot(slope, slope) + 1e-12);
}

fn shade(p: vec3f, ray: vec3f) -> vec3f {
    let here = textureSampleLevel(cells, linear, p, 0.0);
    let colour = tint(here.xyz);
    let normal = outward_normal(p);
    let seen = textureSampleLevel(light, linear, p + normal * 2.0 / f32(view.size), 0.0).xy;
    let grazing = pow(saturate(1.0 + dot(normal, ray)), 3.0);

    let sun = SUN_COLOUR * seen.x * saturate(dot(normal, SUN));
    let sky = mix(vec3f(0.03, 0.02, 0.03), vec3f(0.22, 0.27, 0.40), 0.5 + 0.5 * normal.z) + 0.22 * saturate(-dot(normal, ray));
    let glint = SUN_COLOUR * seen.x * 0.7 * pow(saturate(dot(normal, normalize(SUN - ray))), 70.0);
    let outside = colour * (sun + sky * seen.y) + glint + vec3f(0.10, 0.15, 0.28) * grazing * seen.y;

    // Where a wall cuts a vortex open, its core glows.
    let core = here.w * per_level - 1.0;
    return mix(outside, colour * (0.3 + 0.6 * core) + 0.08 * core * core, smoothstep(0.0, 0.15, core));
}

// An interval of a ray in which the strength is above FRINGE: the distances where it starts and ends, and its opacity.
struct Crossing {
    start: f32,
    end: f32,
    opacity: f32,
}

// Empty-space skipping: the first distance from `start` on at which the ray is in a brick whose largest strength is above FRINGE.
// If there is none, the result is at least `far`.
fn skip_empty_bricks(ray: vec3f, start: f32, far: f32) -> f32 {
    let side = f32(view.size / 8u);
    var t = start;
    while t < far {
        let brick = clamp(floor((view.eye + t * ray) * side), vec3f(0.0), vec3f(side - 1.0));
        if textureLoad(bricks, vec3i(brick), 0).w * per_level > FRINGE {
            break;
        }
        let exits = ((brick + step(vec3f(0.0), ray)) / side - view.eye) / ray;
        t = max(t, min(exits.x, min(exits.y, exits.z))) + 1e-4;
    }
    return t;
}

// Finds the distance at which the strength equals FRINGE, by regula falsi. `distances` brackets it, outside first, and
// `strengths` has the strengths at those distances.
fn find_fringe(ray: vec3f, distances: vec2f, strengths: vec2f) -> f32 {
    var ends = distances;
    var values = strengths - FRINGE;
    var t = ends.y;
    for (var i = 0u; i <= view.samples; i++) {
        t = mix(ends.x, ends.y, saturate(values.x / min(values.x - values.y, -1e-6)));
        let value = strength(view.eye + t * ray) - FRINGE;
        let replaced = vec2(0.0 > value, value >= 0.0);
        ends = select(ends, vec2f(t), replaced);
        values = select(values, vec2f(value), replaced);
    }
    return t;
}

fn next_crossing(ray: vec3f, start: f32, far: f32) -> Crossing {
    let stride = STRIDE / f32(view.size);
    var t = start;
    var value = 0.0;
    var before = 0.0;
    while t < far && value < FRINGE {
        t = skip_empty_bricks(ray, t, far);
        for (var i = 0; i < 8 && t < far && value < FRINGE; i++) {
            before = value;
            value = strength(view.eye + t * ray);
            t += stride;
        }
    }
    if value < FRINGE {
        return Crossing(far, far, 0.0);
    }
    let begins = find_fringe(ray, vec2f(max(t - 2.0 * stride, start), t - stride), vec2f(before, value));
    // The search for the peak steps from the refined hit, so that neighbouring rays agree on the peak.
    var peak = FRINGE;
    for (t = begins; t < far && value >= FRINGE - 0.01 && peak < 1.0; t += 0.5 * stride) {
        value = strength(view.eye + t * ray);
        peak = max(peak, value);
    }
    return Crossing(begins, t + 0.5 * stride, smoothstep(FRINGE, 1.0, peak));
}

// The light that weak vorticity emits as a haze, between the distances `near` and `far`. A software renderer draws no haze.
fn haze(ray: vec3f, near: f32, far: f32, jitter: f32) -> vec3f {
    let count = 12u * (view.samples - 1u);
    let stride = (far - near) / f32(max(count, 1u));
    var sum = 0.0;
    for (var i = 0u; i < count && stride > 0.0; i++) {
        sum += min(textureSampleLevel(bricks, linear, view.eye + (near + (f32(i) + jitter) * stride) * ray, 0.0).y * per_level, 0.6);
    }
    return vec3f(0.02, 0.045, 0.13) * sum * stride;
}

// The result of marching a ray: the accumulated colour, the transmittance, and the distance at which the transmittance falls to a
// half, or else the ray leaves the box.
struct Passage {
    colour: vec3f,
    clear: f32,
    depth: f32,
}

fn march(ray: vec3f) -> Passage {
    let span = span_in_box(view.eye, ray);
    var colour = vec3f(0.0);
    var clear = 1.0;
    var depth = span.y;
    var t = span.x;
    while t < span.y && clear > 0.01 {
        let crossing = next_crossing(ray, t, span.y);
        if crossing.opacity > 0.0 {
            // Depth cueing: surfaces further from the eye are darker.
            let fog = exp(-0.55 * (crossing.start - distance(view.eye, vec3f(0.5)) + 0.4));
            colour += clear * crossing.opacity * min(fog, 1.0) * shade(view.eye + crossing.start * ray, ray);
            depth = select(depth, crossing.start, clear > 0.5 && clear * (1.0 - crossing.opacity) <= 0.5);
            clear *= 1.0 - crossing.opacity;
        }
        t = crossing.end;
    }
    return Passage(colour, clear, depth);
}

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.resolution) {
        return;
    }
    read_level();
    let centre = vec2f(id.xy) + 0.5;
    let count = min(view.samples, 2u);
    var mean = Passage(vec3f(0.0), 0.0, 1e9);
    for (var i = 0u; i < count; i++) {
        let passage = march(slanted_ray_through(centre + vec2f(0.5, 0.4) * (f32(i) - 0.5 * f32(count - 1u))));
        mean = Passage(mean.colour + passage.colour / f32(count), mean.clear + passage.clear / f32(count), min(mean.depth, passage.depth));
    }

    let ray = slanted_ray_through(centre);
    let pixel_angle = 2.0 * length(view.up) / f32(view.resolution.y);
    let lines = edges(ray, mean.depth + 0.004, pixel_angle);
    var colour = mean.colour + mean.clear * surroundings(ray, pixel_angle);
    colour += haze(ray, span_in_box(view.eye, ray).x, mean.depth, hash(vec2f(id.yx)));
    colour += EDGE_COLOUR * max(lines.x, mean.clear * lines.y);
    show(id.xy, srgb(1.0 - exp(-1.5 * colour)));
}
