// Copies an array with any strides into a contiguous one. The axes are listed fastest first, and strides are in bytes.
typedef struct {
    const void* from;
    void* to;
    long long strides[7];
    int sizes[7];
    int axes;
    // An element's size in bytes, whether every element is aligned to that size, and whether to swap its byte order.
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
