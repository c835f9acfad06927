// Reads an element of any number type. Only the wide types, which a float cannot hold exactly, use doubles.

// The order must match `Number` in number.rs. A float holds the narrow types, up to AS_F32, exactly.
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

// An element's kind. Those before FINITE index the special colours after a map's 256. Within a pixel, the lowest kind wins.
enum { NOT_A_NUMBER = 256, PLUS_INFINITY, MINUS_INFINITY, BACKGROUND, FINITE };

// A sort key is a float's or a double's bits, as an integer that orders as the value does. sort_key.rs converts it back.
typedef struct {
    long long key;
    float value;
    int kind;
} Keyed;

FUNCTION Keyed keyed_bits(long long size, long long infinity, int is_negative, float value) {
    int kind = size < infinity ? FINITE : size > infinity ? NOT_A_NUMBER : is_negative ? MINUS_INFINITY : PLUS_INFINITY;
    Keyed element = {is_negative ? -size : size, value, kind};
    return element;
}

FUNCTION Keyed keyed_float(float value) { return keyed_bits(bits_of(value) & 0x7fffffff, 0x7f800000, bits_of(value) >> 31, value); }

FUNCTION Keyed keyed_double(double value) {
    union { double value; long long bits; } both = {value};
    return keyed_bits(both.bits & 0x7fffffffffffffffLL, 0x7ff0000000000000LL, both.bits < 0, (float)value);
}

FUNCTION Keyed keyed(const void* from, int number, int i) {
    return is_wide(number) ? keyed_double(load_wide(from, number, i)) : keyed_float(load_narrow(from, number, i));
}

// An element has one channel, two (a complex number's parts), or three or four (a colour).
enum { COMPLEX = 2, ALPHA = 3 };

FUNCTION Keyed magnitude(const void* from, int number, int real, int imaginary) {
    if (is_wide(number)) return keyed_double(hypot(load_wide(from, number, real), load_wide(from, number, imaginary)));
    return keyed_float(hypotf(load_narrow(from, number, real), load_narrow(from, number, imaginary)));
}

// A complex number's phase, from -pi to pi.
FUNCTION float phase(const void* from, int number, int real, int imaginary) {
    if (is_wide(number)) return (float)atan2(load_wide(from, number, imaginary), load_wide(from, number, real));
    return atan2f(load_narrow(from, number, imaginary), load_narrow(from, number, real));
}
