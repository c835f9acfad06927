// A tiled matmul for any GPU: row-major, sums in f32, no matrix units, and no assumption about the wave size.
// builtin.rs defines the names in capitals.
//
// A block computes a TILE x TILE square of C. It walks along k in steps of DEPTH, staging a strip of A and one of B in
// shared memory, from which each thread adds to its own 8 x 8 sums. The next strips load while it does.

struct F16 { unsigned short bits; };
struct Bf16 { unsigned short bits; };

__device__ inline float widen(float x) { return x; }
__device__ inline float widen(Bf16 x) { return __uint_as_float((unsigned)x.bits << 16); }
__device__ inline void narrow(float& to, float x) { to = x; }
__device__ inline void narrow(Bf16& to, float x) {
    unsigned bits = __float_as_uint(x);
    to.bits = x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;  // To nearest, ties to even.
}

// Neither run-time compiler is sure to have its f16 header.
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
};
static_assert(sizeof(Arguments) == ARGUMENT_BYTES, "this struct and its twin in builtin.rs have drifted apart");

constexpr int DEPTH = 8;
constexpr int LOADS = TILE * DEPTH / THREADS;
static_assert(TILE == 128 && THREADS == 256, "16 x 16 threads hold 8 x 8 sums each");

// DEPTH rows of TILE. The padding spreads a column over the banks, and keeps each row on 16 bytes.
struct alignas(16) Strip { float at[DEPTH][TILE + 4]; };

// One thread's share of moving an operand's strips. The side of the tile is A's rows or B's columns. Neighbouring
// threads read neighbouring elements, which lie along k or along the side.
template <bool ALONG_K>
struct Loader {
    const INPUT* matrix;
    long long ld;
    unsigned first, size, k;
    float held[LOADS];

    __device__ static int side(int i) { return ALONG_K ? (threadIdx.x + i * THREADS) / DEPTH : threadIdx.x % TILE; }
    __device__ static int depth(int i) { return ALONG_K ? threadIdx.x % DEPTH : (threadIdx.x + i * THREADS) / TILE; }

    __device__ void load(unsigned start) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            unsigned s = first + side(i), d = start + depth(i);
            held[i] = s < size && d < k ? widen(matrix[ALONG_K ? s * ld + d : d * ld + s]) : 0.0f;
        }
    }

    __device__ void store(Strip& strip) const {
#pragma unroll
        for (int i = 0; i < LOADS; i++) strip.at[depth(i)][side(i)] = held[i];
    }
};

// A thread's i-th row or column: four together in each half of the tile, so that it reads them 16 bytes at a time.
__device__ inline int own(int thread, int i) { return i / 4 * (TILE / 2) + thread * 4 + i % 4; }

extern "C" __global__ void __launch_bounds__(THREADS) matmul(Arguments p) {
    __shared__ Strip strip_a[2], strip_b[2];
    unsigned tiles_across = (p.n + TILE - 1) / TILE;
    unsigned top = blockIdx.x / tiles_across * TILE, left = blockIdx.x % tiles_across * TILE;
    int ty = threadIdx.x / 16, tx = threadIdx.x % 16;
    Loader<!A_TRANSPOSED> a = {p.a + blockIdx.y * p.stride_a, p.lda, top, p.m, p.k, {}};
    Loader<B_TRANSPOSED> b = {p.b + blockIdx.y * p.stride_b, p.ldb, left, p.n, p.k, {}};

    float sums[8][8] = {};
    a.load(0);
    b.load(0);
    // With two buffers one barrier a step is enough: no thread can get two steps ahead of another.
    for (unsigned start = 0, turn = 0; start < p.k; start += DEPTH, turn ^= 1) {
        a.store(strip_a[turn]);
        b.store(strip_b[turn]);
        __syncthreads();
        a.load(start + DEPTH);
        b.load(start + DEPTH);
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            float column[8], row[8];
#pragma unroll
            for (int i = 0; i < 8; i++) {
                column[i] = strip_a[turn].at[d][own(ty, i)];
                row[i] = strip_b[turn].at[d][own(tx, i)];
            }
#pragma unroll
            for (int i = 0; i < 64; i++) sums[i / 8][i % 8] += column[i / 8] * row[i % 8];
        }
    }

#pragma unroll
    for (int i = 0; i < 64; i++) {
        unsigned y = top + own(ty, i / 8), x = left + own(tx, i % 8);
        if (y >= p.m || x >= p.n) continue;
        OUTPUT& c = p.c[blockIdx.y * p.stride_c + y * p.ldc + x];
        float v = p.alpha * sums[i / 8][i % 8];
        if (p.beta != 0.0f) v += p.beta * widen(c);
        if (p.bias) v += widen(p.bias[x]);
        if (RELU) v = fmaxf(v, 0.0f);
        if (GELU) v = 0.5f * v * (1.0f + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
        narrow(c, v);
    }
}
