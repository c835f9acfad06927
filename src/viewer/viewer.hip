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

FUNCTION Ranked rank_of(long long size, long long infinity, int is_negative, float value) {
    int kind = size < infinity ? FINITE : size > infinity ? NOT_A_NUMBER : is_negative ? MINUS_INFINITY : PLUS_INFINITY;
    Ranked element = {is_negative ? -size : size, value, kind};
    return element;
}

FUNCTION Ranked ranked_float(float value) { return rank_of(bits_of(value) & 0x7fffffff, 0x7f800000, bits_of(value) >> 31, value); }

FUNCTION Ranked ranked_double(double value) {
    union { double value; long long bits; } both = {value};
    return rank_of(both.bits & 0x7fffffffffffffffLL, 0x7ff0000000000000LL, both.bits < 0, (float)value);
}

FUNCTION Ranked ranked(const void* from, int number, int i) {
    return is_wide(number) ? ranked_double(load_wide(from, number, i)) : ranked_float(load_narrow(from, number, i));
}

// An element has one channel, or the two parts of a complex number, or three or four of a colour.
enum { COMPLEX = 2, ALPHA = 3 };

FUNCTION Ranked magnitude(const void* from, int number, int real, int imaginary) {
    if (is_wide(number)) return ranked_double(hypot(load_wide(from, number, real), load_wide(from, number, imaginary)));
    return ranked_float(hypotf(load_narrow(from, number, real), load_narrow(from, number, imaginary)));
}

// From -pi to pi.
FUNCTION float phase(const void* from, int number, int real, int imaginary) {
    if (is_wide(number)) return (float)atan2(load_wide(from, number, imaginary), load_wide(from, number, real));
    return atan2f(load_narrow(from, number, imaginary), load_narrow(from, number, real));
}

// Copies an array with any strides into one with no gaps. The axes are listed from the fastest, and strides are in bytes.
typedef struct {
    const void* from;
    void* to;
    long long strides[7];
    int sizes[7];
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
    for (int axis = 0; axis < 7; axis++) {
        if (axis == a.axes) break;
        from += (axis + 1 < a.axes ? rest % a.sizes[axis] : rest) * a.strides[axis];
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

// Besides what is not finite, a tally counts values below 0, those above a colour's full level, and alphas above 255.
enum { BELOW = 3, ABOVE, DEEP_ALPHA, COUNTS };

// The ranks are of finite values.
typedef struct {
    long long least, least_positive, most;
    int counts[COUNTS];
} Tally;

FUNCTION Tally empty_tally(void) {
    Tally tally = {0x7fffffffffffffffLL, 0x7fffffffffffffffLL, -0x7fffffffffffffffLL, {0, 0, 0, 0, 0, 0}};
    return tally;
}

// Which channel a number is in. It matters only with two channels or four.
FUNCTION int channel_of(int at, int channels, int channel_stride) { return channels % 2 ? 0 : at / channel_stride % channels; }

// Tallies a share of `len` numbers in each cell. Cell x takes `each` of them, `step` apart, from `x * start`.
typedef struct {
    const void* from;
    void* tallies;
    int number;
    int channels;
    int channel_stride;
    float full_level;
    int len;
    int each;
    int start;
    int step;
} Count;

// The usual case, in 32 bits and with no branch: floats of one channel or three.
FUNCTION Tally tally_of_floats(const Count a, int x) {
    const int infinity = 0x7f800000, full_level = bits_of(a.full_level), first = x * a.start;
    int least = infinity, least_positive = infinity, most = -infinity, nans = 0, pluses = 0, minuses = 0, below = 0, above = 0;
    int count = (a.len - first + a.step - 1) / a.step;
    for (int n = 0; n < (count < a.each ? count : a.each); n++) {
        int bits = ((const int*)a.from)[first + n * a.step], size = bits & 0x7fffffff;
        int rank = bits < 0 ? -size : size, is_finite = size < infinity;
        nans += size > infinity, pluses += rank == infinity, minuses += rank == -infinity;
        least = is_finite & (rank < least) ? rank : least;
        least_positive = (rank > 0) & (rank < least_positive) ? rank : least_positive;
        most = is_finite & (rank > most) ? rank : most;
        below += is_finite & (rank < 0), above += is_finite & (rank > full_level);
    }
    Tally tally = {least, least_positive, most, {nans, pluses, minuses, below, above, 0}};
    return tally;
}

FUNCTION Tally tally_of_anything(const Count a, int x) {
    Tally tally = empty_tally();
    for (int n = 0, at = x * a.start; n < a.each && at < a.len; n++, at += a.step) {
        int channel = channel_of(at, a.channels, a.channel_stride);
        if (a.channels == COMPLEX && channel == 1) continue;
        Ranked element = a.channels == COMPLEX ? magnitude(a.from, a.number, at, at + a.channel_stride) : ranked(a.from, a.number, at);
        if (element.kind != FINITE) {
            for (int kind = 0; kind < 3; kind++) tally.counts[kind] += element.kind == NOT_A_NUMBER + kind;
        } else if (channel == ALPHA) {
            tally.counts[DEEP_ALPHA] += element.value > 255;
        } else {
            if (element.rank < tally.least) tally.least = element.rank;
            if (element.rank < tally.least_positive && element.rank > 0) tally.least_positive = element.rank;
            if (element.rank > tally.most) tally.most = element.rank;
            tally.counts[BELOW] += element.rank < 0;
            tally.counts[ABOVE] += element.value > a.full_level;
        }
    }
    return tally;
}

KERNEL(Count) { ((Tally*)a.tallies)[x] = a.number == AS_F32 && a.channels % 2 ? tally_of_floats(a, x) : tally_of_anything(a, x); }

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
        if (part.least_positive < tally.least_positive) tally.least_positive = part.least_positive;
        if (part.most > tally.most) tally.most = part.most;
        for (int kind = 0; kind < COUNTS; kind++) tally.counts[kind] += part.counts[kind];
    }
    ((Tally*)a.tallies)[x] = tally;
}

