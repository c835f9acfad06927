// Runs a block's threads on the CPU, on the fibers that `grid.rs` makes.

typedef decltype(sizeof 0) size_t;
typedef decltype((char*)0 - (char*)0) ptrdiff_t;

struct uint3 { unsigned x, y, z; };
struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 a) : x(a.x), y(a.y), z(a.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};

static thread_local uint3 threadIdx, blockIdx;
static thread_local dim3 blockDim, gridDim;

namespace vkhip_host {

struct Block {
    uint3 grid, size, index, next_thread;
    const char* const* arguments;
    void (*pause)(void* fiber, const char* failure);
};

static thread_local Block* block;
static thread_local void* fiber;

// Suspends this fiber: at a barrier if `failure` is null, and otherwise to end the launch with that message. Other fibers
// overwrite `threadIdx` and `fiber` meanwhile, so both are restored.
static inline void pause(const char* failure) {
    uint3 own_index = threadIdx;
    void* own_fiber = fiber;
    block->pause(fiber, failure);
    threadIdx = own_index;
    fiber = own_fiber;
}

// Assigns the block's next unstarted thread to this fiber. Returns false if all have started.
static inline bool start_a_thread() {
    uint3& next = block->next_thread;
    if (next.z == blockDim.z) return false;
    threadIdx = next;
    if (++next.x == blockDim.x) next.x = 0, next.y++;
    if (next.y == blockDim.y) next.y = 0, next.z++;
    return true;
}

template <class A> A copy_of(const char* bytes) {
    alignas(A) char copy[sizeof(A)];
    __builtin_memcpy(copy, bytes, sizeof copy);
    return *reinterpret_cast<A*>(copy);
}

// Runs the kernel for each unstarted thread. This is a constructor because `run` needs its arguments evaluated left to right,
// which braces guarantee and a function call does not.
template <auto KERNEL> struct Threads {
    template <class... A> Threads(A... arguments) {
        while (start_a_thread()) KERNEL(arguments...);
    }
};

template <auto KERNEL, class... A> void run(Block* own_block, void* own_fiber) {
    block = own_block, fiber = own_fiber;
    gridDim = block->grid, blockDim = block->size, blockIdx = block->index;
    [[maybe_unused]] const char* const* argument = block->arguments;
    Threads<KERNEL>{copy_of<A>(*argument++)...};
}

struct Entry {
    const char* symbol;
    void (*run)(Block*, void*);
    const size_t* sizes;
};

template <class... A> constexpr size_t sizes[] = {sizeof(A)..., 0};

template <auto KERNEL, class... A> constexpr Entry entry(const char* symbol, void (*)(A...)) {
    return {symbol, run<KERNEL, A...>, sizes<A...>};
}

}
