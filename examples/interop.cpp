// Vulkan–HIP interop in one file, with nothing but their own calls. Linux.
//
// hipBLASLt multiplies straight into a ring of Vulkan buffers, and Vulkan copies each product out to be checked. Then it
// times the handoff alone, as `vkhip bench --only handoff` does.
//
//   AMD:     hipcc -O2 interop.cpp -o interop -lhipblaslt -lvulkan
//   NVIDIA:  nvcc -O2 -DFOR_NVIDIA interop.cpp -o interop -lcublasLt -lcuda -lvulkan
//
//   ./interop [SLOTS [timeline|bridge]]
//
// `timeline` imports Vulkan's semaphores. ROCm on Linux cannot, and may crash if asked, so there the default is `bridge`.

// The two vendors differ mostly in a prefix: HIP(Free) is hipFree or cudaFree, and BLAS(Matmul) is hipblasLtMatmul or cublasLtMatmul.
#ifdef FOR_NVIDIA
#include <cublasLt.h>
#include <cuda.h>
#include <cuda_runtime.h>
#define HIP(name) cuda##name
#define BLAS(name) cublasLt##name
#define hipMemsetD32Async(to, word, count, stream) cuMemsetD32Async(CUdeviceptr(to), word, count, stream)
#define HIP_R_32F CUDA_R_32F
#define HIPBLAS_COMPUTE_32F CUBLAS_COMPUTE_32F
#define HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
constexpr bool IMPORT_TAKES_THE_DESCRIPTOR = true, IMPORTS_SEMAPHORES = true;
#else
#include <hip/hip_runtime_api.h>
#include <hipblaslt/hipblaslt.h>
#define HIP(name) hip##name
#define BLAS(name) hipblasLt##name
constexpr bool IMPORT_TAKES_THE_DESCRIPTOR = false, IMPORTS_SEMAPHORES = false;
#endif

#include <unistd.h>
#include <vulkan/vulkan.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

// Every API here returns 0 for success.
#define CHECK(call) require((call) == 0, #call)
static void require(bool holds, const char* what) {
    if (!holds) std::fprintf(stderr, "failed: %s\n", what), std::_Exit(1);
}

constexpr size_t SLOT_BYTES = 16 << 20, N = 64, PRODUCT_BYTES = N * N * sizeof(float), WORKSPACE_BYTES = 32 << 20;
constexpr uint64_t TIMEOUT_NS = 20'000'000'000;

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static uint32_t family;
static int hip_device;

// 1. Find one GPU that both APIs see. Their indices mean nothing to each other, and HIP's UUID is not Vulkan's.
static void pair_devices() {
    int hip_count;
    CHECK(HIP(GetDeviceCount)(&hip_count));
    VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO, nullptr, "interop", 0, nullptr, 0, VK_API_VERSION_1_2};
    VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
    CHECK(vkCreateInstance(&info, nullptr, &instance));
    VkPhysicalDevice all[16];
    uint32_t count = 16;
    require(vkEnumeratePhysicalDevices(instance, &count, all) >= 0, "vkEnumeratePhysicalDevices");
    for (uint32_t index = 0; index < count; index++) {
        VkPhysicalDevicePCIBusInfoPropertiesEXT pci{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
        VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &pci};
        vkGetPhysicalDeviceProperties2(physical = all[index], &properties);
        for (hip_device = 0; hip_device < hip_count; hip_device++) {
            char address[64];
            unsigned domain, bus, slot;
            CHECK(HIP(DeviceGetPCIBusId)(address, sizeof address, hip_device));
            require(std::sscanf(address, "%x:%x:%x", &domain, &bus, &slot) == 3, "reading a PCI address");
            if (domain != pci.pciDomain || bus != pci.pciBus || slot != pci.pciDevice) continue;
            std::printf("%s, at %s\n", properties.properties.deviceName, address);
            return CHECK(HIP(SetDevice)(hip_device));
        }
    }
    require(false, "finding a GPU that both APIs see");
}

static void open_vulkan() {
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
    float priority = 1;
    VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    VkPhysicalDeviceTimelineSemaphoreFeatures timelines{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, true};
    const char* extensions[] = {"VK_KHR_external_memory_fd", "VK_KHR_external_semaphore_fd"};
    VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &timelines, 0, 1, &queues, 0, nullptr, 2, extensions};
    CHECK(vkCreateDevice(physical, &info, nullptr, &device));
    vkGetDeviceQueue(device, family, 0, &queue);
}

