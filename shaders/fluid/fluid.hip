// 2D Navier-Stokes as vorticity w and streamfunction psi, on a grid of nodes that includes the walls. These kernels advect and
// form residuals. The diffusion solve and the Poisson solve are matmuls. docs/scenes.md has the scheme.

// The vorticity is clamped to this magnitude, so that no setting can make it infinite.
#define LIMIT 1e7f

FUNCTION int on_wall(int x, int y, int size) { return x == 0 || y == 0 || x == size - 1 || y == size - 1; }

// h^2 times the five-point Laplacian. Summing differences limits rounding error, since nearby values subtract exactly.
FUNCTION float five(const float* f, int i, int size) {
    return ((f[i - 1] - f[i]) + (f[i + 1] - f[i])) + ((f[i - size] - f[i]) + (f[i + size] - f[i]));
}

// The four rows of `walls`, which holds the true wall vorticity for the diffusion. That vorticity is a sheet one cell thick.
// Where the boundary layer is thinner than a cell, a back-trace that interpolated from the sheet would spread it into the flow
// far faster than viscosity does. So the edge of `w`, which advection reads, holds a blend of the wall's value and the inner
// node's.
enum { LEFT, RIGHT, BOTTOM, TOP };

// The correction to `five(w)` at a node beside a wall. It replaces the blended edge of `w` with the true wall vorticity.
FUNCTION float from_the_walls(const float* w, const float* walls, int x, int y, int size) {
    int i = y * size + x;
    float sum = 0.0f;
    if (x == 1) sum += walls[LEFT * size + y] - w[i - 1];
    if (x == size - 2) sum += walls[RIGHT * size + y] - w[i + 1];
    if (y == 1) sum += walls[BOTTOM * size + x] - w[i - size];
    if (y == size - 2) sum += walls[TOP * size + x] - w[i + size];
    return sum;
}

// Builds the discrete sine transform S, which is its own inverse, and each mode's eigenvalue of the negated second difference.
typedef struct {
    void* sines;
    float* eigenvalues;
    int format;
    int size;
} Sines;

KERNEL(Sines) {
    int last = a.size - 1, angle = x * y % (2 * last);
    store(a.sines, a.format, y * a.size + x, angle % last ? (float)(sqrt(2.0 / last) * sin(PI * angle / last)) : 0.0f);
    double root = 2 * sin(PI * x / (2 * last)) * last;
    if (y == 0) a.eigenvalues[x] = (float)(root * root);
}

// Builds the implicit diffusion along one axis, H = S diag(1 / (1 + nu dt lambda)) S, with s = nu dt / h^2. H is the inverse of a
// tridiagonal matrix, so its elements have a closed form.
typedef struct {
    void* diffusion;
    double s;
    int format;
    int size;
} Diffusion;

KERNEL(Diffusion) {
    int last = a.size - 1, low = x < y ? x : y, high = x + y - low;
    double root = sqrt(1 + 4 * a.s), q = 2 * a.s / (1 + 2 * a.s + root), value = pow(q, (double)(high - low)) / root;
    if (value > 1e-12) value *= (1 - pow(q, 2.0 * low)) * (1 - pow(q, 2.0 * (last - high))) / (1 - pow(q, 2.0 * last));
    store(a.diffusion, a.format, y * a.size + x, value > 1e-12 ? (float)value : 0.0f);
}

// The vorticity of a loaded streamfunction.
typedef struct {
    float* w;
    const float* psi;
    int size;
} Vorticity;

KERNEL(Vorticity) {
    int i = y * a.size + x;
    float last = a.size - 1;
    a.w[i] = on_wall(x, y, a.size) ? 0.0f : -five(a.psi, i, a.size) * last * last;
}

typedef struct { float x, y; } Vector;

FUNCTION Vector inner_velocity(const float* psi, int size) {
    Vector v = {(psi[size] - psi[-size]) * 0.5f * (size - 1), (psi[-1] - psi[1]) * 0.5f * (size - 1)};
    return v;
}