// Each cell adds its share of the numbers, as in `Count`, to four histograms of its own. Each has 256 bins of ranks, which
// start at its `lowest` and are 2^shift wide.
typedef struct {
    const void* from;
    void* bins;
    long long lowest[4];
    int shift;
    int number;
    int channels;
    int channel_stride;
    int len;
    int each;
    int start;
    int step;
} Sort;

KERNEL(Sort) {
    int* bins = (int*)a.bins + x * 4 * 256;
    for (int n = 0, at = x * a.start; n < a.each && at < a.len; n++, at += a.step) {
        int channel = channel_of(at, a.channels, a.channel_stride);
        if (channel == ALPHA || (a.channels == COMPLEX && channel == 1)) continue;
        Ranked element = a.channels == COMPLEX ? magnitude(a.from, a.number, at, at + a.channel_stride) : ranked(a.from, a.number, at);
        for (int histogram = 0; histogram < 4; histogram++) {
            unsigned long long bin = ((unsigned long long)element.rank - a.lowest[histogram]) >> a.shift;
            if (element.kind == FINITE && element.rank >= a.lowest[histogram] && bin < 256) bins[histogram * 256 + bin]++;
        }
    }
}

// Adds up one bin of all the cells' histograms.
typedef struct {
    const void* bins;
    void* sums;
    int cells;
} Sum;

KERNEL(Sum) {
    int sum = 0;
    for (int cell = 0; cell < a.cells; cell++) sum += ((const int*)a.bins)[cell * 4 * 256 + x];
    ((int*)a.sums)[x] = sum;
}

#ifdef _MSC_VER
#define INLINED static __forceinline
#else
#define INLINED FUNCTION __attribute__((always_inline))
#endif

// Places in the grid of tiles are fixed-point numbers of elements.
#define POINT 24
#define ONE (1LL << POINT)

