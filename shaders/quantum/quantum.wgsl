// Brightness is probability and hue is phase. The planes hold the wave's real and imaginary parts, and the walls.
// `view.parameter` is the factor that normalises the wave function.

// include panel.wgsl

fn cell(i: u32) -> vec3f {
    return vec3f(vec2f(plane_0[i], plane_1[i]) * view.parameter, plane_2[i]);
}

// Maps probability density to brightness, nearly logarithmically: the fringes are a hundred times fainter than the packet.
fn brightness(wave: vec2f) -> f32 {
    return 0.3 * log(1.0 + 1.1 * dot(wave, wave));
}

// Maps phase to a cyclic colour map of nearly constant lightness: cyan, violet, rose, gold.
fn hue(wave: vec2f) -> vec3f {
    let phase = wave * inverseSqrt(dot(wave, wave) + 1e-20);
    let root = vec3f(0.58, 0.52, 0.70) + vec3f(-0.44, 0.20, 0.26) * phase.x + vec3f(0.02, -0.30, 0.30) * phase.y;
    return root * root * 1.5;
}

fn emission(p: vec2f) -> vec3f {
    return vec3f(0.42, 0.36, 0.9) * brightness(cell(cells_at(p, false).first).xy);
}

fn surface(p: vec2f, blur: f32) -> vec3f {
    let at = cells_at(p, false);
    let a = cell(at.first);
    let b = cell(at.first + 1);
    let c = cell(at.first + view.size);
    let d = cell(at.first + view.size + 1);
    let value = mix(mix(a, b, at.within.x), mix(c, d, at.within.x), at.within.y);
    // Brightness is interpolated separately, because the interpolated wave's magnitude dips between cells of different phase.
    let bright = mix(mix(brightness(a.xy), brightness(b.xy), at.within.x), mix(brightness(c.xy), brightness(d.xy), at.within.x), at.within.y);

    let lines = abs(fract(p * 20.0 + 0.5) - 0.5) / 20.0;
    let grid = saturate(1.0 - min(lines.x, lines.y) / blur) * step(max(abs(p.x - 0.5), abs(p.y - 0.5)), 0.42);
    let open = hue(value.xy) * bright + vec3f(0.001, 0.0015, 0.004) * (1.0 + 2.0 * grid);

    // Walls have a bevel, lit from the top left, and are tinted by the wave function at that point.
    let slope = vec2f(mix(b.z - a.z, d.z - c.z, at.within.y), mix(c.z - a.z, d.z - b.z, at.within.x)) * f32(view.size);
    let lit = saturate(dot(normalize(vec3f(-slope * 0.008, 1.0)), vec3f(-0.55, -0.55, 0.63)));
    let wall = vec3f(0.20, 0.22, 0.27) * (0.15 + 1.4 * lit * lit) + 0.3 * open;
    return mix(open, wall, smoothstep(0.35, 0.55, value.z));
}
