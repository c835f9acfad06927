// A tiled matmul for any GPU: row-major, sums in f32, no matrix units, and no assumption about the wave size.
// builtin.rs defines the names in capitals.
//
// A block computes a tile of C, with TILE_ROWS x TILE_COLUMNS elements. It walks along k in steps of DEPTH, staging a strip of A
// and one of B in shared memory, from which each thread accumulates its own ROWS x COLUMNS sums. The next strips are prefetched
// into registers during that arithmetic.

struct F16 { unsigned short bits; };
struct Bf16 { unsigned short bits; };

__device__ inline float widen(float x) { return x; }
__device__ inline float widen(Bf16 x) { return __uint_as_float((unsigned)x.bits << 16); }
__device__ inline void narrow(float& to, float x) { to = x; }
__device__ inline void narrow(Bf16& to, float x) {
    unsigned bits = __float_as_uint(x);
    to.bits = x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;  // Round to nearest, ties to even.
}

// The f16 conversions use no header, since neither hipRTC nor NVRTC is sure to have its f16 header.
#ifdef __CUDACC_RTC__
__device__ inline float widen(F16 x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}
__device__ inline void narrow(F16& to, float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(x)); }
#else
__device__ inline float widen(F16 x) { return __builtin_bit_cast(_Float16, x.bits); }
__device__ inline void narrow(F16& to, float x) { to.bits = __builtin_bit_cast(unsigned short, (_Float16)x); }
#endif

struct Arguments {
    const INPUT* a;
    const INPUT* b;
    OUTPUT* c;
    const BIAS* bias;
    long long lda, ldb, ldc;
    long long stride_a, stride_b, stride_c;
    unsigned m, n, k;
    float alpha, beta;
    // For A, B and C: whether every row's start and length are multiples of four elements, which allows vectorised access.
    bool a_has_quads, b_has_quads, c_has_quads;
};
static_assert(sizeof(Arguments) == ARGUMENT_BYTES, "this struct and its twin in builtin.rs have drifted apart");

constexpr int THREADS_ACROSS = TILE_COLUMNS / COLUMNS, THREADS = TILE_ROWS / ROWS * THREADS_ACROSS;

// Four consecutive elements, for one vectorised load or store.
template <class T> struct alignas(4 * sizeof(T)) Quad { T at[4]; };

// An operand's strip in shared memory: DEPTH steps along k, by SIDE rows of A or columns of B. The padding reduces bank
// conflicts.
template <int SIDE> struct Strip { Quad<float> at[DEPTH][SIDE / 4 + 1]; };

// One thread's part in copying an operand's strips from global memory, through registers, to shared memory. Loads are coalesced:
// consecutive threads read consecutive quads, which lie along k if ALONG_K, and otherwise along the side of the tile.
template <int SIDE, bool ALONG_K>
struct Loader {
    static constexpr int QUADS = SIDE * DEPTH / 4, LOADS = (QUADS + THREADS - 1) / THREADS;
    static constexpr int QUADS_IN_A_LINE = (ALONG_K ? DEPTH : SIDE) / 4;

    const INPUT* matrix;
    long long ld;
    unsigned first, size, k;
    bool has_quads;
    Quad<INPUT> held[LOADS];

    __device__ static unsigned quad(int i) { return threadIdx.x + i * THREADS; }
    __device__ static bool is_spare(int i) { return QUADS % THREADS != 0 && quad(i) >= QUADS; }
    // The position of this thread's quad `i` within the strip: a line that is contiguous in memory, and an offset along it.
    __device__ static unsigned line(int i) { return quad(i) / QUADS_IN_A_LINE; }
    __device__ static unsigned offset(int i) { return quad(i) % QUADS_IN_A_LINE * 4; }

    __device__ void load(unsigned start) {
        unsigned lines = ALONG_K ? size : k, length = ALONG_K ? k : size;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            unsigned y = (ALONG_K ? first : start) + line(i), x = (ALONG_K ? start : first) + offset(i);
            held[i] = {};
            if (is_spare(i) || y >= lines || x >= length) continue;
            const INPUT* from = matrix + y * ld + x;
            if (has_quads) {
                held[i] = *(const Quad<INPUT>*)from;
                continue;
            }
#pragma unroll
            for (int j = 0; j < 4; j++) {
                if (x + j < length) held[i].at[j] = from[j];
            }
        }
    }

    __device__ void store(Strip<SIDE>& strip) const {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            if (is_spare(i)) continue;
            Quad<float> wide;
#pragma unroll
            for (int j = 0; j < 4; j++) {
                wide.at[j] = widen(held[i].at[j]);
                if (ALONG_K) strip.at[offset(i) + j][line(i) / 4].at[line(i) % 4] = wide.at[j];
            }
            if (!ALONG_K) strip.at[line(i)][offset(i) / 4] = wide;
        }
    }
};

