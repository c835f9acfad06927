// Draws the dye with bump shading, over faint streamlines. The planes hold the streamfunction, and the dye's red, green and blue.
// The fluid's y points up, so that a moving lid is at the top of the picture. `view.parameter` is the streamlines' brightness.

// include panel.wgsl

// The values at node `i`: the dye in rgb, and the streamfunction in a.
fn node(i: u32) -> vec4f {
    return vec4f(plane_1[i], plane_2[i], plane_3[i], plane_0[i]);
}

fn emission(p: vec2f) -> vec3f {
    return node(cells_at(vec2f(p.x, 1.0 - p.y), true).first).rgb;
}

fn surface(p: vec2f, blur: f32) -> vec3f {
    let at = cells_at(vec2f(p.x, 1.0 - p.y), true);
    let a = node(at.first);
    let b = node(at.first + 1);
    let c = node(at.first + view.size);
    let d = node(at.first + view.size + 1);
    let value = mix(mix(a, b, at.within.x), mix(c, d, at.within.x), at.within.y);
    let along_x = mix(b - a, d - c, at.within.y) * f32(view.size);
    let along_y = mix(c - a, d - b, at.within.x) * f32(view.size);

    // Bump shading: the amount of dye is treated as a height field, lit from the top left.
    let thickness = value.r + value.g + value.b;
    let slope = vec2f(dot(along_x.rgb, vec3f(1.0)), dot(along_y.rgb, vec3f(1.0))) / (thickness + 0.15);
    let n = normalize(vec3f(-slope * 0.004, 1.0));
    let lit = 0.55 + 0.6 * saturate(dot(n, vec3f(-0.48, 0.56, 0.68)));

    // Streamlines are contours of the streamfunction, 0.01 apart. They fade where the fluid is still or the lines crowd.
    let speed = length(vec2f(along_x.a, along_y.a));
    let from_line = abs(fract(value.a * 100.0) - 0.5) / (100.0 * speed + 1e-6);
    let line = saturate(1.0 - from_line / max(blur, 0.0008)) * saturate(8.0 * speed) / (1.0 + 400.0 * speed * blur);
    // Mixed dyes turn grey. Subtracting part of the smallest channel keeps them saturated, and keeps thin dye dark.
    let vivid = value.rgb - 0.6 * min(value.r, min(value.g, value.b)) * (1.0 - saturate(thickness - 1.5));
    return vivid * (0.5 + 0.5 * saturate(2.0 * thickness)) * lit + vec3f(0.0015, 0.002, 0.005) + vec3f(0.3, 0.55, 1.0) * line * view.parameter;
}
