// Ink as tracers: particles advected by the flow of the vortex scene. docs/scenes.md has the scheme.
//
// Positions are in the unit cube. Sums over tracers use integer atomics, so they do not depend on the order of the threads.

// `ink` packs a signed weight (bits 16 to 31), an opacity (bits 8 to 15) and a palette index (bits 0 to 7). A tracer with opacity
// 0 is unused.
typedef struct { alignas(16) float x; float y, z; int ink; } Tracer;
typedef struct { float x, y, z; } Point;

FUNCTION int opacity_of(Tracer tracer) { return tracer.ink >> 8 & 0xff; }

FUNCTION Point moved(Point p, float factor, Point by) {
    Point sum = {p.x + factor * by.x, p.y + factor * by.y, p.z + factor * by.z};
    return sum;
}

// Clamps a point to the unit cube. A NaN coordinate becomes 0.
FUNCTION Point in_the_box(Point p) {
    Point inside = {clamped(p.x, 0.0f, 1.0f), clamped(p.y, 0.0f, 1.0f), clamped(p.z, 0.0f, 1.0f)};
    return inside;
}

FUNCTION unsigned hashed(unsigned bits) {
    bits = (bits ^ bits >> 16) * 0x21f0aaadu;
    bits = (bits ^ bits >> 15) * 0x735a2d97u;
    return bits ^ bits >> 15;
}

// Three pseudorandom numbers, uniform from -1/2 to 1/2.
FUNCTION Point random_offset(unsigned seed) {
    unsigned bits = hashed(seed);
    Point offset = {((bits & 1023) - 511.5f) / 1024, ((bits >> 10 & 1023) - 511.5f) / 1024, ((bits >> 20 & 1023) - 511.5f) / 1024};
    return offset;
}

// The index of a cell near `p`, chosen by stochastic rounding, in a cube of `side` cells whose rows are `stride` apart. Each of
// the eight cells around `p` is chosen with a probability equal to its trilinear weight.
FUNCTION int dithered_cell(Point p, int side, int stride, unsigned seed) {
    Point cell = moved(random_offset(seed), side, p);
    int x = clamped(cell.x, 0, side - 1), y = clamped(cell.y, 0, side - 1), z = clamped(cell.z, 0, side - 1);
    return (z * stride + y) * stride + x;
}

// A tracer's fade factor, from 1 down to 0. A pool of tracers is a circular buffer that is recycled from index `oldest` on. A
// tracer starts to fade when `1 / per_turn` tracers are left to recycle before it. If `per_turn` is 0, none fades.
FUNCTION float freshness(int index, int oldest, int count, float per_turn) {
    int ahead = index >= oldest ? index - oldest : index - oldest + count;
    float left = per_turn > 0.0f ? least_of(ahead * per_turn, 1.0f) : 1.0f;
    return left * left * (3.0f - 2.0f * left);
}

// Emits `poured` tracers from index `first` on, in a pool of `count`. They fill the volume swept by a ball from `from` to `to`.
typedef struct {
    void* tracers;
    float from[3];
    float to[3];
    float radius;
    int ink;
    int first;
    int poured;
    int count;
    int seed;
} Pour;

KERNEL(Pour) {
    // For locality, neighbours in memory start close in space: each run of 256 circles one band of latitude of the ball, and the
    // bands go from pole to pole.
    Point random = random_offset(hashed(a.seed) + x);
    float along = (x / 256 + 0.5f + random_offset((unsigned)a.seed + x).x) / ((a.poured + 255) / 256), height = 1.0f - 2.0f * along, across = sqrtf(1.0f - height * height);
    float angle = (float)(2 * PI) * ((x & 255) + random.x) / least_of(a.poured - (x & ~255), 256), reach = a.radius * cbrtf(random.y + 0.5f);
    Point way = {across * cosf(angle), across * sinf(angle), height};
    Point from = {a.from[0], a.from[1], a.from[2]}, path = {a.to[0] - from.x, a.to[1] - from.y, a.to[2] - from.z};
    Point p = in_the_box(moved(moved(from, random.z + 0.5f, path), reach, way));
    Tracer tracer = {p.x, p.y, p.z, a.ink};
    ((Tracer*)a.tracers)[(a.first + x) % a.count] = tracer;
}

// Converts the velocity from planar (three cubes in `cells`) to interleaved (four components for each cell in `velocities`). It
// adds a layer of ghost cells beyond each wall, with the normal component negated, so that nothing flows through the wall.
typedef struct {
    const void* cells;
    void* velocities;
    int cells_format;
    int format;
    int side;
    int stride;
} Interleave;

KERNEL(Interleave) {
    int at[3] = {x % (a.side + 2) - 1, x / (a.side + 2) - 1, y - 1}, inside[3];
    for (int i = 0; i < 3; i++) inside[i] = at[i] < 0 ? 0 : at[i] < a.side ? at[i] : a.side - 1;
    int index = (inside[2] * a.stride + inside[1]) * a.stride + inside[0], volume = a.stride * a.stride * a.stride;
    Quad velocity = {{0.0f, 0.0f, 0.0f, 0.0f}};
    for (int i = 0; i < 3; i++) {
        velocity.at[i] = (at[i] == inside[i] ? 1.0f : -1.0f) * load(a.cells, a.cells_format, index + i * volume);
    }
    store_quad(a.velocities, a.format, 4 * (y * (a.side + 2) * (a.side + 2) + x), velocity);
}