__device__ inline float activated(float v) {
    if (RELU) return fmaxf(v, 0.0f);
    if (GELU) return 0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
    return v;
}

// The epilogue: applies alpha, beta, the bias and the activation to four sums, and writes them to a row of C from column x on.
__device__ inline void write_quad(const Arguments& p, OUTPUT* row, unsigned x, const float* sums) {
    Quad<OUTPUT> result;
#pragma unroll
    for (int j = 0; j < 4; j++) {
        float v = p.alpha * sums[j];
        if (p.beta != 0.0f && x + j < p.n) v += p.beta * widen(row[x + j]);
        if (HAS_BIAS && x + j < p.n) v += widen(p.bias[x + j]);
        narrow(result.at[j], activated(v));
    }
    if (p.c_has_quads) {
        *(Quad<OUTPUT>*)(row + x) = result;
        return;
    }
#pragma unroll
    for (int j = 0; j < 4; j++) {
        if (x + j < p.n) row[x + j] = result.at[j];
    }
}

// On NVIDIA, the second launch bound limits register use so that 512 threads fit on a multiprocessor. On AMD that argument has
// another meaning, so it is left out.
#ifdef __CUDACC_RTC__
#define BOUNDS __launch_bounds__(THREADS, 512 / THREADS)
#else
#define BOUNDS __launch_bounds__(THREADS)
#endif

extern "C" __global__ void BOUNDS matmul(Arguments p) {
    __shared__ Strip<TILE_ROWS> strip_a[2];
    __shared__ Strip<TILE_COLUMNS> strip_b[2];
    unsigned tiles_across = (p.n + TILE_COLUMNS - 1) / TILE_COLUMNS;
    unsigned top = blockIdx.x / tiles_across * TILE_ROWS, left = blockIdx.x % tiles_across * TILE_COLUMNS;
    Loader<TILE_ROWS, !A_TRANSPOSED> a = {p.a + blockIdx.y * p.stride_a, p.lda, top, p.m, p.k, p.a_has_quads, {}};
    Loader<TILE_COLUMNS, B_TRANSPOSED> b = {p.b + blockIdx.y * p.stride_b, p.ldb, left, p.n, p.k, p.b_has_quads, {}};

    // A thread's rows and columns come in quads, interleaved with those of the other threads.
    auto row_quad = [](int i) { return i * (TILE_ROWS / ROWS) + threadIdx.x / THREADS_ACROSS; };
    auto column_quad = [](int i) { return i * THREADS_ACROSS + threadIdx.x % THREADS_ACROSS; };

    float sums[ROWS][COLUMNS] = {};
    a.load(0);
    b.load(0);
    // With double buffering, one barrier per step is enough: no thread can get two steps ahead of another.
    for (unsigned start = 0, turn = 0; start < p.k; start += DEPTH, turn ^= 1) {
        a.store(strip_a[turn]);
        b.store(strip_b[turn]);
        __syncthreads();
        a.load(start + DEPTH);
        b.load(start + DEPTH);
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            Quad<float> of_a[ROWS / 4], of_b[COLUMNS / 4];
#pragma unroll
            for (int i = 0; i < ROWS / 4; i++) of_a[i] = strip_a[turn].at[d][row_quad(i)];
#pragma unroll
            for (int i = 0; i < COLUMNS / 4; i++) of_b[i] = strip_b[turn].at[d][column_quad(i)];
#pragma unroll
            for (int i = 0; i < ROWS * COLUMNS; i++) {
                int y = i / COLUMNS, x = i % COLUMNS;
                sums[y][x] += of_a[y / 4].at[y % 4] * of_b[x / 4].at[x % 4];
            }
        }
    }

#pragma unroll
    for (int i = 0; i < ROWS * COLUMNS; i += 4) {
        int row = i / COLUMNS, column = i % COLUMNS;
        unsigned y = top + 4 * row_quad(row / 4) + row % 4, x = left + 4 * column_quad(column / 4);
        if (y < p.m && x < p.n) write_quad(p, p.c + blockIdx.y * p.stride_c + y * p.ldc, x, &sums[row][column]);
    }
}
