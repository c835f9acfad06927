// The viewer's kernels. Each is launched on one row of cells. Only arrays of the wide kinds of number meet a double.

// In the order of `Number`. A float holds the narrow ones exactly.
enum { AS_BOOL, AS_U8, AS_I8, AS_U16, AS_I16, AS_F16, AS_BF16, AS_F32, AS_U32, AS_I32, AS_U64, AS_I64, AS_F64 };

FUNCTION int is_wide(int number) { return number > AS_F32; }

FUNCTION float load_narrow(const void* from, int number, int i) {
    switch (number) {
    case AS_BOOL: return ((const char*)from)[i] != 0;
    case AS_U8: return ((const unsigned char*)from)[i];
    case AS_I8: return ((const signed char*)from)[i];
    case AS_U16: return ((const unsigned short*)from)[i];
    case AS_I16: return ((const short*)from)[i];
    case AS_F16: return from_f16(((const unsigned short*)from)[i]);
    case AS_BF16: return float_of((unsigned)((const unsigned short*)from)[i] << 16);
    default: return ((const float*)from)[i];
    }
}

FUNCTION double load_wide(const void* from, int number, int i) {
    switch (number) {
    case AS_U32: return ((const unsigned*)from)[i];
    case AS_I32: return ((const int*)from)[i];
    case AS_U64: return (double)((const unsigned long long*)from)[i];
    case AS_I64: return (double)((const long long*)from)[i];
    default: return ((const double*)from)[i];
    }
}

// An element is finite, or else one of these, which follow a map's 256 colours. The earlier hides the later in a pixel.
enum { NOT_A_NUMBER = 256, PLUS_INFINITY, MINUS_INFINITY, BACKGROUND, FINITE };

// A rank is a float's bits, or a double's, as an integer that sorts as the value does. rank.rs turns them back.
typedef struct {
    long long rank;
    float value;
    int kind;
} Ranked;

FUNCTION Ranked ranked(const void* from, int number, int i) {
    long long size, infinity;
    int is_negative;
    float value;
    if (is_wide(number)) {
        union { double value; long long bits; } both = {load_wide(from, number, i)};
        value = (float)both.value;
        size = both.bits & 0x7fffffffffffffffLL, is_negative = both.bits < 0, infinity = 0x7ff0000000000000LL;
    } else {
        value = load_narrow(from, number, i);
        unsigned bits = bits_of(value);
        size = bits & 0x7fffffff, is_negative = bits >> 31, infinity = 0x7f800000;
    }
    int kind = size < infinity ? FINITE : size > infinity ? NOT_A_NUMBER : is_negative ? MINUS_INFINITY : PLUS_INFINITY;
    Ranked element = {is_negative ? -size : size, value, kind};
    return element;
}

// Copies an array with any strides into one with no gaps. The axes are listed from the fastest, and strides are in bytes.
typedef struct {
    const void* from;
    void* to;
    long long strides[4];
    int sizes[4];
    int axes;
    // An element's size; whether it is aligned to that; and whether its bytes are to be reversed.
    int bytes;
    int aligned;
    int swapped;
} Gather;

#ifdef _MSC_VER
typedef struct { unsigned words[4]; } Sixteen;
#else
typedef struct __attribute__((aligned(16))) { unsigned words[4]; } Sixteen;
#endif

KERNEL(Gather) {
    const char* from = (const char*)a.from;
    char* to = (char*)a.to + (long long)x * a.bytes;
    unsigned rest = x;
    for (int axis = 0; axis < 4; axis++) {
        if (axis < a.axes) from += (axis + 1 < a.axes ? rest % a.sizes[axis] : rest) * a.strides[axis];
        if (axis + 1 < a.axes) rest /= a.sizes[axis];
    }
    switch (a.aligned && !a.swapped ? a.bytes : 1) {
    case 16: *(Sixteen*)to = *(const Sixteen*)from; break;
    case 8: *(long long*)to = *(const long long*)from; break;
    case 4: *(int*)to = *(const int*)from; break;
    case 2: *(short*)to = *(const short*)from; break;
    default:
        for (int byte = 0; byte < a.bytes; byte++) to[byte] = from[a.swapped ? a.bytes - 1 - byte : byte];
    }
}

// The ranks of the least and the greatest finite element, and how many are NaN, +infinity and -infinity.
typedef struct {
    long long least, most;
    int counts[4];
} Tally;

