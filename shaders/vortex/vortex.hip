// Navier-Stokes in a cube, by a pseudospectral method. The transforms between modes and cells are matmuls, and these kernels do
// the pointwise work between them. docs/scenes.md has the scheme.
//
// A field is three cubes, its components along x, y and z, each indexed [z, y, x]. The kernels are memory-bound, so a thread
// handles four consecutive elements along x, with vectorised loads. Sides are multiples of 8.

// Four vectors that are consecutive along x, as a `Quad` for each component.
typedef struct { Quad x, y, z; } Vectors;

FUNCTION Vectors load_vectors(const void* field, int format, int index, int volume) {
    Vectors v = {load_quad(field, format, index), load_quad(field, format, index + volume), load_quad(field, format, index + 2 * volume)};
    return v;
}

FUNCTION void store_vectors(void* field, int format, int index, int volume, Vectors v) {
    store_quad(field, format, index, v.x);
    store_quad(field, format, index + volume, v.y);
    store_quad(field, format, index + 2 * volume, v.z);
}

// a + factor b
FUNCTION Vectors plus(Vectors a, float factor, Vectors b) {
    for (int i = 0; i < 4; i++) a.x.at[i] += factor * b.x.at[i], a.y.at[i] += factor * b.y.at[i], a.z.at[i] += factor * b.z.at[i];
    return a;
}

FUNCTION Vectors times(Quad factor, Vectors a) {
    for (int i = 0; i < 4; i++) a.x.at[i] *= factor.at[i], a.y.at[i] *= factor.at[i], a.z.at[i] *= factor.at[i];
    return a;
}

FUNCTION Vectors scaled(float factor, Vectors a) {
    Quad all = {{factor, factor, factor, factor}};
    return times(all, a);
}

FUNCTION Vectors cross(Vectors a, Vectors b) {
    Vectors c;
    for (int i = 0; i < 4; i++) {
        c.x.at[i] = a.y.at[i] * b.z.at[i] - a.z.at[i] * b.y.at[i];
        c.y.at[i] = a.z.at[i] * b.x.at[i] - a.x.at[i] * b.z.at[i];
        c.z.at[i] = a.x.at[i] * b.y.at[i] - a.y.at[i] * b.x.at[i];
    }
    return c;
}

FUNCTION Quad dot(Vectors a, Vectors b) {
    Quad sum;
    for (int i = 0; i < 4; i++) sum.at[i] = a.x.at[i] * b.x.at[i] + a.y.at[i] * b.y.at[i] + a.z.at[i] * b.z.at[i];
    return sum;
}

FUNCTION Vectors flushed_vectors(Vectors a, float least) {
    for (int i = 0; i < 4; i++) {
        a.x.at[i] = flushed(a.x.at[i], least), a.y.at[i] = flushed(a.y.at[i], least), a.z.at[i] = flushed(a.z.at[i], least);
    }
    return a;
}

// The wave vectors of the four modes that thread x handles in layer z.
FUNCTION Vectors wave_vectors(int x, int z, int modes) {
    Vectors k;
    for (int i = 0; i < 4; i++) k.x.at[i] = 4 * x % modes + i, k.y.at[i] = 4 * x / modes, k.z.at[i] = z;
    return k;
}

// The curl of a velocity, in modes. In the scene's sine and cosine bases it is u x k.
FUNCTION Vectors curl(Vectors u, Vectors k) { return cross(u, k); }

// 1 / k^2. The constant mode, k = 0, gets 1, which is harmless because that mode is zero in every field.
FUNCTION Quad inverse_square(Vectors k) {
    Quad k2 = dot(k, k);
    for (int i = 0; i < 4; i++) k2.at[i] = 1.0f / most_of(k2.at[i], 1.0f);
    return k2;
}

// Calls `function` with the format as a compile-time constant, so that no branch separates its loads.
#define IN_ITS_FORMAT(function) \
    a.format == F16 ? function(a, F16, x, y) : a.format == BF16 ? function(a, BF16, x, y) : function(a, F32, x, y)

// Forms the nonlinear term. `cells` holds u and then the vorticity, and u is overwritten with `scale` times their cross product.
// Unless `speeds` is null, each thread writes its largest sum of |u_x|, |u_y| and |u_z| there, for the CFL limit. Unless `loads`
// is null, the ink's weight, `load_scale` times `loads`, is subtracted from the z component.
typedef struct {
    void* cells;
    float* speeds;
    const int* loads;
    float scale;
    float load_scale;
    int format;
    int side;
} Cross;

typedef struct { alignas(16) int at[4]; } Loads;

FUNCTION void cross_cells(const Cross a, int format, int x, int z) {
    int volume = a.side * a.side * a.side, index = z * a.side * a.side + 4 * x;
    Vectors u = load_vectors(a.cells, format, index, volume), w = load_vectors(a.cells, format, 3 * volume + index, volume);
    Vectors force = scaled(a.scale, cross(u, w));
    if (a.loads) {
        Loads loads = *(const Loads*)(a.loads + index);
        for (int i = 0; i < 4; i++) force.z.at[i] -= a.load_scale * loads.at[i];
    }
    store_vectors(a.cells, format, index, volume, flushed_vectors(force, 1e-12f));
    if (!a.speeds) return;
    float fastest = 0.0f;
    for (int i = 0; i < 4; i++) {
        // A NaN speed becomes 3e38, so that the maximum does not drop it.
        fastest = most_of(fastest, least_of(fabsf(u.x.at[i]) + fabsf(u.y.at[i]) + fabsf(u.z.at[i]), 3e38f));
    }
    a.speeds[index / 4] = fastest;
}