// Colours each pixel of a picture.
typedef struct {
    const void* from;
    void* pixels;
    const void* colours;
    // For each of the 256 levels, the least rank that has it, and then the rank of infinity.
    const void* thresholds;
    // Roughly, the level of a value is (value - low) * gain. A colour that is shown as it is has exactly that, and no thresholds.
    float low;
    float gain;
    int is_as_it_is;
    // Takes alpha to 255.
    float alpha_gain;
    // Along x and y: the picture's corner in the grid, a pixel's size there, the grid's own size, and from tile to tile.
    long long corner[2];
    long long step[2];
    int grid[2];
    int pitch[2];
    // Of a tile's rows, columns and channels, and of the axes that are tiled, the fastest first. Strides are in numbers.
    int sizes[3];
    int strides[3];
    int tile_sizes[4];
    int tile_strides[4];
    int first;
    int tiles;
    int columns;
    int number;
    int picture[2];
    int picture_pitch;
} Paint;

typedef struct {
    unsigned colour;
    int kind;
} Coloured;

INLINED int level_of(const Paint a, Ranked value) {
    const long long* thresholds = (const long long*)a.thresholds;
    // On a linear scale the guess is nearly always right. The thresholds make it exact, however narrow or wide the range.
    int level = (int)clamped((value.value - a.low) * a.gain, 0.0f, 255.0f);
    if (!a.is_as_it_is && (value.rank < thresholds[level] || value.rank >= thresholds[level + 1])) {
        level = 0;
        for (int bit = 128; bit; bit /= 2) level += value.rank >= thresholds[level + bit] ? bit : 0;
    }
    return level;
}

// On a log scale, a value of 0 or less lies below the first threshold, and has no colour.
INLINED Coloured mapped_colour(const Paint a, int at) {
    Ranked value = ranked(a.from, a.number, at);
    int index = value.rank < *(const long long*)a.thresholds ? BACKGROUND : level_of(a, value);
    Coloured element = {((const unsigned*)a.colours)[index], value.kind};
    return element;
}

// Size is brightness. As the phase grows from 0, the hue goes from red by green and blue back to red.
FUNCTION Coloured complex_colour(const Paint a, int at) {
    Ranked size = magnitude(a.from, a.number, at, at + a.strides[2]);
    float sixths = phase(a.from, a.number, at, at + a.strides[2]) * (float)(3 / PI), brightness = (float)level_of(a, size);
    Coloured element = {0, size.kind};
    for (int channel = 0; channel < 3; channel++) {
        float away = fabsf(sixths - (channel == 2 ? -2 : 2 * channel));
        element.colour |= (unsigned)(brightness * clamped(2 - least_of(away, 6 - away), 0.0f, 1.0f) + 0.5f) << 8 * channel;
    }
    return element;
}

// As matplotlib has it, alpha is laid over white.
INLINED Coloured direct_colour(const Paint a, int at) {
    unsigned channels[4] = {0, 0, 0, 255};
    Coloured element = {0, FINITE};
    for (int channel = 0; channel < 4; channel++) {
        if (channel == a.sizes[2]) break;
        Ranked value = ranked(a.from, a.number, at + channel * a.strides[2]);
        if (value.kind < element.kind) element.kind = value.kind;
        channels[channel] = channel == ALPHA ? (int)clamped(value.value * a.alpha_gain, 0.0f, 255.0f) : level_of(a, value);
    }
    for (int channel = 0; channel < 3; channel++) {
        unsigned level = channels[channel], alpha = channels[ALPHA];
        element.colour |= (alpha == 255 ? level : (level * alpha + 255 * (255 - alpha) + 127) / 255) << 8 * channel;
    }
    return element;
}

FUNCTION int start_of_tile(const Paint a, int tile) {
    int start = a.first;
    for (int axis = 0; axis < 4; axis++) {
        if (tile == 0) break;
        start += tile % a.tile_sizes[axis] * a.tile_strides[axis];
        tile /= a.tile_sizes[axis];
    }
    return start;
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
} Span;

