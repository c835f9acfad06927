// NVIDIA's part of `portable.h`: f16 conversions, and warp shuffles, votes and tiles.
#pragma once

#define __HIP_PLATFORM_NVIDIA__ 1

namespace vkhip {
struct F16Format {
    __device__ static float widen(unsigned short bits) { float value; asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits)); return value; }
    __device__ static unsigned short narrow(float value) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); return bits; }
};
}

// HIP's shuffles and votes act on the active lanes. CUDA's take an explicit mask, so the macros below pass `__activemask()`.
// VKHIP_SHUFFLE adds overloads for the 16-bit floats.
#define VKHIP_SHUFFLE(name) \
    template <class F> __device__ vkhip::Short<F> name##_sync(unsigned mask, vkhip::Short<F> a, int lane, int width = 32) { \
        return a.from_bits(name##_sync(mask, unsigned(a.bits), lane, width)); \
    } \
    template <class F> __device__ vkhip::Pair<F> name##_sync(unsigned mask, vkhip::Pair<F> a, int lane, int width = 32) { \
        return {name##_sync(mask, a.x, lane, width), name##_sync(mask, a.y, lane, width)}; \
    }
VKHIP_SHUFFLE(__shfl) VKHIP_SHUFFLE(__shfl_up) VKHIP_SHUFFLE(__shfl_down) VKHIP_SHUFFLE(__shfl_xor)
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
#define __ballot(...) ((unsigned long long)__ballot_sync(__activemask(), __VA_ARGS__))
__device__ inline unsigned __lane_id() { unsigned lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); return lane; }

namespace cooperative_groups {
__device__ inline unsigned tile_mask(unsigned lanes) { return ~0u >> (32 - lanes) << (__lane_id() / lanes * lanes); }
__device__ static inline void sync_tile(unsigned lanes) { __syncwarp(tile_mask(lanes)); }

template <unsigned SIZE> struct thread_block_tile : thread_group {
    static_assert(SIZE <= 32 && (SIZE & (SIZE - 1)) == 0, "on NVIDIA a tile has 1, 2, 4, 8, 16 or 32 threads");
    __device__ thread_block_tile() : thread_group(SIZE) {}
    __device__ unsigned meta_group_rank() const { return rank_in_block() / SIZE; }
    template <class T> __device__ T shfl(T a, int lane) const { return __shfl_sync(tile_mask(SIZE), a, lane, SIZE); }
    template <class T> __device__ T shfl_up(T a, int by) const { return __shfl_up_sync(tile_mask(SIZE), a, by, SIZE); }
    template <class T> __device__ T shfl_down(T a, int by) const { return __shfl_down_sync(tile_mask(SIZE), a, by, SIZE); }
    template <class T> __device__ T shfl_xor(T a, int by) const { return __shfl_xor_sync(tile_mask(SIZE), a, by, SIZE); }
};

template <unsigned SIZE> __device__ thread_block_tile<SIZE> tiled_partition(thread_group) { return {}; }
}
