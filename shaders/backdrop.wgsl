
// Caches the static part of a scene as a backdrop image, which is redrawn only when the view changes. Each frame starts as a copy
// of the backdrop, and an indirect dispatch redraws only the tiles of 8 x 8 pixels that show something else.
//
// On a GPU an `if` in the shader would save the same work, but a software renderer executes both sides of every branch.

// The backdrop. Its alpha is 1 at pixels that show nothing else, and so need no redrawing.
@group(0) @binding(11) var backdrop_out: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(12) var backdrop: texture_2d<f32>;

// The list of tiles to redraw, as `list_tiles` appends to it. The first three fields are vkCmdDispatchIndirect's arguments. There
// is a workgroup for each tile, arranged in rows because each dimension of a dispatch is limited.
struct GrowingList {
    width: u32,
    rows: atomic<u32>,
    depth: u32,
    count: atomic<u32>,
    tiles: array<u32>,
}
@group(0) @binding(13) var<storage, read_write> growing_list: GrowingList;
// The finished list of tiles: a read-only view of the buffer of `growing_list`.
struct List {
    workgroups: vec3u,
    count: u32,
    tiles: array<u32>,
}
@group(0) @binding(14) var<storage, read> list: List;

// Appends tile `id` to the list if any of its pixels needs redrawing in each frame.
@compute @workgroup_size(8, 8)
fn list_tiles(@builtin(global_invocation_id) id: vec3u) {
    var least_alpha = 1.0;
    for (var i = 0u; i < 64u; i++) {
        let pixel = min(8u * id.xy + vec2u(i % 8u, i / 8u), view.resolution - 1u);
        least_alpha = min(least_alpha, textureLoad(backdrop, pixel, 0).a);
    }
    if all(8u * id.xy < view.resolution) && least_alpha < 1.0 {
        let index = atomicAdd(&growing_list.count, 1u);
        growing_list.tiles[index] = (id.y << 16u) | id.x;
        atomicMax(&growing_list.rows, index / growing_list.width + 1u);
    }
}

// Copies the backdrop into the picture. On a data-centre GPU, vkCmdCopyImage takes longer than all the ray tracing.
@compute @workgroup_size(8, 8)
fn restore(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < view.resolution) {
        textureStore(picture, id.xy, vec4f(textureLoad(backdrop, id.xy, 0).rgb, 1.0));
    }
}

// A thread's pixel, in a pass over the listed tiles. A workgroup past the end of the list gets a pixel outside the picture.
fn listed_pixel(workgroup: vec3u, thread: vec3u) -> vec2u {
    let index = workgroup.y * list.workgroups.x + workgroup.x;
    let tile = list.tiles[min(index, list.count - 1u)];
    return select(view.resolution, 8u * vec2u(tile & 0xffffu, tile >> 16u) + thread.xy, index < list.count);
}