FUNCTION Span span(long long start, long long step, int grid) {
    Span s = {0, -1, 1, 1, 1};
    long long end = start + step, size = grid * ONE;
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

// Where one axis is shrunk and the other enlarged, neighbouring pixels would each go through the same long run of elements.
// So the first of them paints them all. This gives how many that is along an axis, or 0 for the others.
FUNCTION int pixels_alike(const Paint a, int axis, int pixel) {
    long long step = a.step[axis], centre = a.corner[axis] + pixel * step + step / 2;
    if (step > ONE || a.step[1 - axis] <= ONE) return 1;
    if (pixel > 0 && (centre - step) >> POINT == centre >> POINT) return 0;
    int count = 1;
    while (pixel + count < a.picture[axis] && (centre + count * step) >> POINT == centre >> POINT) count++;
    return count;
}

INLINED void paint(const Paint a, int x) {
    const unsigned* colours = (const unsigned*)a.colours;
    int pixel_x = x % a.picture[0], pixel_y = x / a.picture[0], kind = FINITE;
    int wide = pixels_alike(a, 0, pixel_x), high = pixels_alike(a, 1, pixel_y);
    if (wide == 0 || high == 0) return;
    Span across = span(a.corner[0] + pixel_x * a.step[0], a.step[0], a.grid[0]);
    Span down = span(a.corner[1] + pixel_y * a.step[1], a.step[1], a.grid[1]);

    unsigned long long sums[3] = {0, 0, 0}, total = 0;
    for (int grid_y = down.first; grid_y <= down.last; grid_y++) {
        int tile = grid_y / a.pitch[1] * a.columns + across.first / a.pitch[0], start = start_of_tile(a, tile);
        int row = grid_y % a.pitch[1], column = across.first % a.pitch[0], row_weight = weight(down, grid_y);
        for (int grid_x = across.first; grid_x <= across.last; grid_x++) {
            Coloured element = {colours[BACKGROUND], FINITE};
            if (tile < a.tiles && row < a.sizes[0] && column < a.sizes[1]) {
                int at = start + row * a.strides[0] + column * a.strides[1];
                element = a.sizes[2] == 1 ? mapped_colour(a, at) : a.sizes[2] == COMPLEX ? complex_colour(a, at) : direct_colour(a, at);
            }
            unsigned share = row_weight * weight(across, grid_x);
            for (int channel = 0; channel < 3; channel++) sums[channel] += share * (element.colour >> 8 * channel & 255);
            total += share;
            if (element.kind < kind) kind = element.kind;
            if (++column == a.pitch[0]) column = 0, start = start_of_tile(a, ++tile);
        }
    }

    // One NaN or infinity takes the whole pixel, so that it shows however far the picture is shrunk.
    unsigned colour = colours[kind == FINITE ? BACKGROUND : kind];
    if (kind == FINITE && total > 0) {
        colour = 0xff000000;
        for (int channel = 0; channel < 3; channel++) colour |= (unsigned)((float)sums[channel] / (float)total + 0.5f) << 8 * channel;
    }
    for (int row = pixel_y; row < pixel_y + high; row++) {
        for (int column = pixel_x; column < pixel_x + wide; column++) ((unsigned*)a.pixels)[row * a.picture_pitch + column] = colour;
    }
}

// For the usual arrays the compiler is told what they are, and so leaves every test of that out of the loop.
KERNEL(Paint) {
    Paint known = a;
    if (a.number == AS_F32 && a.sizes[2] == 1) {
        known.number = AS_F32, known.sizes[2] = 1, known.is_as_it_is = 0;
        paint(known, x);
    } else if (a.number == AS_F32 && a.sizes[2] == 3 && a.is_as_it_is) {
        known.number = AS_F32, known.sizes[2] = 3, known.is_as_it_is = 1;
        paint(known, x);
    } else {
        paint(a, x);
    }
}
