// Every cell should hold `view.parameter`, the frame's number. Those that do draw a moving pattern, and the rest red.
// A plate in the middle says PASS until there has been a bad frame, and gives the frame's number and the count of bad ones.

// Counts the cells that are right. If it counted wrong cells, a driver that ran nothing would pass.
@compute @workgroup_size(8, 8)
fn inspect(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < vec2u(view.size)) && plane_0[id.y * view.size + id.x] == view.parameter {
        atomicAdd(&counts[0], 1u);
    }
}

fn frame_is_right() -> bool {
    return totals[0] == view.size * view.size;
}

@compute @workgroup_size(1)
fn judge() {
    tally.right_frames += u32(frame_is_right());
    tally.bad_frames += u32(!frame_is_right());
}

// Whether `p` is on a stroke of `number`, in a box that is 4 wide for each of 8 digits, and 5 high.
fn on_number(number: u32, p: vec2f) -> bool {
    // The digits 0 to 9, as 3 x 5 bitmaps in rows. Bit 0 is the top left dot.
    var glyphs = array(0x7b6fu, 0x749au, 0x73e7u, 0x79e7u, 0x49edu, 0x79cfu, 0x7bcfu, 0x4927u, 0x7befu, 0x79efu);
    var powers = array(10000000u, 1000000u, 100000u, 10000u, 1000u, 100u, 10u, 1u);
    let at = vec2u(clamp(p, vec2f(0.0), vec2f(31.0, 4.0)));
    let leading = number / powers[at.x / 4];
    let shown = all(p >= vec2f(0.0)) && all(p < vec2f(32.0, 5.0)) && at.x % 4 < 3 && (leading > 0 || at.x >= 28);
    return shown && ((glyphs[leading % 10] >> (3 * at.y + at.x % 4)) & 1) == 1;
}

// Letters, as 3 x 5 bitmaps in rows. Bit 0 is the top left dot.
const A = 0x5beau; const B = 0x3aebu; const D = 0x3b6bu; const E = 0x72cfu; const F = 0x12cfu; const I = 0x7497u;
const L = 0x7249u; const M = 0x5bfdu; const P = 0x12ebu; const R = 0x5aebu; const S = 0x388eu;

// Whether `p` is on a stroke of a word, in a box that is 4 wide for each letter, and 5 high. A letter of 0 is blank.
fn on_word(letters: array<u32, 5>, p: vec2f) -> bool {
    var word = letters;
    let at = vec2u(clamp(p, vec2f(0.0), vec2f(19.0, 4.0)));
    let shown = all(p >= vec2f(0.0)) && all(p < vec2f(20.0, 5.0)) && at.x % 4 < 3;
    return shown && ((word[at.x / 4] >> (3 * at.y + at.x % 4)) & 1) == 1;
}

// The plate's colour, at a point in dots from its top left corner.
fn plate(p: vec2f) -> vec3f {
    let passes = tally.bad_frames == 0;
    let verdict_colour = select(vec3f(1.0, 0.2, 0.15), vec3f(0.3, 0.9, 0.5), passes);
    let in_verdict = (p - vec2f(6.0, 3.0)) / 3.0;
    if select(on_word(array(F, A, I, L, 0u), in_verdict), on_word(array(P, A, S, S, 0u), in_verdict), passes) {
        return verdict_colour;
    }
    if on_word(array(F, R, A, M, E), p - vec2f(3.0, 21.0)) || on_word(array(B, A, D, 0u, 0u), p - vec2f(3.0, 29.0)) {
        return vec3f(0.55, 0.6, 0.68);
    }
    if on_number(u32(view.parameter), p - vec2f(23.0, 21.0)) {
        return vec3f(0.92);
    }
    return select(vec3f(0.03, 0.04, 0.07), verdict_colour, on_number(tally.bad_frames, p - vec2f(23.0, 29.0)));
}

const PLATE_DOTS = vec2f(57.0, 37.0);

@compute @workgroup_size(8, 8)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.resolution) {
        return;
    }
    let ray = ray_through(vec2f(id.xy) + 0.5);
    let p = view.eye.xy + ray.xy * view.eye.z / max(-ray.z, 1e-4);
    let cell = min(vec2u(saturate(p) * f32(view.size)), vec2u(view.size - 1));

    let wave = 2.0 * PI * (length(p - vec2f(0.3, 0.2)) * 5.0 - view.parameter % 90.0 / 90.0);
    let square = f32((u32(p.x * 12.0) + u32(p.y * 12.0)) % 2);
    var colour = mix(vec3f(0.04, 0.22, 0.42), vec3f(0.15, 0.75, 0.62), smoothstep(-0.8, 0.8, sin(wave))) * (0.85 + 0.15 * square);
    // A wrong cell may have been overwritten with the right value since `inspect` ran, so all of a bad frame is tinted too.
    colour = mix(colour, vec3f(0.75, 0.05, 0.05), 0.7 * f32(!frame_is_right()));
    if plane_0[cell.y * view.size + cell.x] != view.parameter {
        colour = vec3f(0.95, 0.05, 0.05);
    }

    let on_plate = (p - vec2f(0.5, 0.68)) * 85.0 + PLATE_DOTS / 2.0;
    if all(on_plate >= vec2f(0.0)) && all(on_plate < PLATE_DOTS) {
        colour = plate(on_plate);
    }
    show(id.xy, select(vec3f(0.03, 0.035, 0.05), colour, all(abs(p - 0.5) < vec2f(0.5))));
}
