// CPU versions of what a GPU's compiler has built in: keywords, vector types, barriers and atomics.

#define __VKHIP_CPU__ 1

// `compile.rs` tells kernels from other functions by this alignment.
#define __global__ __attribute__((used, aligned(1024)))
#define __device__
#define __host__
#define __constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define NULL nullptr

constexpr int warpSize = 32;

// printf maps to dprintf, which is unbuffered, so a kernel's output appears at once.
extern "C" int dprintf(int, const char*, ...);
#define printf(...) dprintf(1, __VA_ARGS__)
extern "C" void* memcpy(void*, const void*, size_t);
extern "C" void* memset(void*, int, size_t);

#define VKHIP_TEXT_(tokens) #tokens
#define VKHIP_TEXT(tokens) VKHIP_TEXT_(tokens)
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ((__VA_ARGS__) ? void() : vkhip_host::pause(__FILE__ ":" VKHIP_TEXT(__LINE__) ": assert(" #__VA_ARGS__ ") failed"))
#endif

// Handlers for the UBSan checks that `compile.rs` turns on. The first two faults would otherwise crash the process, where a GPU
// goes on with some value. Here they end the launch, as a failed assert does.
#define VKHIP_HANDLER(fault) extern "C" [[gnu::used]] inline void __ubsan_handle_##fault
VKHIP_HANDLER(divrem_overflow)(void*, void*, void*) { vkhip_host::pause("an integer division by zero, or of the least integer by -1"); }
VKHIP_HANDLER(missing_return)(void*) { vkhip_host::pause("a function ended without returning its value"); }
// Any other signed overflow wraps round, as on a GPU.
VKHIP_HANDLER(add_overflow)(void*, void*, void*) {}
VKHIP_HANDLER(sub_overflow)(void*, void*, void*) {}
VKHIP_HANDLER(mul_overflow)(void*, void*, void*) {}
VKHIP_HANDLER(negate_overflow)(void*, void*) {}

// The vector types. VKHIP_EVEN_VECTORS leaves out the struct of three components, because `threads.h` already defines uint3.
#define VKHIP_EVEN_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    constexpr name##1 make_##name##1(T x) { return {x}; } \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define VKHIP_ALL_VECTORS(name, T) struct name##3 { T x, y, z; }; VKHIP_EVEN_VECTORS(name, T)
VKHIP_ALL_VECTORS(char, signed char) VKHIP_ALL_VECTORS(uchar, unsigned char)
VKHIP_ALL_VECTORS(short, short) VKHIP_ALL_VECTORS(ushort, unsigned short)
VKHIP_ALL_VECTORS(int, int) VKHIP_EVEN_VECTORS(uint, unsigned)
VKHIP_ALL_VECTORS(long, long) VKHIP_ALL_VECTORS(ulong, unsigned long)
VKHIP_ALL_VECTORS(longlong, long long) VKHIP_ALL_VECTORS(ulonglong, unsigned long long)
VKHIP_ALL_VECTORS(float, float) VKHIP_ALL_VECTORS(double, double)

static inline void __syncthreads() { vkhip_host::pause(nullptr); }

static inline int __syncthreads_count(int vote) {
    __shared__ int votes;
    votes = 0;
    __syncthreads();
    votes += vote != 0;
    __syncthreads();
    int result = votes;
    __syncthreads();
    return result;
}
static inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) > 0; }
static inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
template <class T> T __ldg(const T* from) { return *from; }

namespace vkhip_host {
// A parameter of this type takes no part in deducing T.
template <class T> struct Same { using Type = T; };

// Atomically replaces `*at` with `function(*at)`, by a compare-and-swap loop, and returns the old value.
template <class T, class Function> T update(T* at, Function function) {
    T old, next;
    __atomic_load(at, &old, __ATOMIC_RELAXED);
    do next = function(old);
    while (!__atomic_compare_exchange(at, &old, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
    return old;
}
}

#define VKHIP_ATOMIC_AS(name, next) \
    template <class T> T name(T* at, typename vkhip_host::Same<T>::Type a) { return vkhip_host::update(at, [=](T old) -> T { return next; }); }
#define VKHIP_ATOMIC(name, next) VKHIP_ATOMIC_AS(name, next) VKHIP_ATOMIC_AS(name##_system, next)
VKHIP_ATOMIC(atomicAdd, old + a) VKHIP_ATOMIC(atomicSub, old - a) VKHIP_ATOMIC(atomicExch, a)
VKHIP_ATOMIC(atomicMin, a < old ? a : old) VKHIP_ATOMIC(atomicMax, a > old ? a : old)
VKHIP_ATOMIC(atomicAnd, old & a) VKHIP_ATOMIC(atomicOr, old | a) VKHIP_ATOMIC(atomicXor, old ^ a)
VKHIP_ATOMIC(atomicInc, old >= a ? 0 : old + 1) VKHIP_ATOMIC(atomicDec, old == 0 || old > a ? a : old - 1)

template <class T> T atomicCAS(T* at, typename vkhip_host::Same<T>::Type expected, typename vkhip_host::Same<T>::Type a) {
    __atomic_compare_exchange(at, &expected, &a, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}

// A block's threads do not run in lockstep, so there are no warps. Calling a warp intrinsic is a compile error.
#define VKHIP_LACKS(name, what) \
    template <class... A> int name(A...) { static_assert(sizeof...(A) < 0, "the CPU back end has no " what ", so no " #name); return 0; }
#define VKHIP_NEEDS_WARPS(name) VKHIP_LACKS(name, "warps") VKHIP_LACKS(name##_sync, "warps")
VKHIP_NEEDS_WARPS(__shfl) VKHIP_NEEDS_WARPS(__shfl_up) VKHIP_NEEDS_WARPS(__shfl_down) VKHIP_NEEDS_WARPS(__shfl_xor)
VKHIP_NEEDS_WARPS(__any) VKHIP_NEEDS_WARPS(__all) VKHIP_NEEDS_WARPS(__ballot)
VKHIP_LACKS(__syncwarp, "warps") VKHIP_LACKS(__activemask, "warps") VKHIP_LACKS(__lane_id, "warps")
