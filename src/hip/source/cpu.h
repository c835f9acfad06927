// The CPU's part of `portable.h`: f16 conversions in software, and a `thread_block_tile` that is a compile error to use.
#pragma once

namespace vkhip {
struct F16Format {
    static float widen(unsigned short bits) {
        unsigned shifted = (bits & 0x7fff) << 13;
        bool is_finite = (bits & 0x7c00) != 0x7c00;
        // Multiplying by 2^112 rebiases the exponent from f16's to f32's, and is right for subnormal numbers too.
        float size = is_finite ? __uint_as_float(shifted) * 0x1p112f : __uint_as_float(shifted | 0x7f800000);
        return bits & 0x8000 ? -size : size;
    }

    // Rounds to nearest, ties to even.
    static unsigned short narrow(float value) {
        float size = fabsf(value);
        unsigned sign = signbit(value) ? 0x8000 : 0, rebiased = __float_as_uint(size) - (112 << 23);
        if (isnan(value)) return 0x7fff;
        if (size >= 65520) return sign | 0x7c00;
        if (size < 0x1p-14f) return sign | unsigned(rintf(size * 0x1p24f));
        return sign | (rebiased + 0xfff + (rebiased >> 13 & 1)) >> 13;
    }
};
}

namespace cooperative_groups {
static inline void sync_tile(unsigned) {}

template <unsigned SIZE> struct thread_block_tile : thread_group {
    static_assert(SIZE == 0, "the CPU back end has no warps, so no thread_block_tile or tiled_partition");
};
template <unsigned SIZE> thread_block_tile<SIZE> tiled_partition(thread_group);
}
