// The viewer's three kernels, in what C and HIP share. A GPU compiles them at run time, and the build does for the CPU.
//
// Each has a thread for each `i` below its job's `count`. kernels.rs has the twin of each job, and asserts the same size.

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)
#define FUNCTION static __device__ inline
#define KERNEL(name, Job, BYTES)                                                                    \
    static_assert(sizeof(Job) == BYTES, "Rust has another " #Job);                                  \
    FUNCTION void name(const Job job, const char* from, char* to, const char* colours, unsigned i); \
    extern "C" __global__ void vkhip_##name(Job job, const char* from, char* to, const char* colours) { \
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                                         \
        if (i < job.count) name(job, from, to, colours, i);                                         \
    }                                                                                               \
    FUNCTION void name(const Job job, const char* from, char* to, const char* colours, unsigned i)
#else
#define FUNCTION static inline
#define KERNEL(name, Job, BYTES)                                                                    \
    _Static_assert(sizeof(Job) == BYTES, "Rust has another " #Job);                                 \
    FUNCTION void name(const Job job, const char* from, char* to, const char* colours, unsigned i); \
    typedef struct { Job job; const char* from; char* to; const char* colours; } Job##Arguments;    \
    void vkhip_##name(const Job##Arguments* given, const unsigned threads[6]) {                     \
        const Job##Arguments a = *given;                                                            \
        unsigned end = threads[3] < a.job.count ? threads[3] : a.job.count;                         \
        for (unsigned i = threads[0]; i < end; i++) name(a.job, a.from, a.to, a.colours, i);        \
    }                                                                                               \
    FUNCTION void name(const Job job, const char* from, char* to, const char* colours, unsigned i)
#endif

// In the order of `Number`.
enum { BOOL, U8, I8, U16, I16, U32, I32, U64, I64, F16, BF16, F32, F64 };

FUNCTION float float_of(unsigned bits) {
    union { unsigned bits; float value; } both = {bits};
    return both.value;
}

FUNCTION float widen_f16(unsigned bits) {
    unsigned sign = (bits & 0x8000) << 16, size = bits & 0x7fff;
    if (size >= 0x7c00) return float_of(sign | 0x7f800000 | size << 13);
    float magnitude = size < 0x400 ? size * 0x1p-24f : float_of((size << 13) + (112u << 23));
    return sign ? -magnitude : magnitude;
}

FUNCTION double load(const char* from, unsigned number, unsigned i) {
    switch (number) {
    case BOOL: return from[i] != 0;
    case U8: return ((const unsigned char*)from)[i];
    case I8: return ((const signed char*)from)[i];
    case U16: return ((const unsigned short*)from)[i];
    case I16: return ((const short*)from)[i];
    case U32: return ((const unsigned*)from)[i];
    case I32: return ((const int*)from)[i];
    case U64: return (double)((const unsigned long long*)from)[i];
    case I64: return (double)((const long long*)from)[i];
    case F16: return widen_f16(((const unsigned short*)from)[i]);
    case BF16: return float_of((unsigned)((const unsigned short*)from)[i] << 16);
    case F32: return ((const float*)from)[i];
    default: return ((const double*)from)[i];
    }
}

FUNCTION int is_finite(double value) { return value - value == 0; }

// Copies an array with any strides into one with no gaps. The axes are listed from the fastest, and strides are in bytes.
typedef struct {
    long long first, strides[4];
    unsigned count, axes, sizes[4];
    // An element's size; whether it is aligned to that; and whether its bytes are to be reversed.
    unsigned bytes, aligned, swapped, unused;
} Gather;

#ifdef _MSC_VER
typedef struct { unsigned words[4]; } Sixteen;
#else
typedef struct __attribute__((aligned(16))) { unsigned words[4]; } Sixteen;
#endif

KERNEL(gather, Gather, 80) {
    (void)colours;
    unsigned rest = i;
    from += job.first;
    for (unsigned axis = 0; axis < 4; axis++) {
        if (axis < job.axes) from += (axis + 1 < job.axes ? rest % job.sizes[axis] : rest) * job.strides[axis];
        if (axis + 1 < job.axes) rest /= job.sizes[axis];
    }
    to += (unsigned long long)i * job.bytes;
    switch (job.aligned && !job.swapped ? job.bytes : 1) {
    case 16: *(Sixteen*)to = *(const Sixteen*)from; break;
    case 8: *(long long*)to = *(const long long*)from; break;
    case 4: *(int*)to = *(const int*)from; break;
    case 2: *(short*)to = *(const short*)from; break;
    default:
        for (unsigned byte = 0; byte < job.bytes; byte++) to[byte] = from[job.swapped ? job.bytes - 1 - byte : byte];
    }
}

