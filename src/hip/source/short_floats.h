// HIP's 16-bit floats, alone and in pairs, written once for any format.
//
// Arithmetic is done in float and rounded back. For + − × ÷ and the square root that gives the same bits as the hardware's own.
#pragma once

namespace vkhip {

// A 16-bit float. `Format` supplies `widen`, from bits to float, and `narrow`, from float to bits.
template <class Format> struct alignas(2) Short {
    unsigned short bits;

    Short() = default;
    __device__ Short(float value) : bits(Format::narrow(value)) {}
    __device__ operator float() const { return Format::widen(bits); }
    __device__ static Short from_bits(unsigned short bits) { Short made; made.bits = bits; return made; }
    __device__ Short operator-() const { return from_bits(bits ^ 0x8000); }
};

template <class Format> struct alignas(4) Pair {
    Short<Format> x, y;

    Pair() = default;
    __device__ Pair(Short<Format> x, Short<Format> y) : x(x), y(y) {}
    __device__ Pair operator-() const { return {-x, -y}; }
};

#define VKHIP_ANY template <class F> __device__ inline
#define VKHIP_ARITHMETIC(op, name) \
    VKHIP_ANY Short<F> operator op(Short<F> a, Short<F> b) { return float(a) op float(b); } \
    VKHIP_ANY Pair<F> operator op(Pair<F> a, Pair<F> b) { return {a.x op b.x, a.y op b.y}; } \
    template <class F, class T> __device__ Short<F>& operator op##=(Short<F>& a, T b) { return a = a op Short<F>(b); } \
    VKHIP_ANY Pair<F>& operator op##=(Pair<F>& a, Pair<F> b) { return a = a op b; } \
    VKHIP_ANY Short<F> __h##name(Short<F> a, Short<F> b) { return a op b; } \
    VKHIP_ANY Pair<F> __h##name##2(Pair<F> a, Pair<F> b) { return a op b; }
VKHIP_ARITHMETIC(+, add) VKHIP_ARITHMETIC(-, sub) VKHIP_ARITHMETIC(*, mul) VKHIP_ARITHMETIC(/, div)

#define VKHIP_COMPARISON(op, name) VKHIP_ANY bool __h##name(Short<F> a, Short<F> b) { return float(a) op float(b); }
VKHIP_COMPARISON(==, eq) VKHIP_COMPARISON(<, lt) VKHIP_COMPARISON(<=, le) VKHIP_COMPARISON(>, gt) VKHIP_COMPARISON(>=, ge)

#define VKHIP_FUNCTION(name) \
    VKHIP_ANY Short<F> h##name(Short<F> a) { return name##f(a); } \
    VKHIP_ANY Pair<F> h2##name(Pair<F> a) { return {h##name(a.x), h##name(a.y)}; }
VKHIP_FUNCTION(sqrt) VKHIP_FUNCTION(rsqrt) VKHIP_FUNCTION(exp) VKHIP_FUNCTION(exp2) VKHIP_FUNCTION(log) VKHIP_FUNCTION(log2)
VKHIP_FUNCTION(sin) VKHIP_FUNCTION(cos) VKHIP_FUNCTION(floor) VKHIP_FUNCTION(ceil) VKHIP_FUNCTION(rint) VKHIP_FUNCTION(trunc)

VKHIP_ANY Short<F> __hfma(Short<F> a, Short<F> b, Short<F> c) { return fmaf(a, b, c); }
VKHIP_ANY Pair<F> __hfma2(Pair<F> a, Pair<F> b, Pair<F> c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }
VKHIP_ANY Short<F> __hneg(Short<F> a) { return -a; }
VKHIP_ANY Pair<F> __hneg2(Pair<F> a) { return -a; }
VKHIP_ANY Short<F> __habs(Short<F> a) { return Short<F>::from_bits(a.bits & 0x7fff); }
VKHIP_ANY Short<F> __hmax(Short<F> a, Short<F> b) { return fmaxf(a, b); }
VKHIP_ANY Short<F> __hmin(Short<F> a, Short<F> b) { return fminf(a, b); }
VKHIP_ANY Short<F> hrcp(Short<F> a) { return 1.0f / a; }
VKHIP_ANY bool __hne(Short<F> a, Short<F> b) { return a < b || a > b; }
VKHIP_ANY bool __hisnan(Short<F> a) { return float(a) != float(a); }
VKHIP_ANY bool __hisinf(Short<F> a) { return isinf(float(a)); }
VKHIP_ANY float __low2float(Pair<F> a) { return a.x; }
VKHIP_ANY float __high2float(Pair<F> a) { return a.y; }

// Defines HIP's conversion functions for one format. It is a macro because their names contain the format's, as in
// `__float2half`.
#define VKHIP_CONVERSIONS(name, Format) \
    __device__ inline Short<Format> __float2##name(float a) { return a; } \
    __device__ inline Short<Format> __float2##name##_rn(float a) { return a; } \
    __device__ inline Short<Format> __int2##name##_rn(int a) { return float(a); } \
    __device__ inline Short<Format> __ushort_as_##name(unsigned short bits) { return Short<Format>::from_bits(bits); } \
    __device__ inline Short<Format> __short_as_##name(short bits) { return Short<Format>::from_bits(bits); } \
    __device__ inline float __##name##2float(Short<Format> a) { return a; } \
    __device__ inline int __##name##2int_rn(Short<Format> a) { return __float2int_rn(a); } \
    __device__ inline int __##name##2int_rz(Short<Format> a) { return __float2int_rz(a); } \
    __device__ inline unsigned short __##name##_as_ushort(Short<Format> a) { return a.bits; } \
    __device__ inline short __##name##_as_short(Short<Format> a) { return a.bits; } \
    __device__ inline Pair<Format> __halves2##name##2(Short<Format> x, Short<Format> y) { return {x, y}; } \
    __device__ inline Pair<Format> __##name##2##name##2(Short<Format> a) { return {a, a}; } \
    __device__ inline Pair<Format> __float2##name##2_rn(float a) { return {a, a}; } \
    __device__ inline Pair<Format> __floats2##name##2_rn(float x, float y) { return {x, y}; } \
    __device__ inline Pair<Format> __float22##name##2_rn(float2 a) { return {a.x, a.y}; } \
    __device__ inline float2 __##name##22float2(Pair<Format> a) { return make_float2(a.x, a.y); } \
    __device__ inline Short<Format> __low2##name(Pair<Format> a) { return a.x; } \
    __device__ inline Short<Format> __high2##name(Pair<Format> a) { return a.y; }

struct Bf16Format {
    __device__ static float widen(unsigned short bits) { return __uint_as_float(unsigned(bits) << 16); }
    // Rounds to nearest, ties to even. NaN is a special case, because rounding its bits could give infinity.
    __device__ static unsigned short narrow(float value) {
        unsigned bits = __float_as_uint(value);
        return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

}
