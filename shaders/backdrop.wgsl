
// For a scene of which much stays the same until the view changes. That part is drawn once, as a backdrop, and the
// picture starts as a copy of it. In each frame only the tiles of 8 x 8 pixels that show something else are drawn again.
//
// An `if` in the shader would do for a GPU, but a software renderer pays for both sides of each.

// Its alpha is 1 where it is all that there is to see.
@group(0) @binding(11) var backdrop_out: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(12) var backdrop: texture_2d<f32>;

// It starts with what vkCmdDispatchIndirect reads: a workgroup for each tile, in rows, since a dispatch's sides are limited.
struct GrowingList {
    width: u32,
    rows: atomic<u32>,
    depth: u32,
    count: atomic<u32>,
    tiles: array<u32>,
}
@group(0) @binding(13) var<storage, read_write> growing_list: GrowingList;
// The same list, once it is whole.
struct List {
    workgroups: vec3u,
    count: u32,
    tiles: array<u32>,
}
@group(0) @binding(14) var<storage, read> list: List;

// Lists the tile at `id` if the backdrop leaves any of it to be drawn.
@compute @workgroup_size(8, 8)
fn list_tiles(@builtin(global_invocation_id) id: vec3u) {
    var least_alpha = 1.0;
    for (var i = 0u; i < 64u; i++) {
        let pixel = min(8u * id.xy + vec2u(i % 8u, i / 8u), view.resolution - 1u);
        least_alpha = min(least_alpha, textureLoad(backdrop, pixel, 0).a);
    }
    if all(8u * id.xy < view.resolution) && least_alpha < 1.0 {
        let index = atomicAdd(&growing_list.count, 1u);
        growing_list.tiles[index] = id.y << 16u | id.x;
        atomicMax(&growing_list.rows, index / growing_list.width + 1u);
    }
}

// vkCmdCopyImage would do, but on a data-centre GPU it takes longer than all the tracing.
@compute @workgroup_size(8, 8)
fn restore(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < view.resolution) {
        textureStore(picture, id.xy, vec4f(textureLoad(backdrop, id.xy, 0).rgb, 1.0));
    }
}

// A thread's pixel, in a pass over the listed tiles. Past the end of the list it is outside the picture.
fn listed_pixel(workgroup: vec3u, thread: vec3u) -> vec2u {
    let index = workgroup.y * list.workgroups.x + workgroup.x;
    let tile = list.tiles[min(index, list.count - 1u)];
    return select(view.resolution, 8u * vec2u(tile & 0xffffu, tile >> 16u) + thread.xy, index < list.count);
}
