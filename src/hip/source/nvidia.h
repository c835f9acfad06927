// What hipRTC has built in, for NVRTC. It needs none of CUDA's headers, which NVRTC's wheel does not bring.
#pragma once
#include <vkhip/bf16.h>

#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIP_DEVICE_COMPILE__ 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long hipTextureObject_t;
namespace std {
using ::size_t, ::ptrdiff_t, ::int32_t, ::int64_t, ::uint32_t, ::uint64_t;
}

namespace vkhip {
struct F16Format {
    __device__ static float widen(unsigned short bits) { float value; asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits)); return value; }
    __device__ static unsigned short narrow(float value) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); return bits; }
};
VKHIP_CONVERSIONS(half, F16Format)
}
typedef vkhip::Short<vkhip::F16Format> __half, half;
typedef vkhip::Pair<vkhip::F16Format> __half2, half2;
typedef __hip_bfloat16 hip_bfloat16;
__device__ inline half2 make_half2(half x, half y) { return {x, y}; }

// On AMD, the lanes that take part in a shuffle or a vote are those that are running. CUDA must be told which.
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

template <class T, class U> __device__ T unsafeAtomicAdd(T* to, U value) { return atomicAdd(to, T(value)); }
__device__ inline void atomicAddNoRet(float* to, float value) { atomicAdd(to, value); }

// HIP's vectors have arithmetic, with each other and with a number. These are templates, so that a source's own come first.
namespace vkhip {
template <class V> struct Lanes {};
#define VKHIP_VECTORS(name) \
    template <> struct Lanes<name##2> { using Vector = name##2; using Lane = decltype(Vector::x); }; \
    template <> struct Lanes<name##3> { using Vector = name##3; using Lane = decltype(Vector::x); }; \
    template <> struct Lanes<name##4> { using Vector = name##4; using Lane = decltype(Vector::x); };
VKHIP_VECTORS(char) VKHIP_VECTORS(uchar) VKHIP_VECTORS(short) VKHIP_VECTORS(ushort)
VKHIP_VECTORS(int) VKHIP_VECTORS(uint) VKHIP_VECTORS(float) VKHIP_VECTORS(double)

template <class V, class Function> __device__ V each_lane(V a, V b, Function function) {
    constexpr int count = sizeof(V) / sizeof(a.x);
    a.x = function(a.x, b.x);
    a.y = function(a.y, b.y);
    if constexpr (count > 2) a.z = function(a.z, b.z);
    if constexpr (count > 3) a.w = function(a.w, b.w);
    return a;
}
template <class V, class T> __device__ V in_every_lane(T value) { return each_lane(V{}, V{}, [=](T, T) { return value; }); }
}
#define VKHIP_FOR_VECTORS template <class V, class T = typename vkhip::Lanes<V>::Lane> __device__
#define VKHIP_VECTOR_OPERATOR(op) \
    VKHIP_FOR_VECTORS V operator op(V a, V b) { return vkhip::each_lane(a, b, [](T a, T b) { return a op b; }); } \
    VKHIP_FOR_VECTORS V operator op(V a, typename vkhip::Lanes<V>::Lane b) { return a op vkhip::in_every_lane<V>(b); } \
    VKHIP_FOR_VECTORS V operator op(typename vkhip::Lanes<V>::Lane a, V b) { return vkhip::in_every_lane<V>(a) op b; } \
    VKHIP_FOR_VECTORS V& operator op##=(V& a, typename vkhip::Lanes<V>::Vector b) { return a = a op b; } \
    VKHIP_FOR_VECTORS V& operator op##=(V& a, typename vkhip::Lanes<V>::Lane b) { return a = a op b; }
VKHIP_VECTOR_OPERATOR(+) VKHIP_VECTOR_OPERATOR(-) VKHIP_VECTOR_OPERATOR(*) VKHIP_VECTOR_OPERATOR(/)
VKHIP_FOR_VECTORS V operator-(V a) { return vkhip::each_lane(a, a, [](T a, T) { return -a; }); }

// The groups within a block.
namespace cooperative_groups {
class thread_group {
protected:
    // 0 for the whole block.
    unsigned lanes;
    __device__ static unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    __device__ unsigned mask() const { return ~0u >> (32 - lanes) << (__lane_id() / lanes * lanes); }

public:
    __device__ explicit thread_group(unsigned lanes) : lanes(lanes) {}
    __device__ unsigned size() const { return lanes ? lanes : blockDim.x * blockDim.y * blockDim.z; }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const { return rank_in_block() % size(); }
    __device__ void sync() const { lanes ? __syncwarp(mask()) : __syncthreads(); }
};

struct thread_block : thread_group {
    __device__ thread_block() : thread_group(0) {}
    __device__ dim3 group_index() const { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ dim3 thread_index() const { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
};

template <unsigned SIZE> struct thread_block_tile : thread_group {
    static_assert(SIZE <= 32 && (SIZE & (SIZE - 1)) == 0, "on NVIDIA a tile has 1, 2, 4, 8, 16 or 32 threads");
    __device__ thread_block_tile() : thread_group(SIZE) {}
    __device__ unsigned meta_group_rank() const { return rank_in_block() / SIZE; }
    template <class T> __device__ T shfl(T a, int lane) const { return __shfl_sync(mask(), a, lane, SIZE); }
    template <class T> __device__ T shfl_up(T a, int by) const { return __shfl_up_sync(mask(), a, by, SIZE); }
    template <class T> __device__ T shfl_down(T a, int by) const { return __shfl_down_sync(mask(), a, by, SIZE); }
    template <class T> __device__ T shfl_xor(T a, int by) const { return __shfl_xor_sync(mask(), a, by, SIZE); }
};

__device__ inline thread_block this_thread_block() { return {}; }
template <unsigned SIZE> __device__ thread_block_tile<SIZE> tiled_partition(thread_group) { return {}; }
__device__ inline void sync(thread_group group) { group.sync(); }
}
