// Runs HIP source on the host. A block's threads go one after another, or as fibers if they meet at barriers.

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>
#include <utility>
#include <vector>

#define __HIPCC_RTC__ 1
#define __global__ STAND_IN_KERNEL
#define __device__
#define __launch_bounds__(threads)
#define __shared__ thread_local

struct Dim3 { unsigned x, y, z; };
static thread_local Dim3 threadIdx, blockIdx, blockDim, gridDim;

static inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
static inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
template <class T, class U> static T atomicAdd(T* to, U value) { return (*to += value) - value; }

struct Fiber { ucontext_t context; bool ended; char stack[1 << 15]; };
static thread_local ucontext_t scheduler;
static thread_local Fiber* fiber;
static thread_local void (*start_thread)();
static thread_local void** parameters;

static inline void __syncthreads() { swapcontext(&fiber->context, &scheduler); }

static void run_fiber() {
    start_thread();
    fiber->ended = true;
}

static Dim3 position(unsigned index, Dim3 size) { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }

static void run_block(std::vector<Fiber>& fibers) {
    for (Fiber& each : fibers) {
        getcontext(&each.context);
        each.context.uc_stack = {each.stack, 0, sizeof each.stack};
        each.context.uc_link = &scheduler;
        each.ended = false;
        makecontext(&each.context, run_fiber, 0);
    }
    // Backwards, so that a kernel which counts on lower threads going first, for want of a barrier, goes wrong.
    while (!fibers[0].ended) {
        for (unsigned thread = fibers.size(); thread-- > 0;) {
            threadIdx = position(thread, blockDim);
            fiber = &fibers[thread];
            if (!fiber->ended) swapcontext(&scheduler, &fiber->context);
        }
    }
}

template <class A> A copy_of(const void* from) {
    A copy;
    memcpy(&copy, from, sizeof copy);
    return copy;
}

template <class... A, size_t... INDEX> void call(void (*kernel)(A...), std::index_sequence<INDEX...>) { kernel(copy_of<A>(parameters[INDEX])...); }
template <class... A> void call(void (*kernel)(A...)) { call(kernel, std::index_sequence_for<A...>()); }

template <class... A> static const size_t* sizes_of(void (*)(A...)) {
    static const size_t sizes[] = {sizeof(A)..., 0};
    return sizes;
}

// With no shape, it gives the sizes of the kernel's parameters.
template <auto KERNEL> static const size_t* run(const Dim3* shape, void** given) {
    if (!shape) return sizes_of(KERNEL);
    gridDim = shape[0], blockDim = shape[1], parameters = given;
    start_thread = [] { call(KERNEL); };
    unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    std::vector<Fiber> fibers(HAS_BARRIERS ? threads : 0);
    for (unsigned block = 0; block < gridDim.x * gridDim.y * gridDim.z; block++) {
        blockIdx = position(block, gridDim);
        if (HAS_BARRIERS) run_block(fibers);
        for (unsigned thread = 0; !HAS_BARRIERS && thread < threads; thread++) {
            threadIdx = position(thread, blockDim);
            start_thread();
        }
    }
    return nullptr;
}