// 2. Vulkan allocates a buffer. If it is shared it exports that, and HIP imports and maps it. If not, the host maps it.
struct Buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    HIP(ExternalMemory_t) import = nullptr;
    void* pointer;

    Buffer(size_t bytes, bool shared) {
        const auto as_fd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
        VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr, as_fd};
        VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
        VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, shared ? &external : nullptr, 0, bytes, usage};
        CHECK(vkCreateBuffer(device, &info, nullptr, &buffer));

        VkMemoryRequirements needs;
        VkPhysicalDeviceMemoryProperties has;
        vkGetBufferMemoryRequirements(device, buffer, &needs);
        vkGetPhysicalDeviceMemoryProperties(physical, &has);
        uint32_t on_host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
        uint32_t wanted = shared ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT : on_host, type = 0;
        while (!(needs.memoryTypeBits >> type & 1) || (has.memoryTypes[type].propertyFlags & wanted) != wanted) {
            require(++type < has.memoryTypeCount, "finding a memory type");
        }
        VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr, nullptr, buffer};
        VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, &dedicated, as_fd};
        VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, shared ? &exported : nullptr, needs.size, type};
        CHECK(vkAllocateMemory(device, &allocation, nullptr, &memory));
        CHECK(vkBindBufferMemory(device, buffer, memory, 0));
        if (!shared) {
            CHECK(vkMapMemory(device, memory, 0, bytes, 0, &pointer));
            return;
        }

        HIP(ExternalMemoryHandleDesc) handle{};
        VkMemoryGetFdInfoKHR request{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory, as_fd};
        CHECK(PFN_vkGetMemoryFdKHR(vkGetDeviceProcAddr(device, "vkGetMemoryFdKHR"))(device, &request, &handle.handle.fd));
        handle.type = HIP(ExternalMemoryHandleTypeOpaqueFd);
        handle.size = needs.size;  // The allocation's size, not the buffer's.
        handle.flags = HIP(ExternalMemoryDedicated);
        CHECK(HIP(ImportExternalMemory)(&import, &handle));
        if (!IMPORT_TAKES_THE_DESCRIPTOR) close(handle.handle.fd);
        HIP(ExternalMemoryBufferDesc) range{0, bytes};
        CHECK(HIP(ExternalMemoryGetMappedBuffer)(&pointer, import, &range));
    }

    // The mapping goes first, then the import, and only then Vulkan's memory.
    void destroy() {
        if (import) CHECK(HIP(Free)(pointer)), CHECK(HIP(DestroyExternalMemory)(import));
        vkDestroyBuffer(device, buffer, nullptr);
        vkFreeMemory(device, memory, nullptr);
    }
};

// 3. The same for a timeline semaphore, which counts one side's finished frames.
struct Timeline {
    VkSemaphore semaphore;
    HIP(ExternalSemaphore_t) import = nullptr;

    explicit Timeline(bool shared) {
        const auto as_fd = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
        VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr, as_fd};
        VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, shared ? &exported : nullptr, VK_SEMAPHORE_TYPE_TIMELINE};
        VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
        CHECK(vkCreateSemaphore(device, &info, nullptr, &semaphore));
        if (!shared) return;

        HIP(ExternalSemaphoreHandleDesc) handle{};
        VkSemaphoreGetFdInfoKHR request{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore, as_fd};
        CHECK(PFN_vkGetSemaphoreFdKHR(vkGetDeviceProcAddr(device, "vkGetSemaphoreFdKHR"))(device, &request, &handle.handle.fd));
        handle.type = HIP(ExternalSemaphoreHandleTypeTimelineSemaphoreFd);
        CHECK(HIP(ImportExternalSemaphore)(&import, &handle));
        if (!IMPORT_TAKES_THE_DESCRIPTOR) close(handle.handle.fd);
    }

    void wait_on_host(uint64_t value) const {
        VkSemaphoreWaitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &value};
        CHECK(vkWaitSemaphores(device, &wait, TIMEOUT_NS));
    }

    void destroy() {
        if (import) CHECK(HIP(DestroyExternalSemaphore)(import));
        vkDestroySemaphore(device, semaphore, nullptr);
    }
};

// 4. The ring. Frame n, counted from 1, uses slot n % slots. Each side waits for the other's last frame in that slot.
struct Ring {
    HIP(Stream_t) stream;
    Timeline computed, drawn;
    std::vector<Buffer> slots;
    std::vector<HIP(Event_t)> events;
    uint64_t frames = 0;  // Under the mutex, as is `ending`.
    bool ending = false;
    std::mutex mutex;
    std::condition_variable news;
    std::thread bridge;

    Ring(int count, bool imports) : computed(imports), drawn(imports), events(count) {
        CHECK(HIP(StreamCreateWithFlags)(&stream, HIP(StreamNonBlocking)));
        for (auto& event : events) CHECK(HIP(EventCreateWithFlags)(&event, HIP(EventDisableTiming)));
        while (slots.size() < events.size()) slots.emplace_back(SLOT_BYTES, true);
        if (!imports) bridge = std::thread([this] { signal_for_the_stream(); });
    }

