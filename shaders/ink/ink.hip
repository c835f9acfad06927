// Ink as tracers: points that the flow of the vortex scene carries. docs/scenes.md has the scheme.
//
// Places are in the unit cube. Sums over tracers are of integers, so they do not depend on the order of the threads.

// `ink` is a weight in its top 16 bits, which are signed, then an opacity in 8, and a colour's number in 8. With no opacity a
// tracer is unused.
typedef struct { alignas(16) float x; float y, z; int ink; } Tracer;
typedef struct { float x, y, z; } Point;

FUNCTION int opacity_of(Tracer tracer) { return tracer.ink >> 8 & 0xff; }

FUNCTION Point moved(Point p, float factor, Point by) {
    Point sum = {p.x + factor * by.x, p.y + factor * by.y, p.z + factor * by.z};
    return sum;
}

// NaN goes to a corner.
FUNCTION Point in_the_box(Point p) {
    Point inside = {clamped(p.x, 0.0f, 1.0f), clamped(p.y, 0.0f, 1.0f), clamped(p.z, 0.0f, 1.0f)};
    return inside;
}

FUNCTION unsigned hashed(unsigned bits) {
    bits = (bits ^ bits >> 16) * 0x21f0aaadu;
    bits = (bits ^ bits >> 15) * 0x735a2d97u;
    return bits ^ bits >> 15;
}

// Three numbers from -1/2 to 1/2.
FUNCTION Point random_offset(unsigned seed) {
    unsigned bits = hashed(seed);
    Point offset = {((bits & 1023) - 511.5f) / 1024, ((bits >> 10 & 1023) - 511.5f) / 1024, ((bits >> 20 & 1023) - 511.5f) / 1024};
    return offset;
}

// The index of a cell near `p`, in a cube of `side` cells whose rows are `stride` apart. On average over the seeds, each of the
// eight cells around it gets its trilinear share.
FUNCTION int dithered_cell(Point p, int side, int stride, unsigned seed) {
    Point cell = moved(random_offset(seed), side, p);
    int x = clamped(cell.x, 0, side - 1), y = clamped(cell.y, 0, side - 1), z = clamped(cell.z, 0, side - 1);
    return (z * stride + y) * stride + x;
}

// A pool of tracers is used in a circle, and each fades out as its turn to be used again comes nearer. It begins to when
// `1 / per_turn` tracers are ahead of it. If `per_turn` is 0, none fades.
FUNCTION float freshness(int index, int oldest, int count, float per_turn) {
    int ahead = index >= oldest ? index - oldest : index - oldest + count;
    float left = per_turn > 0.0f ? least_of(ahead * per_turn, 1.0f) : 1.0f;
    return left * left * (3.0f - 2.0f * left);
}

// Makes the tracers from `first` on, in a pool of `count`. They fill a ball that moves from `from` to `to`.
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
    // Neighbours in memory start as neighbours in space: each 256 go round a band of the ball, from pole to pole.
    Point random = random_offset(hashed(a.seed) + x);
    float along = (x / 256 + 0.5f + random_offset(a.seed + x).x) / ((a.poured + 255) / 256), height = 1.0f - 2.0f * along, across = sqrtf(1.0f - height * height);
    float angle = (float)(2 * PI) * ((x & 255) + random.x) / least_of(a.poured - (x & ~255), 256), reach = a.radius * cbrtf(random.y + 0.5f);
    Point way = {across * cosf(angle), across * sinf(angle), height};
    Point from = {a.from[0], a.from[1], a.from[2]}, path = {a.to[0] - from.x, a.to[1] - from.y, a.to[2] - from.z};
    Point p = in_the_box(moved(moved(from, random.z + 0.5f, path), reach, way));
    Tracer tracer = {p.x, p.y, p.z, a.ink};
    ((Tracer*)a.tracers)[(a.first + x) % a.count] = tracer;
}

// Copies the velocity from three cubes of `cells` to `velocities`, which has each cell's components side by side. It adds a
// layer of cells beyond each wall, which mirror the flow, so that nothing flows through the wall.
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

// The trilinear velocity at `p`, times `factor`.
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

// Carries a pool from the middle of the last step to the middle of the next, in the velocity between the two. `factor` makes that
// velocity a distance. If there are `loads`, it adds each tracer's weight to the cell where it ends.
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

// Kutta's rule of third order. Euler's would spiral tracers out of a vortex's core.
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

// What ink.wgsl draws: x, y and z in 16 bits each, then an opacity and a colour's number in 8 each.
typedef struct { alignas(8) unsigned xy; unsigned z_and_ink; } Shown;

// Where a point is in the volume of shadows. Its columns lie along the sun's rays, and its first layer is the ceiling. ink.wgsl
// has the twin of this function.
FUNCTION Point under_the_sun(Point p) {
    Point place = {(p.x + 0.5f * p.z + 0.05f) / 1.6f, (p.y + 0.25f * p.z + 0.05f) / 1.35f, 1.0f - p.z};
    return place;
}

// Writes a pool's tracers into the slot, and adds their opacities to `counts`, which is the volume of shadows.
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
    // A tracer keeps its dither from frame to frame, or the shadows would flicker.
    Point p = {tracer.x, tracer.y, tracer.z};
    if (opacity > 0) atomic_add(&a.counts[dithered_cell(under_the_sun(p), a.side, a.side, x)], opacity);
}

// Turns the counts into a matmul's input, and clears them for the next frame.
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