// The boundary condition: no-slip if `stick` is set, and otherwise free-slip. `lid` is the top wall's speed, and needs no-slip.
typedef struct {
    int stick;
    float lid;
} Boundary;

// The velocity on a free-slip wall, from central differences of psi extended beyond the wall by odd reflection.
FUNCTION Vector slip_velocity(const float* psi, int x, int y, int size) {
    int last = size - 1;
    Vector v = {y == 0 ? psi[size] * last : y == last ? -psi[-size] * last : 0.0f,
                x == 0 ? -psi[1] * last : x == last ? psi[-1] * last : 0.0f};
    return v;
}

// The velocity at a node. A caller that knows the node is not on a wall sets `inside`, which skips the test.
FUNCTION Vector velocity(const float* psi, int x, int y, int size, Boundary boundary, int inside) {
    if (inside || !on_wall(x, y, size)) return inner_velocity(psi + y * size + x, size);
    Vector of_wall = {y == size - 1 ? boundary.lid : 0.0f, 0.0f};
    return boundary.stick ? of_wall : slip_velocity(psi + y * size + x, x, y, size);
}

// An interpolation stencil on one axis. `before` is the node before the point, and `within` the fraction of a cell past that
// node. `weight` has the cubic Lagrange weights of the four nodes from `first` on, which are shifted to stay within the walls.
typedef struct {
    int before, first;
    float within, weight[4];
} Place;

FUNCTION Place place(float at, int size) {
    Place p;
    at = clamped(at, 0.0f, size - 1);
    p.before = (int)at < size - 2 ? (int)at : size - 2;
    p.first = p.before < 1 ? 0 : p.before > size - 3 ? size - 4 : p.before - 1;
    p.within = at - p.before;
    float t = at - p.first;
    p.weight[0] = (t - 1) * (t - 2) * (t - 3) * (-1.0f / 6);
    p.weight[1] = t * (t - 2) * (t - 3) * 0.5f;
    p.weight[2] = t * (t - 1) * (t - 3) * -0.5f;
    p.weight[3] = t * (t - 1) * (t - 2) * (1.0f / 6);
    return p;
}

// Whether the 4 x 4 stencil is centred on the point's cell, as it is except beside a wall.
FUNCTION int is_inside(Place x, Place y) { return x.before == x.first + 1 && y.before == y.first + 1; }

// The velocity at a point, by bilinear interpolation.
FUNCTION Vector velocity_between(const float* psi, Place x, Place y, int size, Boundary boundary, int inside) {
    Vector sum = {0.0f, 0.0f};
    for (int corner = 0; corner < 4; corner++) {
        Vector v = velocity(psi, x.before + corner % 2, y.before + corner / 2, size, boundary, inside);
        float weight = (corner % 2 ? x.within : 1 - x.within) * (corner / 2 ? y.within : 1 - y.within);
        sum.x += weight * v.x, sum.y += weight * v.y;
    }
    return sum;
}

// Bicubic interpolation of `f`. `clamp` limits the result to the range of the four nearest nodes, which prevents overshoot but
// costs some accuracy. Beside a wall the stencil is one-sided and would be unstable, so there the result is always clamped.
FUNCTION float cubic(const float* f, Place x, Place y, int size, int clamp, int inside) {
    const float* first = f + y.first * size + x.first;
    float sum = 0.0f;
    for (int row = 0; row < 4; row++) {
        const float* r = first + row * size;
        sum += y.weight[row] * (x.weight[0] * r[0] + x.weight[1] * r[1] + x.weight[2] * r[2] + x.weight[3] * r[3]);
    }
    // With `inside`, the four nearest nodes are addressed from `first`, so that the compiler reuses the loads above.
    const float* n = inside ? first + size + 1 : f + y.before * size + x.before;
    float least = least_of(least_of(n[0], n[1]), least_of(n[size], n[size + 1]));
    float most = most_of(most_of(n[0], n[1]), most_of(n[size], n[size + 1]));
    return clamp || !inside ? clamped(sum, least, most) : sum;
}

