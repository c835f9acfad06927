// Two thin matrices whose product has the frame's number in every cell.

// Column x of the first holds hexadecimal digit x of the number. Its weight is shared between the two, so that every
// precision holds both exactly.
typedef struct {
    void* digits;
    void* weights;
    int number;
    int format;
} Factors;

KERNEL(Factors) {
    float weight = x < 6 ? (float)(1 << 2 * x) : 0.0f;
    store(a.digits, a.format, 8 * y + x, (a.number >> 4 * x & 15) * weight);
    store(a.weights, a.format, 8 * y + x, weight);
}
