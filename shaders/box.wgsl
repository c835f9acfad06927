
// Draws the box and the floor for both views of the vortex scene. Each view's shader defines `sunlight_on_floor`.

const NIGHT = vec3f(0.0012, 0.0016, 0.0036);
const EDGE_COLOUR = vec3f(0.055, 0.075, 0.12);

fn largest(four: vec4f) -> f32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

// The antialiased coverage of a ray's pixel by the box's twelve edges: x for the edges nearer than `depth`, y for the rest.
fn edges(ray: vec3f, depth: f32, pixel_angle: f32) -> vec2f {
    var lit = vec2f(0.0);
    var eye = view.eye;
    var way = ray;
    for (var axis = 0; axis < 3; axis++) {
        // Seen along z, the four edges parallel to z are the corners of a square. Each vec4f has one component for each edge. The
        // swizzles at the end of the loop bring the other two axes to z in turn.
        let x = vec4f(0.0, 1.0, 0.0, 1.0) - eye.x;
        let y = vec4f(0.0, 0.0, 1.0, 1.0) - eye.y;
        let per_length = inverseSqrt(dot(way.xy, way.xy));
        let heading = way.xy * per_length;
        let t = (x * heading.x + y * heading.y) * per_length;
        let beside = abs(x * heading.y - y * heading.x);
        let past_an_end = abs(eye.z - 0.5 + t * way.z) - 0.5;
        let width = max(t * (1.3 * pixel_angle), vec4f(0.0012));
        let line = select(vec4f(0.0), 1.0 - max(beside, past_an_end) / width, t > vec4f(0.0));
        let near = select(vec4f(0.0), line, t < vec4f(depth));
        lit = max(lit, vec2f(largest(near), largest(line - near)));
        eye = eye.yzx;
        way = way.yzx;
    }
    return lit;
}

// The background colour along a ray: a spotlit floor, with grid lines under the box. The floor is invisible from below.
fn surroundings(ray: vec3f, pixel_angle: f32) -> vec3f {
    let t = view.eye.z / max(-ray.z, 1e-4);
    let place = view.eye.xy + t * ray.xy;
    let blur = t * pixel_angle / max(-ray.z, 0.05);
    let under_box = saturate((0.5 - max(abs(place.x - 0.5), abs(place.y - 0.5))) / blur + 0.5);
    let lines = abs(fract(place * 8.0 + 0.5) - 0.5) / 8.0;
    let grid = saturate(1.0 - min(lines.x, lines.y) / max(blur, 0.0015)) * under_box;
    let pool = exp(-0.9 * dot(place - 0.5, place - 0.5)) * smoothstep(0.0, 0.3, view.eye.z) * f32(ray.z < 0.0);
    let floor = vec3f(0.013, 0.016, 0.026) * (1.0 + 0.3 * under_box + 0.7 * grid) * (0.2 + 0.8 * sunlight_on_floor(place));
    return NIGHT + floor * pool;
}

// `ray_through`, with each component kept away from zero so that the slab test can divide by it.
fn slanted_ray_through(pixel: vec2f) -> vec3f {
    let ray = ray_through(pixel);
    return select(ray, vec3f(1e-6), abs(ray) < vec3f(1e-6));
}

// Slab test: the distances at which a ray enters (x) and leaves (y) the unit cube. The ray misses unless x < y.
fn span_in_box(origin: vec3f, ray: vec3f) -> vec2f {
    let near = (step(ray, vec3f(0.0)) - origin) / ray;
    let far = (step(vec3f(0.0), ray) - origin) / ray;
    return vec2f(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
}
