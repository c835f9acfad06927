// CPU versions of a GPU's mathematical functions. The fast approximations, such as `__expf`, have full precision here.

// Functions from the C library. As in C++, the name without the suffix `f` is overloaded for floats and integers too.
#define VKHIP_UNARY(name) \
    extern "C" double name(double); \
    extern "C" float name##f(float); \
    inline float name(float a) { return name##f(a); } \
    template <class T> double name(T a) { return name(double(a)); }
VKHIP_UNARY(sqrt) VKHIP_UNARY(cbrt) VKHIP_UNARY(exp) VKHIP_UNARY(exp2) VKHIP_UNARY(exp10) VKHIP_UNARY(expm1)
VKHIP_UNARY(log) VKHIP_UNARY(log2) VKHIP_UNARY(log10) VKHIP_UNARY(log1p) VKHIP_UNARY(erf) VKHIP_UNARY(erfc)
VKHIP_UNARY(sin) VKHIP_UNARY(cos) VKHIP_UNARY(tan) VKHIP_UNARY(asin) VKHIP_UNARY(acos) VKHIP_UNARY(atan)
VKHIP_UNARY(sinh) VKHIP_UNARY(cosh) VKHIP_UNARY(tanh) VKHIP_UNARY(asinh) VKHIP_UNARY(acosh) VKHIP_UNARY(atanh)
VKHIP_UNARY(fabs) VKHIP_UNARY(floor) VKHIP_UNARY(ceil) VKHIP_UNARY(trunc) VKHIP_UNARY(round) VKHIP_UNARY(rint)
VKHIP_UNARY(nearbyint) VKHIP_UNARY(tgamma) VKHIP_UNARY(lgamma)

#define VKHIP_BINARY(name) \
    extern "C" double name(double, double); \
    extern "C" float name##f(float, float); \
    inline float name(float a, float b) { return name##f(a, b); } \
    template <class A, class B> double name(A a, B b) { return name(double(a), double(b)); }
VKHIP_BINARY(pow) VKHIP_BINARY(atan2) VKHIP_BINARY(hypot) VKHIP_BINARY(fmin) VKHIP_BINARY(fmax) VKHIP_BINARY(fdim)
VKHIP_BINARY(fmod) VKHIP_BINARY(remainder) VKHIP_BINARY(copysign) VKHIP_BINARY(nextafter)

// The remaining floating-point functions, for a type `T` and the suffix `f` of its functions' names.
#define VKHIP_REAL(T, f) \
    extern "C" T fma##f(T, T, T), ldexp##f(T, int), frexp##f(T, int*), modf##f(T, T*); \
    extern "C" long lrint##f(T), lround##f(T); \
    extern "C" void sincos##f(T, T*, T*); \
    inline T rsqrt##f(T a) { return 1 / sqrt##f(a); } \
    inline T sinpi##f(T a) { return sin(3.14159265358979323846 * remainder(a, 2.0)); } \
    inline T cospi##f(T a) { return cos(3.14159265358979323846 * remainder(a, 2.0)); } \
    inline void sincospi##f(T a, T* sine, T* cosine) { *sine = sinpi##f(a), *cosine = cospi##f(a); } \
    inline T norm3d##f(T a, T b, T c) { return hypot##f(hypot##f(a, b), c); } \
    inline bool isnan(T a) { return __builtin_isnan(a); } \
    inline bool isinf(T a) { return __builtin_isinf(a); } \
    inline bool isfinite(T a) { return __builtin_isfinite(a); } \
    inline bool signbit(T a) { return __builtin_signbit(a); } \
    inline T abs(T a) { return fabs##f(a); } \
    inline T min(T a, T b) { return fmin##f(a, b); } \
    inline T max(T a, T b) { return fmax##f(a, b); }
VKHIP_REAL(float, f) VKHIP_REAL(double, )
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
inline float rsqrt(float a) { return rsqrtf(a); }
inline double min(float a, double b) { return fmin(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

// Integer min, max and abs. A signed and an unsigned argument are compared as unsigned.
#define VKHIP_ORDER(A, B) \
    inline auto min(A a, B b) { return a < b ? a : b; } \
    inline auto max(A a, B b) { return a > b ? a : b; }
#define VKHIP_INTEGER(T) \
    VKHIP_ORDER(T, T) VKHIP_ORDER(unsigned T, T) VKHIP_ORDER(T, unsigned T) VKHIP_ORDER(unsigned T, unsigned T) \
    inline T abs(T a) { return a < 0 ? -a : a; }
VKHIP_INTEGER(int) VKHIP_INTEGER(long) VKHIP_INTEGER(long long)

#define VKHIP_FAST(name) inline float __##name(float a) { return name(a); }
VKHIP_FAST(expf) VKHIP_FAST(exp10f) VKHIP_FAST(logf) VKHIP_FAST(log2f) VKHIP_FAST(log10f) VKHIP_FAST(sinf) VKHIP_FAST(cosf) VKHIP_FAST(tanf)
inline float __powf(float a, float b) { return powf(a, b); }
inline void __sincosf(float a, float* sine, float* cosine) { sincosf(a, sine, cosine); }
inline float __saturatef(float a) { return fminf(fmaxf(a, 0), 1); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __frcp_rn(float a) { return 1 / a; }
inline float __fsqrt_rn(float a) { return sqrtf(a); }
inline float __frsqrt_rn(float a) { return rsqrtf(a); }

#define VKHIP_REINTERPRET(name, From, To) inline To name(From a) { return vkhip_host::copy_of<To>((const char*)&a); }
VKHIP_REINTERPRET(__float_as_int, float, int) VKHIP_REINTERPRET(__int_as_float, int, float)
VKHIP_REINTERPRET(__float_as_uint, float, unsigned) VKHIP_REINTERPRET(__uint_as_float, unsigned, float)
VKHIP_REINTERPRET(__double_as_longlong, double, long long) VKHIP_REINTERPRET(__longlong_as_double, long long, double)

// Conversions from float to integer, for each rounding mode. They saturate, and give 0 for NaN.
#define VKHIP_ROUNDING(mode, rounded) \
    inline int __float2int_##mode(float a) { return a != a ? 0 : fmin(fmax(rounded(a), -0x1p31), 0x1p31 - 1); } \
    inline unsigned __float2uint_##mode(float a) { return fmin(fmax(rounded(a), 0.0), 0x1p32 - 1); }
VKHIP_ROUNDING(rn, rintf) VKHIP_ROUNDING(rz, truncf) VKHIP_ROUNDING(rd, floorf) VKHIP_ROUNDING(ru, ceilf)
inline float __int2float_rn(int a) { return a; }
inline float __uint2float_rn(unsigned a) { return a; }

inline int __popc(unsigned a) { return __builtin_popcount(a); }
inline int __popcll(unsigned long long a) { return __builtin_popcountll(a); }
inline int __clz(int a) { return a ? __builtin_clz(a) : 32; }
inline int __clzll(long long a) { return a ? __builtin_clzll(a) : 64; }
inline int __ffs(int a) { return __builtin_ffs(a); }
inline int __ffsll(long long a) { return __builtin_ffsll(a); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned __brev(unsigned a) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++) reversed |= (a >> bit & 1) << (31 - bit);
    return reversed;
}
