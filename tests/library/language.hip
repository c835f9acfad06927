// Each kernel uses a part of the language that the CPU back end must supply.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_cooperative_groups.h>

__constant__ int factor = 2;
__device__ unsigned launches[2];

namespace sums {
// Static shared memory, and a barrier in a loop. Threads past the end leave before it.
template <int SIZE> __global__ void tree(int* total, const int* values) {
    __shared__ int partial[SIZE];
    unsigned lane = threadIdx.y * blockDim.x + threadIdx.x;
    if (lane >= SIZE) return;
    partial[lane] = factor * values[blockIdx.x * SIZE + lane];
    for (int half = SIZE / 2; half > 0; half /= 2) {
        __syncthreads();
        if (lane < half) partial[lane] += partial[lane + half];
    }
    if (lane == 0) atomicAdd(total, partial[0]);
    if (lane == 0 && blockIdx.x == 0) launches[1]++;
}
template __global__ void tree<128>(int*, const int*);
}

// Two names for the block's dynamic shared memory.
extern __shared__ unsigned char bytes[];
static __global__ void reverse(unsigned* values) {
    extern __shared__ unsigned words[];
    unsigned* own = values + blockIdx.x * blockDim.x + threadIdx.x;
    words[threadIdx.x] = *own;
    cooperative_groups::this_thread_block().sync();
    *own = ((unsigned*)bytes)[blockDim.x - 1 - threadIdx.x] + __syncthreads_count(threadIdx.x % 2);
}

__global__ void contend(unsigned* words, float* sum) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(words, 1), atomicMax(words + 1, i), atomicXor(words + 2, i), atomicInc(words + 3, 999);
    for (unsigned seen = 0, was; (was = atomicCAS(words + 4, seen, seen + 3)) != seen;) seen = was;
    atomicAdd(sum, 0.5f);
}

__global__ void convert(__half* narrow, float* wide, const float* floats) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    narrow[i] = __float2half(floats[i]);
    wide[i] = __half2float(__ushort_as_half(i));
}

__global__ void overloaded(float4* to, float4 a) { *to = 2.0f * a + make_float4(rsqrtf(a.y), min(3, 4u), __popc(7), __float2int_rn(a.w)); }
__global__ void overloaded(int* to) { *to = 7; }