KERNEL(Cross) { IN_ITS_FORMAT(cross_cells); }

// A max reduction: thread x finds the largest value in column x of `rows`.
typedef struct {
    const float* rows;
    float* largest;
    int width;
    int height;
} Largest;

KERNEL(Largest) {
    float most = 0.0f;
    for (int row = 0; row < a.height; row++) most = most_of(most, a.rows[row * a.width + x]);
    a.largest[x] = most;
}

// One stage of RK4 with an integrating factor. Stages 0 to 3 each run after one of the four right-hand sides in `rhs` has been
// computed. A stage writes the velocity for the next evaluation, and its curl, as the matmuls' `inputs`. Stage 3 also stores that
// velocity as the new `state`. Stage 4 takes no step: it only projects `state` and writes `inputs`.
typedef struct {
    float* state;
    const void* rhs;
    void* inputs;
    // The time step, divided by the scale factor of `rhs`.
    float step;
    // The coefficients `viscosity` and `filter` come premultiplied by half the time step.
    float viscosity;
    float filter;
    float velocity_scale;
    float vorticity_scale;
    int stage;
    int format;
    int modes;
} Stage;

// The integrating factor: each mode's decay over half a step, from viscosity and from the k^16 hyperviscous filter.
FUNCTION Quad decay(const Stage a, Vectors k) {
    Quad left = dot(k, k);
    for (int i = 0; i < 4; i++) {
        float high = left.at[i] / (a.modes * a.modes);
        high *= high, high *= high, high *= high;
        left.at[i] = flushed(expf(-a.viscosity * left.at[i] - a.filter * high), 1e-12f);
    }
    return left;
}

FUNCTION void stage_modes(const Stage a, int format, int x, int z) {
    int volume = a.modes * a.modes * a.modes, index = z * a.modes * a.modes + 4 * x;
    Vectors k = wave_vectors(x, z, a.modes), u = load_vectors(a.state, F32, index, volume);
    Quad left = decay(a, k);
#define RHS(number) load_vectors(a.rhs, format, 3 * number * volume + index, volume)
    if (a.stage == 0) {
        u = times(left, plus(u, a.step / 2, RHS(0)));
    } else if (a.stage == 1) {
        u = plus(times(left, u), a.step / 2, RHS(1));
    } else if (a.stage == 2) {
        u = times(left, plus(times(left, u), a.step, RHS(2)));
    } else if (a.stage == 3) {
        u = times(left, plus(u, a.step / 6, RHS(0)));
        u = times(left, plus(u, a.step / 3, plus(RHS(1), 1.0f, RHS(2))));
        u = plus(u, a.step / 6, RHS(3));
    }
    // Pressure projection: removing the component along k makes the velocity divergence-free.
    u = plus(u, -1.0f, times(dot(k, u), times(inverse_square(k), k)));
    u = flushed_vectors(u, 1e-9f / a.velocity_scale);

    if (a.stage >= 3) store_vectors(a.state, F32, index, volume, u);
    store_vectors(a.inputs, format, index, volume, scaled(a.velocity_scale, u));
    store_vectors(a.inputs, format, 3 * volume + index, volume, scaled(a.vorticity_scale, curl(u, k)));
}

KERNEL(Stage) { IN_ITS_FORMAT(stage_modes); }

// Adds the velocity that a vortex line induces. The line is a sum of separable blobs, each a product of one 1D factor for each
// axis.
typedef struct {
    float* state;
    // The modes of the 1D factors, indexed [blob, component of the vorticity, axis, mode].
    const float* factors;
    int blobs;
    int modes;
} AddLine;

FUNCTION void add_blob(Quad* sum, const float* factors, int x, int z, int modes) {
    Quad along_x = load_quad(factors, F32, 4 * x % modes);
    float across = factors[modes + 4 * x / modes] * factors[2 * modes + z];
    for (int i = 0; i < 4; i++) sum->at[i] += along_x.at[i] * across;
}

KERNEL(AddLine) {
    int volume = a.modes * a.modes * a.modes, index = y * a.modes * a.modes + 4 * x;
    Vectors k = wave_vectors(x, y, a.modes), w = scaled(0.0f, k);
    for (int blob = 0; blob < a.blobs; blob++) {
        const float* factors = a.factors + 9 * blob * a.modes;
        add_blob(&w.x, factors, x, y, a.modes);
        add_blob(&w.y, factors + 3 * a.modes, x, y, a.modes);
        add_blob(&w.z, factors + 6 * a.modes, x, y, a.modes);
    }
    // The Biot-Savart law, in modes.
    Vectors induced = times(inverse_square(k), cross(k, w));
    store_vectors(a.state, F32, index, volume, plus(load_vectors(a.state, F32, index, volume), 1.0f, induced));
}

// Partial sums of the enstrophy, the mean of |curl u|^2 / 2. Each thread sums its four modes over all layers.
typedef struct {
    const float* state;
    float* sums;
    int modes;
} Enstrophy;

// The mean square of a basis function of wavenumber `k` along one axis.
FUNCTION float mean_square(float k) { return k > 0.0f ? 0.5f : 1.0f; }

KERNEL(Enstrophy) {
    int layer = a.modes * a.modes;
    float sum = 0.0f;
    for (int z = 0; z < a.modes; z++) {
        Vectors k = wave_vectors(x, z, a.modes), w = curl(load_vectors(a.state, F32, z * layer + 4 * x, a.modes * layer), k);
        Quad squares = dot(w, w);
        for (int i = 0; i < 4; i++) sum += squares.at[i] * mean_square(k.x.at[i]) * mean_square(k.y.at[i]) * mean_square(k.z.at[i]);
    }
    a.sums[x] = sum / 2;
}