    // With no import, this thread waits for each frame's event and signals Vulkan. A host function would stall the stream.
    void signal_for_the_stream() {
        CHECK(HIP(SetDevice)(hip_device));
        for (uint64_t frame = 1;; frame++) {
            std::unique_lock lock(mutex);
            news.wait(lock, [&] { return ending || frames >= frame; });
            if (frames < frame) return;
            lock.unlock();
            CHECK(HIP(EventSynchronize)(events[frame % slots.size()]));
            VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, computed.semaphore, frame};
            CHECK(vkSignalSemaphore(device, &signal));
        }
    }

    void tell_the_bridge(uint64_t frame, bool is_last) {
        std::lock_guard lock(mutex);
        frames = frame, ending = is_last;
        news.notify_one();
    }

    // `compute` queues the stream's work on a slot, and `commands` has Vulkan's for each.
    template <class Compute> void pass_frame(Compute compute, const std::vector<VkCommandBuffer>& commands) {
        uint64_t frame = frames + 1, slot = frame % slots.size(), last = frame - std::min<uint64_t>(frame, slots.size());
        HIP(ExternalSemaphoreWaitParams) wait{};
        HIP(ExternalSemaphoreSignalParams) signal{};
        wait.params.fence.value = last, signal.params.fence.value = frame;

        if (drawn.import) CHECK(HIP(WaitExternalSemaphoresAsync)(&drawn.import, &wait, 1, stream));
        else drawn.wait_on_host(last);
        compute(slots[slot].pointer, frame);
        if (computed.import) CHECK(HIP(SignalExternalSemaphoresAsync)(&computed.import, &signal, 1, stream));
        else CHECK(HIP(EventRecord)(events[slot], stream));
        tell_the_bridge(frame, false);

        VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
        VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &frame, 1, &frame};
        VkSubmitInfo submit{VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &computed.semaphore, &stages, 1, &commands[slot], 1, &drawn.semaphore};
        CHECK(vkQueueSubmit(queue, 1, &submit, nullptr));
    }

    // For each slot: take it from HIP, copy `bytes` to that slot's part of `to` or else within the slot, and give it back.
    std::vector<VkCommandBuffer> record(VkCommandPool pool, VkBuffer to, size_t bytes) {
        std::vector<VkCommandBuffer> all(slots.size());
        VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, {}, uint32_t(all.size())};
        CHECK(vkAllocateCommandBuffers(device, &info, all.data()));
        for (size_t slot = 0; slot < all.size(); slot++) {
            auto barrier = [&](VkBuffer buffer, uint32_t from, uint32_t to) {
                VkBufferMemoryBarrier owner{VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, from, to, buffer, 0, VK_WHOLE_SIZE};
                VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, host = from == to ? VK_PIPELINE_STAGE_HOST_BIT : 0;
                vkCmdPipelineBarrier(all[slot], stages, stages | host, 0, 0, nullptr, 1, &owner, 0, nullptr);
            };
            VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
            VkBuffer from = slots[slot].buffer;
            VkBufferCopy region{0, to ? slot * bytes : bytes, bytes};
            CHECK(vkBeginCommandBuffer(all[slot], &begin));
            barrier(from, VK_QUEUE_FAMILY_EXTERNAL, family);
            vkCmdCopyBuffer(all[slot], from, to ? to : from, 1, &region);
            barrier(from, family, VK_QUEUE_FAMILY_EXTERNAL);
            if (to) barrier(to, family, family);  // So that the host can see it.
            CHECK(vkEndCommandBuffer(all[slot]));
        }
        return all;
    }

    void destroy() {
        CHECK(HIP(StreamSynchronize)(stream));
        CHECK(vkQueueWaitIdle(queue));
        tell_the_bridge(frames, true);
        if (bridge.joinable()) bridge.join();
        for (auto event : events) CHECK(HIP(EventDestroy)(event));
        for (Buffer& slot : slots) slot.destroy();
        computed.destroy(), drawn.destroy();
        CHECK(HIP(StreamDestroy)(stream));
    }
};

