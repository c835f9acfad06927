// Reductions that find an array's range, its percentiles, and its counts of NaNs and infinities. Each kernel is launched on one
// row of threads.

// Indices into `Stats.counts`. The first three count NaN, +inf and -inf. The rest count values below 0, values above a colour's
// full level, and alphas above 255.
enum { BELOW = 3, ABOVE, DEEP_ALPHA, COUNTS };

// `least`, `least_positive` and `most` are sort keys of finite values.
typedef struct {
    long long least, least_positive, most;
    int counts[COUNTS];
} Stats;

FUNCTION Stats empty_stats(void) {
    Stats stats = {0x7fffffffffffffffLL, 0x7fffffffffffffffLL, -0x7fffffffffffffffLL, {0, 0, 0, 0, 0, 0}};
    return stats;
}

// The channel that the number at index `at` belongs to. It matters only with two channels or four.
FUNCTION int channel_of(int at, int channels, int channel_stride) { return channels % 2 ? 0 : at / channel_stride % channels; }

// The value at index `at`: the number itself, or the magnitude of the complex number whose real part is there.
FUNCTION Keyed value_at(const void* from, int number, int at, int channels, int channel_stride) {
    return channels == COMPLEX ? magnitude(from, number, at, at + channel_stride) : keyed(from, number, at);
}

// Each thread reduces its share of `len` numbers to one `Stats`. Thread x takes `each` numbers, `step` apart, from `x * start`.
typedef struct {
    const void* from;
    void* partial_stats;
    int number;
    int channels;
    int channel_stride;
    float full_level;
    int len;
    int each;
    int start;
    int step;
} Count;

// The fast path for the usual case, floats with one channel or three. It works in 32 bits, with no branches.
FUNCTION Stats stats_of_floats(const Count a, int x) {
    const int infinity = 0x7f800000, full_level = bits_of(a.full_level), first = x * a.start;
    int least = infinity, least_positive = infinity, most = -infinity, nans = 0, pluses = 0, minuses = 0, below = 0, above = 0;
    int count = (a.len - first + a.step - 1) / a.step;
    for (int n = 0; n < (count < a.each ? count : a.each); n++) {
        int bits = ((const int*)a.from)[first + n * a.step], size = bits & 0x7fffffff;
        int key = bits < 0 ? -size : size, is_finite = size < infinity;
        nans += size > infinity, pluses += key == infinity, minuses += key == -infinity;
        least = is_finite & (key < least) ? key : least;
        least_positive = (key > 0) & (key < least_positive) ? key : least_positive;
        most = is_finite & (key > most) ? key : most;
        below += is_finite & (key < 0), above += is_finite & (key > full_level);
    }
    Stats stats = {least, least_positive, most, {nans, pluses, minuses, below, above, 0}};
    return stats;
}

FUNCTION Stats stats_of_anything(const Count a, int x) {
    Stats stats = empty_stats();
    for (int n = 0, at = x * a.start; n < a.each && at < a.len; n++, at += a.step) {
        int channel = channel_of(at, a.channels, a.channel_stride);
        if (a.channels == COMPLEX && channel == 1) continue;
        Keyed element = value_at(a.from, a.number, at, a.channels, a.channel_stride);
        if (element.kind != FINITE) {
            for (int kind = 0; kind < 3; kind++) stats.counts[kind] += element.kind == NOT_A_NUMBER + kind;
        } else if (channel == ALPHA) {
            stats.counts[DEEP_ALPHA] += element.value > 255;
        } else {
            if (element.key < stats.least) stats.least = element.key;
            if (element.key < stats.least_positive && element.key > 0) stats.least_positive = element.key;
            if (element.key > stats.most) stats.most = element.key;
            stats.counts[BELOW] += element.key < 0;
            stats.counts[ABOVE] += element.value > a.full_level;
        }
    }
    return stats;
}

KERNEL(Count) { ((Stats*)a.partial_stats)[x] = a.number == AS_F32 && a.channels % 2 ? stats_of_floats(a, x) : stats_of_anything(a, x); }

// Each thread merges every `step`th of `len` partial `Stats` into one.
typedef struct {
    const void* from;
    void* partial_stats;
    int len;
    int step;
} Join;

KERNEL(Join) {
    Stats stats = empty_stats();
    for (int at = x; at < a.len; at += a.step) {
        Stats part = ((const Stats*)a.from)[at];
        if (part.least < stats.least) stats.least = part.least;
        if (part.least_positive < stats.least_positive) stats.least_positive = part.least_positive;
        if (part.most > stats.most) stats.most = part.most;
        for (int kind = 0; kind < COUNTS; kind++) stats.counts[kind] += part.counts[kind];
    }
    ((Stats*)a.partial_stats)[x] = stats;
}

// Each thread adds its share of the numbers, as in `Count`, to four histograms of its own. Histogram i has 256 bins of keys,
// which start at `lowest[i]` and are 2^shift wide.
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
} Histogram;

KERNEL(Histogram) {
    int* bins = (int*)a.bins + x * 4 * 256;
    for (int n = 0, at = x * a.start; n < a.each && at < a.len; n++, at += a.step) {
        int channel = channel_of(at, a.channels, a.channel_stride);
        if (channel == ALPHA || (a.channels == COMPLEX && channel == 1)) continue;
        Keyed element = value_at(a.from, a.number, at, a.channels, a.channel_stride);
        for (int histogram = 0; histogram < 4; histogram++) {
            unsigned long long bin = ((unsigned long long)element.key - a.lowest[histogram]) >> a.shift;
            if (element.kind == FINITE && element.key >= a.lowest[histogram] && bin < 256) bins[histogram * 256 + bin]++;
        }
    }
}

// Each thread sums one bin over the histograms of all `cells` threads of `Histogram`.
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
