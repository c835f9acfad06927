// Lets a kernel be written once, for one cell, in the subset that C and HIP share:
//
//     typedef struct {
//         float* values;
//         float factor;
//         int size;
//     } Scale;
//
//     KERNEL(Scale) { a.values[y * a.size + x] *= a.factor; }
//
// On a GPU, KERNEL makes a __global__ function with one thread for each cell (x, y). On the CPU it makes a loop over rows, which
// the compiler may vectorise. So a cell must not read what another writes, though cells may add to one integer by `atomic_add`.
// The build prepends this file to each scene's kernels, and to the viewer's.

#define JOIN_(a, b) a##_##b
#define JOIN(a, b) JOIN_(a, b)

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)

#define FUNCTION static __device__ inline
#define LAYOUT(condition) static_assert(condition, "a kernel's arguments are not laid out as Rust has them")
#ifdef __CUDACC_RTC__
#define OFFSET(Type, field) ((unsigned long long)__INTADDR__(&((Type*)0)->field))
#else
#define OFFSET(Type, field) __builtin_offsetof(Type, field)
#endif

#define KERNEL(Name)                                                                              \
    FUNCTION void Name##_cell(const Name a, int x, int y);                                        \
    struct Name##_cells { int width, height; Name a; };                                           \
    extern "C" __global__ void JOIN(MODULE, Name)(Name##_cells cells) {                            \
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; \
        if (x < cells.width && y < cells.height) Name##_cell(cells.a, x, y);                      \
    }                                                                                             \
    FUNCTION void Name##_cell(const Name a, int x, int y)

FUNCTION float least_of(float a, float b) { return fminf(a, b); }
FUNCTION float most_of(float a, float b) { return fmaxf(a, b); }

FUNCTION void atomic_add(int* sum, int term) { atomicAdd(sum, term); }

FUNCTION unsigned bits_of(float value) { return __float_as_uint(value); }
FUNCTION float float_of(unsigned bits) { return __uint_as_float(bits); }

FUNCTION unsigned short f16_bits(float value) {
#ifdef __CUDACC_RTC__
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return __builtin_bit_cast(unsigned short, (_Float16)value);
#endif
}

FUNCTION float from_f16(unsigned bits) {
#ifdef __CUDACC_RTC__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)bits));
    return value;
#else
    return __builtin_bit_cast(_Float16, (unsigned short)bits);
#endif
}

#else

#include <math.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>

#define FUNCTION static inline
#define LAYOUT(condition) _Static_assert(condition, "a kernel's arguments are not laid out as Rust has them")
#define OFFSET(Type, field) offsetof(Type, field)

#if defined(__clang__)
#define CELLS_ARE_INDEPENDENT
#elif defined(__GNUC__)
#define CELLS_ARE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define CELLS_ARE_INDEPENDENT __pragma(loop(ivdep))
#endif

// The range of thread indices that one call covers, on each axis. It must match `vkhip::hip::Threads`.
typedef struct { unsigned start[3], end[3]; } Threads;

#define KERNEL(Name)                                                                     \
    FUNCTION void Name##_cell(const Name a, int x, int y);                               \
    typedef struct { int width, height; Name a; } Name##_cells;                          \
    void JOIN(MODULE, Name)(const Name##_cells* cells, const Threads* threads) {          \
        const Name a = cells->a;                                                         \
        const int left = (int)threads->start[0], top = (int)threads->start[1];           \
        const int right = (int)threads->end[0], bottom = (int)threads->end[1];           \
        const int width = right < cells->width ? right : cells->width;                   \
        for (int y = top; y < bottom && y < cells->height; y++) {                        \
            CELLS_ARE_INDEPENDENT                                                        \
            for (int x = left; x < width; x++) Name##_cell(a, x, y);                     \
        }                                                                                \
    }                                                                                    \
    FUNCTION void Name##_cell(const Name a, int x, int y)

#if defined(__GNUC__) || defined(__clang__)
FUNCTION void atomic_add(int* sum, int term) { __atomic_fetch_add(sum, term, __ATOMIC_RELAXED); }
#else
#include <intrin.h>
FUNCTION void atomic_add(int* sum, int term) { _InterlockedExchangeAdd((volatile long*)sum, term); }
#endif

// Minimum and maximum. On the CPU, fminf and fmaxf would be library calls. As with those, the result is `b` if `a` is NaN.
FUNCTION float least_of(float a, float b) { return a < b ? a : b; }
FUNCTION float most_of(float a, float b) { return a > b ? a : b; }

