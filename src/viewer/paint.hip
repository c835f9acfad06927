// Turns an array into a picture. The kernel is launched on one row of threads, with a thread for each pixel.

#ifdef _MSC_VER
#define INLINED static __forceinline
#else
#define INLINED FUNCTION __attribute__((always_inline))
#endif

// Positions in the grid of tiles are measured in elements, in fixed point with POINT fractional bits.
#define POINT 24
#define ONE (1LL << POINT)

// Colours each pixel of a picture.
typedef struct {
    const void* from;
    void* pixels;
    const void* colours;
    // The least sort key that reaches each of the 256 levels, followed by the key of infinity.
    const void* thresholds;
    // A value's level is roughly (value - low) * gain. With `is_identity` that is exact, and the thresholds are not used.
    float low;
    float gain;
    int is_identity;
    // Scales alpha so that opaque is 255.
    float alpha_gain;
    // Along x and y: the picture's corner in the grid, a pixel's size in the grid, the grid's size, and the tiles' pitch.
    long long corner[2];
    long long step[2];
    int grid[2];
    int pitch[2];
    // The sizes and strides of a tile's rows, columns and channels, then of the tiled axes, fastest first. Strides count numbers.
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

INLINED int level_of(const Paint a, Keyed value) {
    const long long* thresholds = (const long long*)a.thresholds;
    // On a linear scale the guess is nearly always right. The thresholds make it exact, however narrow or wide the range.
    int level = (int)clamped((value.value - a.low) * a.gain, 0.0f, 255.0f);
    if (!a.is_identity && (value.key < thresholds[level] || value.key >= thresholds[level + 1])) {
        level = 0;
        for (int bit = 128; bit; bit /= 2) level += value.key >= thresholds[level + bit] ? bit : 0;
    }
    return level;
}

// On a log scale, a value of 0 or less lies below the first threshold, and has no colour.
INLINED Coloured mapped_colour(const Paint a, int at) {
    Keyed value = keyed(a.from, a.number, at);
    int index = value.key < *(const long long*)a.thresholds ? BACKGROUND : level_of(a, value);
    Coloured element = {((const unsigned*)a.colours)[index], value.kind};
    return element;
}

// Magnitude sets the brightness. As the phase grows from 0, the hue goes from red through green and blue back to red.
FUNCTION Coloured complex_colour(const Paint a, int at) {
    Keyed size = magnitude(a.from, a.number, at, at + a.strides[2]);
    float sixths = phase(a.from, a.number, at, at + a.strides[2]) * (float)(3 / PI), brightness = (float)level_of(a, size);
    Coloured element = {0, size.kind};
    for (int channel = 0; channel < 3; channel++) {
        float away = fabsf(sixths - (channel == 2 ? -2 : 2 * channel));
        element.colour |= (unsigned)(brightness * clamped(2 - least_of(away, 6 - away), 0.0f, 1.0f) + 0.5f) << 8 * channel;
    }
    return element;
}

// Colours an RGB or RGBA element. As in matplotlib, alpha is composited over white.
INLINED Coloured direct_colour(const Paint a, int at) {
    unsigned channels[4] = {0, 0, 0, 255};
    Coloured element = {0, FINITE};
    for (int channel = 0; channel < 4; channel++) {
        if (channel == a.sizes[2]) break;
        Keyed value = keyed(a.from, a.number, at + channel * a.strides[2]);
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

// The footprint of a pixel's resampling filter along one axis: the elements that contribute to the pixel, and their weights.
//
// A pixel no larger than an element shows the element at its centre (nearest neighbour). A larger pixel is a box-filtered mean,
// in which each element is taken to be two elements wide. So all elements carry the same total weight, and an alternating pattern
// gives a uniform colour wherever the pixel's edges fall.
typedef struct {
    int first, last;
    // The weights of `first` and `last`, and the largest weight, in 64ths of an element. From each end inwards, the weight rises
    // by 64 with each element.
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

// Where one axis is shrunk and the other enlarged, neighbouring pixels would each loop over the same long run of elements. So the
// first such pixel's thread paints them all. Returns how many pixels it paints along `axis`, or 0 for the other threads.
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

    // A single NaN or infinity sets the whole pixel's colour, so that it stays visible however far the picture is shrunk.
    unsigned colour = colours[kind == FINITE ? BACKGROUND : kind];
    if (kind == FINITE && total > 0) {
        colour = 0xff000000;
        for (int channel = 0; channel < 3; channel++) colour |= (unsigned)((float)sums[channel] / (float)total + 0.5f) << 8 * channel;
    }
    for (int row = pixel_y; row < pixel_y + high; row++) {
        for (int column = pixel_x; column < pixel_x + wide; column++) ((unsigned*)a.pixels)[row * a.picture_pitch + column] = colour;
    }
}

// Specialises `paint` for the usual arrays: with these fields constant, the compiler removes their tests from the loop.
KERNEL(Paint) {
    Paint known = a;
    if (a.number == AS_F32 && a.sizes[2] == 1) {
        known.number = AS_F32, known.sizes[2] = 1, known.is_identity = 0;
        paint(known, x);
    } else if (a.number == AS_F32 && a.sizes[2] == 3 && a.is_identity) {
        known.number = AS_F32, known.sizes[2] = 3, known.is_identity = 1;
        paint(known, x);
    } else {
        paint(a, x);
    }
}
