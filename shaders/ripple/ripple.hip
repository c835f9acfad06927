// The water's state is one complex amplitude Z for each cosine mode of the pool. These kernels do the elementwise work, and
// matmuls transform the modes to heights. docs/scenes.md has the scheme.
//
// A complex matrix is two planes of modes x modes, the real parts first. A basis is kept transposed, a row for each mode.

// Builds two bases, one plane each: cos(k_m x_i), and its derivative divided by pi size, which keeps it within -1 to 1.
typedef struct {
    void* bases;
    int format;
    int size;
    int modes;
} Bases;

// cos(pi m (i + 1/2) / size - quarter_turns pi/2). The argument is reduced modulo 2 pi in integers, and zeros are exact.
FUNCTION double wave(int m, int i, int size, int quarter_turns) {
    int angle = (m * (2 * i + 1) + (4 - quarter_turns) * size) % (4 * size);
    return angle % (2 * size) == size ? 0.0 : cos(PI * angle / (2 * size));
}

KERNEL(Bases) {
    store(a.bases, a.format, y * a.size + x, (float)wave(y, x, a.size, 0));
    store(a.bases, a.format, (a.modes + y) * a.size + x, (float)(-wave(y, x, a.size, 1) * y / a.size));
}

// Builds the forward cosine transform, from heights to modes: the inverse of the cosine basis, transposed.
typedef struct {
    float* analysis;
    int size;
} Analysis;

KERNEL(Analysis) { a.analysis[y * a.size + x] = (float)(wave(x, y, a.size, 0) * (x ? 2 : 1) / a.size); }

// Fills `turn` with each mode's propagator for one step: exp((-i omega - 2 nu k^2) dt), which is exact for any dt.
typedef struct {
    float* turn;
    double gravity;
    double tension;
    double depth;
    double viscosity;
    double dt;
    int modes;
} Dispersion;

KERNEL(Dispersion) {
    double k = PI * sqrt((double)(x * x + y * y));
    double omega = sqrt((a.gravity + a.tension * k * k) * k * tanh(k * a.depth));
    double decay = exp(-2 * a.viscosity * k * k * a.dt);
    if (decay < 1e-12) decay = 0;
    a.turn[y * a.modes + x] = (float)(decay * cos(omega * a.dt));
    a.turn[(a.modes + y) * a.modes + x] = (float)(-decay * sin(omega * a.dt));
}

// Adds a Gaussian drop that fell `age` steps ago. The launch covers only the low modes, since its spectrum is negligible
// elsewhere.
typedef struct {
    float* state;
    const float* turn;
    float centre_x;
    float centre_y;
    float radius;
    float height;
    int age;
    int modes;
} Splash;

// The cosine coefficient of mode `m`, for a 1D Gaussian of height 1 and standard deviation `radius`.
FUNCTION float profile(int m, float centre, float radius) {
    float k = (float)PI * m;
    return (m ? 2.0f : 1.0f) * 2.50662827f * radius * expf(-0.5f * k * k * radius * radius) * cosf(k * centre);
}

KERNEL(Splash) {
    int re = y * a.modes + x, im = re + a.modes * a.modes;
    // Mode (0, 0) is the mean water level. A drop adds nothing to it, which conserves the volume.
    float z_re = re ? a.height * profile(x, a.centre_x, a.radius) * profile(y, a.centre_y, a.radius) : 0.0f, z_im = 0.0f;
    // Multiply by turn^age, by squaring.
    float t_re = a.turn[re], t_im = a.turn[im];
    for (int age = a.age; age > 0; age /= 2) {
        float product = z_re * t_re - z_im * t_im, square = t_re * t_re - t_im * t_im;
        if (age % 2) z_im = z_re * t_im + z_im * t_re, z_re = product;
        t_im = 2 * t_re * t_im, t_re = square;
    }
    a.state[re] += z_re;
    a.state[im] += z_im;
}

// Takes `steps` steps, and writes the real parts, times `scale`, as the first matmul's input.
typedef struct {
    float* state;
    const float* turn;
    void* amplitudes;
    float scale;
    float least;
    int format;
    int steps;
    int modes;
} Advance;

KERNEL(Advance) {
    int re = y * a.modes + x, im = re + a.modes * a.modes;
    float z_re = a.state[re], z_im = a.state[im], t_re = a.turn[re], t_im = a.turn[im];
    for (int step = 0; step < a.steps; step++) {
        float product = z_re * t_re - z_im * t_im;
        z_im = z_re * t_im + z_im * t_re;
        z_re = product;
    }
    a.state[re] = z_re = flushed(z_re, a.least);
    a.state[im] = flushed(z_im, a.least);
    store(a.amplitudes, a.format, re, z_re * a.scale);
}
