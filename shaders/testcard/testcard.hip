// Two thin matrices whose product has the frame's number in every cell.

// Column x of `digits` holds hexadecimal digit x of the number. The digit's place value, 16^x, is split into a factor of 4^x in
// each matrix, so that every precision represents both exactly.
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