// The advected quantities at a point.
typedef struct { float dye[3], w; } Cargo;

FUNCTION Cargo cargo_at(const float* dye, const float* w, Place x, Place y, int plane_stride, int size, int clamp, int inside) {
    Cargo cargo;
    for (int c = 0; c < 3; c++) cargo.dye[c] = cubic(dye + c * plane_stride, x, y, size, 1, inside);
    cargo.w = cubic(w, x, y, size, clamp, inside);
    return cargo;
}

// Advects the dye and the vorticity by a semi-Lagrangian step, with a midpoint back-trace, and applies the brush. It writes the
// new dye, and the residual for the diffusion solve times `scale`.
typedef struct {
    const float* w;
    const float* walls;
    // The streamfunction of the advecting flow: the `carrier` that `Finish` wrote.
    const float* psi;
    const float* dye;
    float* new_dye;
    // A slot's planes for the dye, or null.
    float* shown_dye;
    void* residual;
    // Detects a run that has diverged: any node faster than `most_speed` writes its speed here.
    float* runaway;
    float most_speed;
    float dt;
    float h;
    // The diffusion number, nu dt / h^2.
    float s;
    float lid;
    // The fractions of the vorticity and of the dye that remain after one step of drag and of fading.
    float kept;
    float dye_kept;
    // The brush, a Gaussian. At its centre, a step blends the velocity towards (`brush_u`, `brush_v`) by the fraction `pull`, and
    // the dye towards (`red`, `green`, `blue`) by the fraction `flow`.
    float brush_x;
    float brush_y;
    float brush_u;
    float brush_v;
    float inverse_radius;
    float pull;
    float flow;
    float red;
    float green;
    float blue;
    float scale;
    int walls_stick;
    int clamp;
    int format;
    int plane_stride;
    int size;
} Advect;

KERNEL(Advect) {
    int i = y * a.size + x;
    float reach = a.dt * (a.size - 1);
    Boundary boundary = {a.walls_stick, a.lid};
    Vector here = velocity(a.psi, x, y, a.size, boundary, 0);
    Place mx = place(x - 0.5f * reach * here.x, a.size), my = place(y - 0.5f * reach * here.y, a.size);
    Vector middle = is_inside(mx, my) ? velocity_between(a.psi, mx, my, a.size, boundary, 1)
                                      : velocity_between(a.psi, mx, my, a.size, boundary, 0);
    Place px = place(x - reach * middle.x, a.size), py = place(y - reach * middle.y, a.size);
    // The interpolation's loads all come before the first store: pointers may alias, so a compiler cannot move a load above a
    // store.
    Cargo cargo = is_inside(px, py) ? cargo_at(a.dye, a.w, px, py, a.plane_stride, a.size, a.clamp, 1)
                                    : cargo_at(a.dye, a.w, px, py, a.plane_stride, a.size, a.clamp, 0);

    float dx = (x * a.h - a.brush_x) * a.inverse_radius, dy = (y * a.h - a.brush_y) * a.inverse_radius;
    float away = dx * dx + dy * dy, brush = away < 30.0f ? expf(-0.5f * away) : 0.0f, residual = 0.0f;
    if (!on_wall(x, y, a.size)) {
        float carried = clamped(cargo.w, -LIMIT, LIMIT) * a.kept;
        float curl = (dy * (a.brush_u - here.x) - dx * (a.brush_v - here.y)) * a.inverse_radius - carried;
        float diffused = five(a.w, i, a.size) + from_the_walls(a.w, a.walls, x, y, a.size);
        residual = carried - a.w[i] + a.s * diffused + a.pull * brush * curl;
    }
    store(a.residual, a.format, i, flushed(clamped(residual, -LIMIT, LIMIT), 1e-12f) * a.scale);
    // A NaN speed becomes a huge one, so that it is reported in `runaway`.
    float squared_speed = least_of(here.x * here.x + here.y * here.y, 1e38f);
    if (squared_speed > a.most_speed * a.most_speed) *a.runaway = sqrtf(squared_speed);

    float colour[3] = {a.red, a.green, a.blue};
    for (int c = 0; c < 3; c++) {
        float faded = cargo.dye[c] * a.dye_kept, dye = flushed(faded + a.flow * brush * brush * (colour[c] - faded), 1e-8f);
        a.new_dye[c * a.plane_stride + i] = dye;
        if (a.shown_dye) a.shown_dye[c * a.plane_stride + i] = dye;
    }
}