// 5. A column times a row is a multiplication table. Frame n's is scaled by n.
static void multiply_and_check(Ring& ring, VkCommandPool pool) {
    std::vector<float> numbers(N);
    for (size_t i = 0; i < N; i++) numbers[i] = i + 1;
    void *operand, *workspace;
    CHECK(HIP(Malloc)(&operand, N * sizeof(float)));
    CHECK(HIP(Malloc)(&workspace, WORKSPACE_BYTES));
    CHECK(HIP(MemcpyAsync)(operand, numbers.data(), N * sizeof(float), HIP(MemcpyDefault), ring.stream));

    BLAS(Handle_t) blas;
    BLAS(MatmulDesc_t) product;
    BLAS(MatrixLayout_t) column, row, table;  // They are column-major.
    BLAS(MatmulPreference_t) wishes;
    BLAS(MatmulHeuristicResult_t) best;
    int found;
    CHECK(BLAS(Create)(&blas));
    CHECK(BLAS(MatmulDescCreate)(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F));
    CHECK(BLAS(MatrixLayoutCreate)(&column, HIP_R_32F, N, 1, N));
    CHECK(BLAS(MatrixLayoutCreate)(&row, HIP_R_32F, 1, N, 1));
    CHECK(BLAS(MatrixLayoutCreate)(&table, HIP_R_32F, N, N, N));
    CHECK(BLAS(MatmulPreferenceCreate)(&wishes));
    CHECK(BLAS(MatmulPreferenceSetAttribute)(wishes, HIPBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &WORKSPACE_BYTES, sizeof WORKSPACE_BYTES));
    CHECK(BLAS(MatmulAlgoGetHeuristic)(blas, product, column, row, table, table, wishes, 1, &best, &found));
    require(found == 1, "finding an algorithm");
    auto multiply = [&](void* slot, uint64_t frame) {
        float alpha = frame, beta = 0;
        CHECK(BLAS(Matmul)(blas, product, &alpha, operand, column, operand, row, &beta, slot, table, slot, table, &best.algo,
                           workspace, WORKSPACE_BYTES, ring.stream));
    };

    // Three laps with no pause, so that the last products are right only if each side has waited for the other.
    size_t slots = ring.slots.size();
    Buffer results(slots * PRODUCT_BYTES, false);
    auto commands = ring.record(pool, results.buffer, PRODUCT_BYTES);
    while (ring.frames < 3 * slots) ring.pass_frame(multiply, commands);
    ring.drawn.wait_on_host(ring.frames);
    for (uint64_t frame = 2 * slots + 1; frame <= ring.frames; frame++) {
        const float* seen = static_cast<float*>(results.pointer) + frame % slots * N * N;
        for (size_t cell = 0; cell < N * N; cell++) require(seen[cell] == frame * (cell / N + 1) * (cell % N + 1), "a right product");
    }
    std::printf("Vulkan read right products from %zu slots\n", slots);

    CHECK(vkQueueWaitIdle(queue));
    results.destroy();
    for (auto layout : {column, row, table}) CHECK(BLAS(MatrixLayoutDestroy)(layout));
    CHECK(BLAS(MatmulPreferenceDestroy)(wishes)), CHECK(BLAS(MatmulDescDestroy)(product)), CHECK(BLAS(Destroy)(blas));
    CHECK(HIP(Free)(operand)), CHECK(HIP(Free)(workspace));
}

// 6. The stream writes one word, and Vulkan copies it to the next. The median of five runs, after one to warm up.
static void time_the_handoff(Ring& ring, VkCommandPool pool) {
    auto commands = ring.record(pool, nullptr, 4);
    auto stamp = [&](void* slot, uint64_t frame) { CHECK(hipMemsetD32Async(slot, int(frame), 1, ring.stream)); };
    std::vector<double> times;
    for (size_t frames = 128 + 32 * ring.slots.size(); times.size() < 6;) {
        auto start = std::chrono::steady_clock::now();
        for (size_t frame = 0; frame < frames; frame++) ring.pass_frame(stamp, commands);
        ring.drawn.wait_on_host(ring.frames);
        times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / frames);
    }
    uint32_t words[2];
    CHECK(HIP(MemcpyAsync)(words, ring.slots[ring.frames % ring.slots.size()].pointer, sizeof words, HIP(MemcpyDefault), ring.stream));
    CHECK(HIP(StreamSynchronize)(ring.stream));
    require(words[1] == ring.frames, "Vulkan copying the last frame's word");
    std::sort(times.begin() + 1, times.end());
    std::printf("a handoff takes %.1f µs (%.1f–%.1f)\n", times[3], times[1], times[5]);
}

int main(int count, char** arguments) {
    int slots = count > 1 ? std::atoi(arguments[1]) : 3;
    std::string mode = count > 2 ? arguments[2] : IMPORTS_SEMAPHORES ? "timeline" : "bridge";
    require(slots >= 1 && slots <= 64 && (mode == "timeline" || mode == "bridge"), "reading the arguments: [1 to 64 [timeline|bridge]]");
    pair_devices();
    open_vulkan();
    VkCommandPool pool;
    VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
    CHECK(vkCreateCommandPool(device, &info, nullptr, &pool));

    Ring ring(slots, mode == "timeline");
    multiply_and_check(ring, pool);
    time_the_handoff(ring, pool);

    // 7. Both sides finish. HIP lets go of all that it imported before Vulkan frees it.
    ring.destroy();
    vkDestroyCommandPool(device, pool, nullptr);
    vkDestroyDevice(device, nullptr);
    vkDestroyInstance(instance, nullptr);
}