FUNCTION Tally empty_tally(void) {
    Tally tally = {0x7fffffffffffffffLL, -0x7fffffffffffffffLL, {0, 0, 0, 0}};
    return tally;
}

// Tallies a share of `len` elements in each cell. Cell x takes `each` of them, `step` apart, from `x * start`.
typedef struct {
    const void* from;
    void* tallies;
    int number;
    int len;
    int each;
    int start;
    int step;
} Count;

KERNEL(Count) {
    Tally tally = empty_tally();
    for (int n = 0, at = x * a.start; n < a.each && at < a.len; n++, at += a.step) {
        Ranked element = ranked(a.from, a.number, at);
        if (element.kind == FINITE && element.rank < tally.least) tally.least = element.rank;
        if (element.kind == FINITE && element.rank > tally.most) tally.most = element.rank;
        for (int kind = 0; kind < 3; kind++) tally.counts[kind] += element.kind == NOT_A_NUMBER + kind;
    }
    ((Tally*)a.tallies)[x] = tally;
}

// Joins every `step`th of `len` tallies in each cell.
typedef struct {
    const void* from;
    void* tallies;
    int len;
    int step;
} Join;

KERNEL(Join) {
    Tally tally = empty_tally();
    for (int at = x; at < a.len; at += a.step) {
        Tally part = ((const Tally*)a.from)[at];
        if (part.least < tally.least) tally.least = part.least;
        if (part.most > tally.most) tally.most = part.most;
        for (int kind = 0; kind < 3; kind++) tally.counts[kind] += part.counts[kind];
    }
    ((Tally*)a.tallies)[x] = tally;
}

// Places in the grid of images are fixed-point numbers of elements.
#define POINT 24
#define ONE (1LL << POINT)

// Colours each pixel of a picture.
typedef struct {
    const void* from;
    void* pixels;
    const void* colours;
    // For each of the map's colours, the least rank that has it, and then the rank of infinity.
    const void* thresholds;
    // Roughly, the colour of a value is (value - low) * gain.
    float low;
    float gain;
    // Along x and y: the picture's corner in the grid, a pixel's size there, and the grid's own size.
    long long corner[2];
    long long step[2];
    int grid[2];
    // Of the images, rows, columns and channels. Strides are in elements.
    int sizes[4];
    int strides[4];
    int picture_width;
    int number;
    int columns;
    // Whether the images of a batch are set apart.
    int lines;
} Paint;

typedef struct {
    unsigned colour;
    int kind;
} Coloured;

// As matplotlib has it, a float channel runs to 1 and an integer one to 255, and alpha is laid over white.
FUNCTION Coloured direct_colour(const Paint a, int at) {
    int is_fraction = a.number == AS_BOOL || a.number == AS_F64 || (a.number >= AS_F16 && a.number <= AS_F32);
    unsigned channels[4] = {0, 0, 0, 255};
    Coloured element = {0, FINITE};
    for (int channel = 0; channel < 4; channel++) {
        if (channel == a.sizes[3]) break;
        Ranked level = ranked(a.from, a.number, at + channel * a.strides[3]);
        if (level.kind < element.kind) element.kind = level.kind;
        channels[channel] = (unsigned)clamped(is_fraction ? 255 * level.value : level.value, 0.0f, 255.0f);
    }
    for (int channel = 0; channel < 3; channel++) {
        element.colour |= (channels[channel] * channels[3] + 255 * (255 - channels[3]) + 127) / 255 << 8 * channel;
    }
    return element;
}

FUNCTION Coloured mapped_colour(const Paint a, int at) {
    Ranked value = ranked(a.from, a.number, at);
    const long long* thresholds = (const long long*)a.thresholds;
    // The guess is nearly always right. The thresholds make it exact, however narrow or wide the range.
    int index = (int)clamped((value.value - a.low) * a.gain, 0.0f, 255.0f);
    if (value.rank < thresholds[index] || value.rank >= thresholds[index + 1]) {
        index = 0;
        for (int bit = 128; bit; bit /= 2) index += value.rank >= thresholds[index + bit] ? bit : 0;
    }
    Coloured element = {((const unsigned*)a.colours)[index], value.kind};
    return element;
}

