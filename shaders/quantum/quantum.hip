// Schroedinger's equation by the split-step method. These kernels build the free propagator U and apply the potential. Matmuls
// apply U. docs/scenes.md has the scheme.
//
// The wave function is stored "folded": split by parity along each axis into four parts, each a square of half the side. Part p
// is odd along y if p is odd, and odd along x if p is 2 or 3. Real and imaginary components are interleaved.

// The free propagator is U[i, j] = g(i - j) - g(i + j + 1). This kernel sums the Fourier series of g, as complex doubles, for
// each distance x below 2 size. y selects the real or the imaginary component.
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

// Builds U for each part, times `scale`, as a real matrix: rows (i, re or im) and columns (re or im, j). A rounded U is not
// unitary, and its error compounds. So unless `bits` is 0, U is split into two terms, side by side in each row: U rounded to
// `bits` significant bits, and the remainder.
typedef struct {
    const void* spread;
    void* motion;
    float scale;
    int bits;
    int format;
    int size;
} Motion;

FUNCTION double element(const double* g, int i, int j) { return g[2 * (i > j ? i - j : j - i)] - g[2 * (i + j + 1)]; }

KERNEL(Motion) {
    int side = (a.size + 1) / 2, i = y / 2 % side, j = x % side, mirror = a.size - 1 - j, exponent;
    int imaginary = y % 2 != x / side, index = y * 2 * side * (a.bits ? 2 : 1) + x;
    const double* g = (const double*)a.spread + imaginary;
    // With an odd size, the middle cell is its own mirror image and folding counts it twice, so its column is halved.
    double value = (element(g, i, j) + (y / (2 * side) % 2 ? -1 : 1) * element(g, i, mirror)) * (j == mirror ? 0.5 : 1.0);
    value *= imaginary && y % 2 == 0 ? -a.scale : a.scale;
    double fraction = frexp(value, &exponent), high = a.bits ? ldexp(rint(ldexp(fraction, a.bits)), exponent - a.bits) : value;
    store(a.motion, a.format, index, flushed((float)high, 1e-12f));
    if (a.bits) store(a.motion, a.format, index + 2 * side, flushed((float)(value - high), 1e-12f));
}

// A smooth step from 0 to 1, as the signed distance `inside` goes from negative to positive.
FUNCTION float edge(float inside) { return 0.5f + 0.5f * tanhf(inside / 0.003f); }

// Fills `walls` with a double slit. A value is 0 in free space and 1 within a wall.
typedef struct {
    float* walls;
    int size;
} Slits;

KERNEL(Slits) {
    float px = (x + 0.5f) / a.size, py = (y + 0.5f) / a.size;
    a.walls[y * a.size + x] = edge(0.01f - fabsf(px - 0.42f)) * edge(fabsf(fabsf(py - 0.5f) - 0.05f) - 0.02f);
}

// Paints or erases a wall along a line segment with round caps.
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

// Four complex values: either a cell and its three mirror images, numbered as the parts are, or the four parts at that cell.
typedef struct { float re[4], im[4]; } Four;

FUNCTION int mirrored(int at, int is_mirrored, int size) { return is_mirrored ? size - 1 - at : at; }
FUNCTION int image(int p, int x, int y, int size) { return mirrored(y, p % 2, size) * size + mirrored(x, p / 2, size); }

FUNCTION void sums_and_differences(float* v, float factor) {
    float even = v[0] + v[1], odd = v[0] - v[1], far_even = v[2] + v[3], far_odd = v[2] - v[3];
    v[0] = factor * (even + far_even), v[1] = factor * (odd + far_odd);
    v[2] = factor * (even - far_even), v[3] = factor * (odd - far_odd);
}

// Converts mirror images to parts, or back, by a 4-point Hadamard transform times `factor`. A round trip needs a factor of 1/4.
FUNCTION Four fold(Four f, float factor) {
    sums_and_differences(f.re, factor);
    sums_and_differences(f.im, factor);
    return f;
}

FUNCTION Four cells_of(const float* wave, int x, int y, int side) {
    Four f;
    for (int p = 0; p < 4; p++) f.re[p] = wave[2 * ((p * side + y) * side + x)], f.im[p] = wave[2 * ((p * side + y) * side + x) + 1];
    return fold(f, 0.25f);
}

// Halves the existing wave function and adds another: the real and imaginary `planes` of a loaded field or, if `planes` is null,
// a Gaussian packet of unit norm.
typedef struct {
    float* wave;
    const float* planes;
    float wavenumber;
    int size;
} Add;

KERNEL(Add) {
    int side = (a.size + 1) / 2;
    Four f;
    for (int p = 0; p < 4; p++) {
        int i = image(p, x, y, a.size);
        float px = (i % a.size + 0.5f) / a.size - 0.24f, py = (i / a.size + 0.5f) / a.size - 0.5f, width = 0.05f;
        float height = flushed(expf(-0.5f * (px * px + py * py) / (width * width)), 1e-12f) / (1.77245385f * width);
        f.re[p] = a.planes ? a.planes[i] : height * cosf(a.wavenumber * px);
        f.im[p] = a.planes ? a.planes[a.size * a.size + i] : height * sinf(a.wavenumber * px);
    }
    f = fold(f, 1.0f);
    for (int p = 0; p < 4; p++) {
        float* z = a.wave + 2 * ((p * side + y) * side + x);
        z[0] = 0.5f * z[0] + f.re[p], z[1] = 0.5f * z[1] + f.im[p];
    }
}

// The potential step. It multiplies the wave function by exp((-i V - absorb rim^2) dt) and by `scale`, and writes the first
// matmul's input. For each part that is a square of real components and one of imaginary components, both repeated if U is split
// into two terms (`shares` is 2).
//
// The step unfolds the wave function anyway, so it also fills `slot` unless that is null: real parts, imaginary parts and walls.
typedef struct {
    const float* wave;
    const float* walls;
    void* kicked;
    float* slot;
    float wall_phase;
    float absorbed;
    float scale;
    int shares;
    int format;
    int plane_stride;
    int size;
} Kick;

KERNEL(Kick) {
    int side = (a.size + 1) / 2;
    float rim = 1.0f - ((x < y ? x : y) + 0.5f) / (0.08f * a.size), walls[4];
    Four f = cells_of(a.wave, x, y, side);
    for (int p = 0; p < 4; p++) walls[p] = a.walls[image(p, x, y, a.size)];
    for (int p = 0; p < 4; p++) {
        int i = image(p, x, y, a.size);
        float phase = a.wall_phase * walls[p], re = f.re[p], im = f.im[p];
        if (a.slot) a.slot[i] = re, a.slot[a.plane_stride + i] = im, a.slot[2 * a.plane_stride + i] = walls[p];
        if (phase != 0.0f) f.re[p] = re * cosf(phase) + im * sinf(phase), f.im[p] = im * cosf(phase) - re * sinf(phase);
    }
    f = fold(f, rim > 0.0f ? a.scale * flushed(expf(-a.absorbed * rim * rim), 1e-9f) : a.scale);
    for (int p = 0; p < 4; p++) {
        for (int share = 0; share < a.shares; share++) {
            int i = (2 * (p * a.shares + share) * side + y) * side + x;
            store(a.kicked, a.format, i, flushed(f.re[p], 1e-9f));
            store(a.kicked, a.format, i + side * side, flushed(f.im[p], 1e-9f));
        }
    }
}
