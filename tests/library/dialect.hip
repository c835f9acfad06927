// Uses each thing that HIP has and NVRTC by itself lacks. One block of 32 threads runs it, and each check sets a word to 1.
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_cooperative_groups.h>
#include <stdint.h>
#include <cfloat>

namespace groups = cooperative_groups;

// The inputs are parameters, so that the work is not done by the compiler.
__global__ void dialect(uint32_t* passed, float one, float third) {
    uint32_t lane = hipThreadIdx_x, next = 0;
    auto check = [&](bool right) {
        bool everywhere = __all(right);
        if (lane == 0) passed[next] = everywhere ? 1 : 2;
        next++;
    };
    check(hipBlockIdx_x == 0 && hipBlockDim_x == 32 && hipGridDim_z == 1 && __lane_id() == lane);
    check(sizeof(uint8_t) == 1 && sizeof(int16_t) == 2 && sizeof(uint64_t) == 8 && sizeof(uintptr_t) == 8);
    check(FLT_MAX * (one + one) == INFINITY && one + FLT_EPSILON > one);

    check(__shfl(lane, 5) == 5 && __shfl(lane, 1, 8) == lane / 8 * 8 + 1 && __shfl_xor(lane, 1) == (lane ^ 1));
    float below = __shfl_down(float(lane), 1, 32);
    double above = __shfl_up(double(lane), 2);
    check(below == min(lane + 1, 31u) && above == (lane < 2 ? lane : lane - 2));
    bool some = __any(lane == 7), none = __any(lane == 40), every = __all(lane != 7);
    check(__ballot(lane % 2) == 0xaaaaaaaaull && some && !none && !every);
    // Only the lanes that are running vote.
    unsigned long long running = 0;
    if (lane < 4) running = __ballot(true);
    check(running == (lane < 4 ? 15 : 0));

    __half h = __float2half(third), unit = __float2half_rn(one);
    check(__half_as_ushort(h) == 0x3555 && __half2float(h + h) == 2 * __half2float(h) && __hlt(h, unit) && h < unit);
    check(__half_as_ushort(__hfma(h, __ushort_as_half(0x4200), __hneg(unit))) == 0x8c00 && __half2float(hsqrt(unit)) == 1);
    half2 pair = __floats2half2_rn(one, 2 * one);
    pair = __hmul2(pair, pair) + pair;
    check(__low2float(pair) == 2 && __half22float2(pair).y == 6 && sizeof pair == 4);
    check(__half2float(__shfl_xor(__float2half(lane), 1)) == (lane ^ 1));

    __hip_bfloat16 b = __float2bfloat16(third);
    check(__bfloat16_as_ushort(b) == 0x3eab && __bfloat162float(__hadd(b, b)) == 2 * __bfloat162float(b));
    check(__bfloat162float(__float2bfloat16(one + 0x1p-8f)) == 1 && __hisnan(__float2bfloat16(NAN * one)));
    hip_bfloat16 old(one + 0x3p-8f);
    check(float(old + old) == 2 + 0x1p-5f);

    float4 vector = make_float4(one, 2, 3, 4);
    vector = 2.0f * vector - vector / 2.0f;
    vector += -make_float4(1, 1, 1, 1);
    int2 both = make_int2(lane, 1) * 3;
    check(vector.x == 0.5f && vector.w == 5 && both.x == 3 * lane && both.y == 3);

    auto tile = groups::tiled_partition<8>(groups::this_thread_block());
    uint32_t sum = lane;
    for (int by = tile.size() / 2; by > 0; by /= 2) sum += tile.shfl_xor(sum, by);
    tile.sync();
    check(tile.thread_rank() == lane % 8 && sum == lane / 8 * 64 + 28);
}