// Writes the residual of psi's Poisson equation, times `scale`. It also saves psi in `old_psi`, before the solve updates it.
typedef struct {
    const float* w;
    const float* psi;
    float* old_psi;
    void* residual;
    float scale;
    int format;
    int size;
} Residual;

KERNEL(Residual) {
    int i = y * a.size + x;
    float last = a.size - 1, residual = on_wall(x, y, a.size) ? 0.0f : a.w[i] + five(a.psi, i, a.size) * last * last;
    a.old_psi[i] = a.psi[i];
    store(a.residual, a.format, i, flushed(residual, 1e-12f) * a.scale);
}

// Solves Poisson's equation in the sine basis, by dividing each mode by its eigenvalue. Row y is clamped to a magnitude of
// `limit / y`, so that the next matmul's result cannot overflow f16.
typedef struct {
    const float* modes;
    const float* eigenvalues;
    void* solved;
    float scale;
    float limit;
    int format;
    int size;
} Divide;

KERNEL(Divide) {
    int i = y * a.size + x;
    float value = a.modes[i] * a.scale / (a.eigenvalues[x] + a.eigenvalues[y] + 1e-6f), limit = a.limit / (y ? y : 1);
    store(a.solved, a.format, i, flushed(clamped(value, -limit, limit), 1e-12f));
}

// Ends a step in one launch: extrapolates psi for the next advection, copies psi to the slot, and updates the wall vorticity.
typedef struct {
    float* w;
    float* walls;
    const float* psi;
    // On entry, psi from the previous step. On exit, psi extrapolated linearly by `ahead` steps.
    float* carrier;
    // The slot's plane for psi. It is null except in a frame's last step.
    float* slot;
    float lid;
    float ahead;
    // The relaxation factor for the wall vorticity.
    float fraction;
    // The fraction of a wall's vortex sheet that the grid resolves, up to 1. Advection sees only this fraction.
    float resolved;
    int walls_stick;
    int size;
} Finish;

KERNEL(Finish) {
    int i = y * a.size + x, last = a.size - 1;
    float psi = a.psi[i];
    a.carrier[i] = psi + a.ahead * (psi - a.carrier[i]);
    if (a.slot) a.slot[i] = psi;
    if (!on_wall(x, y, a.size)) return;

    // Relaxes the wall vorticity towards its no-slip value, by Thom's formula. It is zero at corners and on free-slip walls.
    int across = x == 0 ? 1 : x == last ? -1 : 0, up = y == 0 ? 1 : y == last ? -1 : 0, inner = i + up * a.size + across;
    float wall = 0.0f;
    if (!across || !up) {
        float* kept = a.walls + (across ? (x ? RIGHT : LEFT) * a.size + y : (y ? TOP : BOTTOM) * a.size + x);
        float wanted = -2.0f * last * (a.psi[inner] * last + (y == last ? a.lid : 0.0f));
        wall = *kept = a.walls_stick ? *kept + a.fraction * (clamped(wanted, -LIMIT, LIMIT) - *kept) : 0.0f;
    }
    a.w[i] = wall + (1.0f - a.resolved) * (a.w[inner] - wall);
}