FUNCTION unsigned bits_of(float value) {
    unsigned bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FUNCTION float float_of(unsigned bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Rounds a value within f16's range to nearest, ties to even.
FUNCTION unsigned short f16_bits(float value) {
    unsigned size = bits_of(fabsf(value));
    // For a subnormal result, adding 0.5 makes the hardware round to a multiple of 2^-24, which is left in the low bits.
    unsigned subnormal = bits_of(fabsf(value) + 0.5f) - bits_of(0.5f);
    unsigned normal = (size - ((127u - 15u) << 23) + 0xfffu + (size >> 13 & 1u)) >> 13;
    return (unsigned short)((bits_of(value) >> 16 & 0x8000u) | (fabsf(value) < 0x1p-14f ? subnormal : normal));
}

FUNCTION float from_f16(unsigned bits) {
    unsigned sign = (bits & 0x8000) << 16, size = bits & 0x7fff;
    if (size >= 0x7c00) return float_of(sign | 0x7f800000 | size << 13);
    float magnitude = size < 0x400 ? size * 0x1p-24f : float_of((size << 13) + (112u << 23));
    return sign ? -magnitude : magnitude;
}

#endif

#define PI 3.14159265358979323846

// Clamps `value` to a range. NaN gives `least`.
FUNCTION float clamped(float value, float least, float most) { return least_of(most_of(value, least), most); }

// Flushes a magnitude below `least` to zero. Decaying values would otherwise become subnormal, and on subnormal numbers a CPU is
// a hundred times slower.
FUNCTION float flushed(float value, float least) { return fabsf(value) < least ? 0.0f : value; }

// The formats of a matmul's inputs. The numbers must match `format_of` in scenes/numbers.rs.
enum { F32, F16, BF16 };

// Converts a finite value to the bits of an F16 or a BF16, rounding to nearest. F16 saturates rather than overflowing.
FUNCTION unsigned short shortened(int format, float value) {
    if (format == F16) return f16_bits(clamped(value, -65504.0f, 65504.0f));
    unsigned bits = bits_of(value);
    return (unsigned short)((bits + 0x7fffu + (bits >> 16 & 1u)) >> 16);
}

FUNCTION float load(const void* matrix, int format, int index) {
    if (format == F32) return ((const float*)matrix)[index];
    unsigned bits = ((const unsigned short*)matrix)[index];
    return format == F16 ? from_f16(bits) : float_of(bits << 16);
}

FUNCTION void store(void* matrix, int format, int index, float value) {
    if (format == F32) {
        ((float*)matrix)[index] = value;
    } else {
        ((unsigned short*)matrix)[index] = shortened(format, value);
    }
}

// Four consecutive elements, for one vectorised load or store. The first one's index must be a multiple of 4.
typedef struct { alignas(16) float at[4]; } Quad;
typedef struct { alignas(8) unsigned short at[4]; } ShortQuad;

// Linear interpolation from `a` to `b`, as `share` goes from 0 to 1. A C compiler needs the vector type to use SIMD here.
FUNCTION Quad mixed(Quad a, Quad b, float share) {
#if defined(__GNUC__) && !defined(__cplusplus)
    float __attribute__((vector_size(16))) from, to;
    memcpy(&from, &a, sizeof a), memcpy(&to, &b, sizeof b);
    from += share * (to - from);
    memcpy(&a, &from, sizeof a);
#else
    for (int i = 0; i < 4; i++) a.at[i] += share * (b.at[i] - a.at[i]);
#endif
    return a;
}

FUNCTION Quad load_quad(const void* matrix, int format, int index) {
    if (format == F32) return *(const Quad*)((const float*)matrix + index);
    ShortQuad bits = *(const ShortQuad*)((const unsigned short*)matrix + index);
    Quad quad;
    for (int i = 0; i < 4; i++) quad.at[i] = format == F16 ? from_f16(bits.at[i]) : float_of((unsigned)bits.at[i] << 16);
    return quad;
}

FUNCTION void store_quad(void* matrix, int format, int index, Quad quad) {
    if (format == F32) {
        *(Quad*)((float*)matrix + index) = quad;
        return;
    }
    ShortQuad bits;
    for (int i = 0; i < 4; i++) bits.at[i] = shortened(format, quad.at[i]);
    *(ShortQuad*)((unsigned short*)matrix + index) = bits;
}
