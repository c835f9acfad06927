// Schroedinger's equation by a split step. These kernels build the operators and apply the potential; the free motion
// is matmuls. docs/scenes.md has the scheme.
//
// A complex field is two planes, the real parts first.

// The free motion is U[i, j] = g(i - j) - g(i + j + 1). This sums g, as complex doubles, for each distance under 2 size.
typedef struct {
    void* spread;
    double dt;
    int size;
} Spread;

KERNEL(Spread) {
    double sum = 0;
    for (int m = 1; m <= a.size; m++) {
        double phase = -0.5 * PI * PI * m * m * a.dt, weight = m == a.size ? 0.5 : 1.0;
        sum += weight * cos(PI * (m * x % (2 * a.size)) / a.size) * (y ? sin(phase) : cos(phase));
    }
    ((double*)a.spread)[2 * x + y] = sum / a.size;
}

// U as a real matrix of twice the size, [re -im; im re], times `scale`. A rounded U is not unitary, and its error
// compounds. So unless `bits` is 0, `high` gets that many bits of each element, and `low` the rest.
typedef struct {
    const void* spread;
    void* high;
    void* low;
    float scale;
    int bits;
    int format;
    int size;
} Motion;

KERNEL(Motion) {
    int i = y % a.size, j = x % a.size, imaginary = y / a.size != x / a.size, index = 2 * y * a.size + x, exponent;
    const double* g = (const double*)a.spread + imaginary;
    double value = (g[2 * (i > j ? i - j : j - i)] - g[2 * (i + j + 1)]) * (imaginary && y < a.size ? -a.scale : a.scale);
    double fraction = frexp(value, &exponent), high = a.bits ? ldexp(rint(ldexp(fraction, a.bits)), exponent - a.bits) : value;
    store(a.high, a.format, index, flushed((float)high, 1e-12f));
    if (a.bits) store(a.low, a.format, index, flushed((float)(value - high), 1e-12f));
}

// 0 on one side of an edge and 1 on the other.
FUNCTION float edge(float inside) { return 0.5f + 0.5f * tanhf(inside / 0.003f); }

// A wall with two slits, from 0 in the open to 1.
typedef struct {
    float* walls;
    int size;
} Slits;

KERNEL(Slits) {
    float px = (x + 0.5f) / a.size, py = (y + 0.5f) / a.size;
    a.walls[y * a.size + x] = edge(0.01f - fabsf(px - 0.42f)) * edge(fabsf(fabsf(py - 0.5f) - 0.05f) - 0.02f);
}

// Paints or erases a line with round ends.
typedef struct {
    float* walls;
    float from_x;
    float from_y;
    float to_x;
    float to_y;
    int erase;
    int size;
} Paint;

KERNEL(Paint) {
    float px = (x + 0.5f) / a.size - a.from_x, py = (y + 0.5f) / a.size - a.from_y;
    float dx = a.to_x - a.from_x, dy = a.to_y - a.from_y;
    float along = clamped((px * dx + py * dy) / (dx * dx + dy * dy + 1e-12f), 0.0f, 1.0f);
    float inside = (a.erase ? 0.025f : 0.01f) - sqrtf((px - along * dx) * (px - along * dx) + (py - along * dy) * (py - along * dy));
    float* wall = a.walls + y * a.size + x;
    if (inside > -0.02f) *wall = a.erase ? clamped(*wall, 0.0f, edge(-inside)) : clamped(*wall, edge(inside), 1.0f);
}

// What the walls and the absorbing rim multiply the wave by in a step: exp((-i V - absorb rim^2) dt).
typedef struct {
    float* potential;
    const float* walls;
    float wall_phase;
    float absorbed;
    int size;
} Potential;

KERNEL(Potential) {
    int i = y * a.size + x;
    float px = fabsf((x + 0.5f) / a.size - 0.5f), py = fabsf((y + 0.5f) / a.size - 0.5f);
    float rim = clamped(((px > py ? px : py) - 0.42f) / 0.08f, 0.0f, 1.0f), kept = flushed(expf(-a.absorbed * rim * rim), 1e-9f);
    a.potential[i] = kept * cosf(a.wall_phase * a.walls[i]);
    a.potential[a.size * a.size + i] = -kept * sinf(a.wall_phase * a.walls[i]);
}

// Halves what is left of the wave, and adds a packet of unit norm.
typedef struct {
    float* wave;
    float wavenumber;
    int plane_stride;
    int size;
} Packet;

KERNEL(Packet) {
    int re = y * a.size + x, im = re + a.plane_stride;
    float px = (x + 0.5f) / a.size - 0.24f, py = (y + 0.5f) / a.size - 0.5f, width = 0.05f;
    float height = flushed(expf(-0.5f * (px * px + py * py) / (width * width)), 1e-12f) / (1.77245385f * width);
    a.wave[re] = 0.5f * a.wave[re] + height * cosf(a.wavenumber * px);
    a.wave[im] = 0.5f * a.wave[im] + height * sinf(a.wavenumber * px);
}

// Multiplies by the potential and by `scale`, into the first matmul's input.
typedef struct {
    const float* wave;
    const float* potential;
    void* kicked;
    float scale;
    int format;
    int plane_stride;
    int size;
} Kick;

KERNEL(Kick) {
    int i = y * a.size + x, cells = a.size * a.size;
    float re = a.wave[i] * a.scale, im = a.wave[i + a.plane_stride] * a.scale;
    store(a.kicked, a.format, i, flushed(re * a.potential[i] - im * a.potential[cells + i], 1e-9f));
    store(a.kicked, a.format, cells + i, flushed(re * a.potential[cells + i] + im * a.potential[i], 1e-9f));
}