FUNCTION Quad along_x(const void* velocities, int format, int cell, float share) {
    return mixed(load_quad(velocities, format, 4 * cell), load_quad(velocities, format, 4 * cell + 4), share);
}

// The velocity at `p` by trilinear interpolation, times `factor`.
FUNCTION Point velocity_at(const void* velocities, int format, int side, Point p, float factor) {
    Point half_a_cell = {0.5f, 0.5f, 0.5f}, at = moved(half_a_cell, side, in_the_box(p));
    int x = at.x, y = at.y, z = at.z, row = side + 2, layer = row * row, cell = z * layer + y * row + x;
    Quad below = mixed(along_x(velocities, format, cell, at.x - x), along_x(velocities, format, cell + row, at.x - x), at.y - y);
    cell += layer;
    Quad above = mixed(along_x(velocities, format, cell, at.x - x), along_x(velocities, format, cell + row, at.x - x), at.y - y);
    Quad velocity = mixed(below, above, at.z - z);
    Point scaled = {factor * velocity.at[0], factor * velocity.at[1], factor * velocity.at[2]};
    return scaled;
}

// Advects a pool of tracers from the middle of the last step to the middle of the next, in the velocity field between the two
// steps (leapfrog). `factor` converts a stored velocity to a displacement. Unless `loads` is null, each tracer's weight is
// deposited there, in a cell near its new position.
typedef struct {
    void* tracers;
    const void* velocities;
    int* loads;
    float factor;
    float per_turn;
    int oldest;
    int count;
    int format;
    int side;
    int stride;
    int seed;
} Carry;

// Advects one tracer by Kutta's third-order method. Forward Euler would spiral tracers out of a vortex's core.
FUNCTION void carry(const Carry a, int format, int index) {
    Tracer tracer = ((Tracer*)a.tracers)[index];
    if (opacity_of(tracer) == 0) return;
    Point p = {tracer.x, tracer.y, tracer.z};
    Point start = velocity_at(a.velocities, format, a.side, p, a.factor);
    Point middle = velocity_at(a.velocities, format, a.side, moved(p, 0.5f, start), a.factor);
    Point end = velocity_at(a.velocities, format, a.side, moved(moved(p, 2.0f, middle), -1.0f, start), a.factor);
    p = in_the_box(moved(moved(moved(p, 1.0f / 6, start), 4.0f / 6, middle), 1.0f / 6, end));
    tracer.x = p.x, tracer.y = p.y, tracer.z = p.z;
    ((Tracer*)a.tracers)[index] = tracer;

    int weight = (tracer.ink >> 16) * freshness(index, a.oldest, a.count, a.per_turn);
    if (!a.loads || weight == 0) return;
    atomic_add(&a.loads[dithered_cell(p, a.side, a.stride, hashed(a.seed) + index)], weight);
}

KERNEL(Carry) { a.format == F16 ? carry(a, F16, x) : carry(a, F32, x); }

// A tracer as ink.wgsl reads it: x, y and z as 16-bit unorms, then an opacity and a palette index in 8 bits each.
typedef struct { alignas(8) unsigned xy; unsigned z_and_ink; } Shown;

// Maps a point to the shadow grid, a sheared volume whose columns lie along the sun's rays and whose first layer is at the
// ceiling. It must match `under_the_sun` in ink.wgsl.
FUNCTION Point under_the_sun(Point p) {
    Point place = {(p.x + 0.5f * p.z + 0.05f) / 1.6f, (p.y + 0.25f * p.z + 0.05f) / 1.35f, 1.0f - p.z};
    return place;
}

// Writes a pool's tracers into the slot, and splats their opacities into `counts`, which has a sum for each cell of the shadow
// grid.
typedef struct {
    const void* tracers;
    void* shown;
    int* counts;
    float per_turn;
    int oldest;
    int count;
    int side;
} Show;

KERNEL(Show) {
    Tracer tracer = ((const Tracer*)a.tracers)[x];
    unsigned opacity = opacity_of(tracer) * freshness(x, a.oldest, a.count, a.per_turn) + 0.5f;
    Shown shown = {(unsigned)(65535 * tracer.x) | (unsigned)(65535 * tracer.y) << 16,
                   (unsigned)(65535 * tracer.z) | opacity << 16 | (unsigned)tracer.ink << 24};
    ((Shown*)a.shown)[x] = shown;
    // The dither is seeded by the tracer's index alone. If it changed from frame to frame, the shadows would flicker.
    Point p = {tracer.x, tracer.y, tracer.z};
    if (opacity > 0) atomic_add(&a.counts[dithered_cell(under_the_sun(p), a.side, a.side, x)], opacity);
}

// Scales `counts` into `density`, the input of the matmul that sums along the sun's rays, and zeroes `counts` for the next frame.
typedef struct {
    int* counts;
    void* density;
    float factor;
    int format;
} TakeCounts;

KERNEL(TakeCounts) {
    store(a.density, a.format, x, a.factor * a.counts[x]);
    a.counts[x] = 0;
}