// The elements that count towards a pixel, along one axis.
//
// A pixel that is no larger than an element shows the one at its centre. A larger one is a weighted mean, in which each
// element is taken to be two elements wide. So every element counts as much as any other, and alternating ones give an
// even colour wherever the pixel's edges fall.
typedef struct {
    int first, last;
    // The weights of those two, and the most that any has, in 64ths of an element. Between them they go up in whole steps.
    int first_weight, last_weight, most_weight;
    // Whether an image starts within the pixel.
    int has_border;
} Span;

FUNCTION Span span(long long start, long long step, int grid, int image) {
    Span s = {0, -1, 1, 1, 1, 0};
    long long end = start + step, size = grid * ONE;
    if (start > 0 && end <= size) s.has_border = (int)((start - 1) >> POINT) / image != (int)((end - 1) >> POINT) / image;
    if (step <= ONE) {
        long long centre = start + step / 2;
        if (centre >= 0 && centre < size) s.first = s.last = (int)(centre >> POINT);
    } else if (end > 0 && start < size) {
        s.first = start < ONE / 2 ? 0 : (int)((start - ONE / 2) >> POINT);
        s.last = end + ONE / 2 > size ? grid - 1 : (int)((end + ONE / 2 - 1) >> POINT);
        long long rise = s.first * ONE + 3 * ONE / 2 - start, fall = end - (s.last * ONE - ONE / 2);
        s.most_weight = step < 2 * ONE ? (int)(step >> (POINT - 6)) : 128;
        s.first_weight = rise < 2 * ONE ? (int)(rise >> (POINT - 6)) : 128;
        s.last_weight = fall < 2 * ONE ? (int)(fall >> (POINT - 6)) : 128;
    }
    return s;
}

FUNCTION int weight(Span s, int i) {
    int rising = i - s.first < 2 ? s.first_weight + 64 * (i - s.first) : 128;
    int falling = s.last - i < 2 ? s.last_weight + 64 * (s.last - i) : 128;
    int lower = rising < falling ? rising : falling;
    return lower < s.most_weight ? lower : s.most_weight;
}

KERNEL(Paint) {
    const unsigned* colours = (const unsigned*)a.colours;
    int height = a.sizes[1], width = a.sizes[2], kind = FINITE;
    Span across = span(a.corner[0] + x % a.picture_width * a.step[0], a.step[0], a.grid[0], width);
    Span down = span(a.corner[1] + x / a.picture_width * a.step[1], a.step[1], a.grid[1], height);

    unsigned long long sums[3] = {0, 0, 0}, total = 0;
    for (int grid_y = down.first; grid_y <= down.last; grid_y++) {
        int image = grid_y / height * a.columns + across.first / width, column = across.first % width;
        int row = grid_y % height, row_weight = weight(down, grid_y);
        for (int grid_x = across.first; grid_x <= across.last; grid_x++) {
            Coloured element = {colours[BACKGROUND], FINITE};
            if (image < a.sizes[0]) {
                int at = image * a.strides[0] + row * a.strides[1] + column * a.strides[2];
                element = a.sizes[3] > 1 ? direct_colour(a, at) : mapped_colour(a, at);
            }
            unsigned share = row_weight * weight(across, grid_x);
            for (int channel = 0; channel < 3; channel++) sums[channel] += share * (element.colour >> 8 * channel & 255);
            total += share;
            if (element.kind < kind) kind = element.kind;
            if (++column == width) column = 0, image++;
        }
    }

    // One NaN or infinity takes the whole pixel, so that it shows however far the picture is shrunk.
    if (kind != FINITE || total == 0) {
        ((unsigned*)a.pixels)[x] = colours[kind == FINITE ? BACKGROUND : kind];
        return;
    }
    // A line lets through half of any element that has no other pixel.
    int on_a_line = a.lines && (across.has_border || down.has_border);
    float line = !on_a_line ? 0.0f : a.step[0] > ONE / 2 || a.step[1] > ONE / 2 ? 0.5f : 1.0f;
    unsigned pixel = 0xff000000;
    for (int channel = 0; channel < 3; channel++) {
        float mean = (float)sums[channel] / (float)total, paper = (float)(colours[BACKGROUND] >> 8 * channel & 255);
        pixel |= (unsigned)(mean + line * (paper - mean) + 0.5f) << 8 * channel;
    }
    ((unsigned*)a.pixels)[x] = pixel;
}
