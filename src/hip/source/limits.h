// The constants of <stdint.h>, <limits.h>, <float.h> and <math.h> that kernels commonly use.
#pragma once

#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295u
#define INT64_MAX 9223372036854775807ll
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ull
#ifndef INT_MAX
#define INT_MAX INT32_MAX
#endif
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX

#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#ifdef __CUDACC_RTC__
// NVRTC has no builtins for infinity and NaN, but it constant-folds these divisions, so both can be constexpr.
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif
#define M_PI 3.14159265358979323846