// Writes the least and the greatest finite value among a thread's share of `len` elements, or NaN twice if it has none.
// So it can be run again on what it wrote. Thread i takes `each` elements, `step` apart, from `i * start`.
typedef struct {
    unsigned count, number, len, each, start, step;
} Extremes;

KERNEL(extremes, Extremes, 24) {
    (void)colours;
    double least = float_of(0x7fc00000), most = least;
    for (unsigned n = 0, at = i * job.start; n < job.each && at < job.len; n++, at += job.step) {
        double value = load(from, job.number, at);
        if (is_finite(value) && !(value >= least)) least = value;
        if (is_finite(value) && !(value <= most)) most = value;
    }
    ((double*)to)[2 * i] = least;
    ((double*)to)[2 * i + 1] = most;
}

// Colours each pixel of a picture. `colours` has a map's 256, and then these.
enum { NOT_A_NUMBER = 256, PLUS_INFINITY, MINUS_INFINITY, BACKGROUND };

typedef struct {
    // A value's place in the map is (value * scale - low) / span.
    double scale, low, span;
    // The picture's corner in the grid of images, and how many elements a pixel is wide.
    double left, top, step;
    unsigned count, picture_width, number, columns;
    // Of the images, rows, columns and channels. Strides are in elements.
    unsigned sizes[4], strides[4];
    // A pixel is the mean of this many samples each way. With `lines`, the images of a batch are set apart.
    unsigned taps, lines;
} Paint;

FUNCTION unsigned special(double value) { return value != value ? NOT_A_NUMBER : value > 0 ? PLUS_INFINITY : MINUS_INFINITY; }

// As matplotlib has it, a float channel runs to 1 and an integer one to 255, and alpha is laid over white.
FUNCTION unsigned direct_colour(const Paint job, const char* from, const unsigned* colours, unsigned at) {
    unsigned channels[4] = {0, 0, 0, 255}, colour = 0;
    for (unsigned channel = 0; channel < 4; channel++) {
        if (channel == job.sizes[3]) break;
        double value = load(from, job.number, at + channel * job.strides[3]);
        if (!is_finite(value)) return colours[special(value)];
        float level = (float)value * (job.number >= F16 || job.number == BOOL ? 255 : 1);
        channels[channel] = level <= 0 ? 0 : level >= 255 ? 255 : (unsigned)level;
    }
    for (unsigned channel = 0; channel < 3; channel++) {
        colour |= (channels[channel] * channels[3] + 255 * (255 - channels[3]) + 127) / 255 << 8 * channel;
    }
    return colour;
}

FUNCTION unsigned colour_at(const Paint job, const char* from, const unsigned* colours, double x, double y) {
    unsigned height = job.sizes[1], width = job.sizes[2];
    if (!(x >= 0 && y >= 0 && x < (double)width * job.columns && y < 0x1p31)) return colours[BACKGROUND];
    unsigned across = (unsigned)x / width, down = (unsigned)y / height;
    if (down >= job.sizes[0] || down * job.columns + across >= job.sizes[0]) return colours[BACKGROUND];
    int on_a_line = (across && x - across * width < job.step) || (down && y - down * height < job.step);
    if (job.lines && on_a_line) return colours[BACKGROUND];

    unsigned image = down * job.columns + across, row = (unsigned)y - down * height, column = (unsigned)x - across * width;
    unsigned at = image * job.strides[0] + row * job.strides[1] + column * job.strides[2];
    if (job.sizes[3] > 1) return direct_colour(job, from, colours, at);
    double value = load(from, job.number, at);
    if (!is_finite(value)) return colours[special(value)];
    double place = job.span > 0 ? (value * job.scale - job.low) / job.span * 256 : 0;
    return colours[place <= 0 ? 0 : place >= 255 ? 255 : (unsigned)place];
}

KERNEL(paint, Paint, 104) {
    unsigned sums[3] = {0, 0, 0}, samples = job.taps * job.taps, pixel = 0xff000000;
    for (unsigned sample = 0; sample < samples; sample++) {
        double x = job.left + ((double)(i % job.picture_width) + (sample % job.taps + 0.5f) / job.taps) * job.step;
        double y = job.top + ((double)(i / job.picture_width) + (sample / job.taps + 0.5f) / job.taps) * job.step;
        unsigned colour = colour_at(job, from, (const unsigned*)colours, x, y);
        for (unsigned channel = 0; channel < 3; channel++) sums[channel] += colour >> 8 * channel & 255;
    }
    for (unsigned channel = 0; channel < 3; channel++) pixel |= (sums[channel] + samples / 2) / samples << 8 * channel;
    ((unsigned*)to)[i] = pixel;
}
