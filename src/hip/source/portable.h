// Supplies hipRTC's built-in names to NVRTC and to the CPU back end. It needs none of CUDA's headers, which NVRTC's wheel lacks.
#pragma once
#include <vkhip/bf16.h>
#include <vkhip/vectors.h>

#define __HIP_DEVICE_COMPILE__ 1

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long hipTextureObject_t;
namespace std {
using ::size_t, ::ptrdiff_t, ::int32_t, ::int64_t, ::uint32_t, ::uint64_t;
}

template <class T, class U> __device__ T unsafeAtomicAdd(T* to, U value) { return atomicAdd(to, T(value)); }
__device__ inline void atomicAddNoRet(float* to, float value) { atomicAdd(to, value); }

// Cooperative groups, within a block only.
namespace cooperative_groups {
__device__ static inline void sync_tile(unsigned lanes);

class thread_group {
protected:
    // The number of threads in a tile, or 0 if the group is the whole block.
    unsigned lanes;
    __device__ static unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

public:
    __device__ explicit thread_group(unsigned lanes) : lanes(lanes) {}
    __device__ unsigned size() const { return lanes ? lanes : blockDim.x * blockDim.y * blockDim.z; }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const { return rank_in_block() % size(); }
    __device__ void sync() const { lanes ? sync_tile(lanes) : __syncthreads(); }
};

struct thread_block : thread_group {
    __device__ thread_block() : thread_group(0) {}
    __device__ dim3 group_index() const { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ dim3 thread_index() const { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
};

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline void sync(thread_group group) { group.sync(); }
}

// Each of these two headers defines `F16Format`, `sync_tile` and `thread_block_tile`.
#ifdef __VKHIP_CPU__
#include <vkhip/cpu.h>
#else
#include <vkhip/nvidia.h>
#endif

namespace vkhip {
VKHIP_CONVERSIONS(half, F16Format)
}
typedef vkhip::Short<vkhip::F16Format> __half, half;
typedef vkhip::Pair<vkhip::F16Format> __half2, half2;
typedef __hip_bfloat16 hip_bfloat16;
__device__ inline half2 make_half2(half x, half y) { return {x, y}; }
