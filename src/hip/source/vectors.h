// HIP's componentwise arithmetic on vector types, with another vector or with a scalar. The operators are templates, so that
// overload resolution prefers any that a kernel's source defines.
#pragma once

namespace vkhip {
template <class V> struct Lanes {};
#define VKHIP_VECTORS(name) \
    template <> struct Lanes<name##2> { using Vector = name##2; using Lane = decltype(Vector::x); }; \
    template <> struct Lanes<name##3> { using Vector = name##3; using Lane = decltype(Vector::x); }; \
    template <> struct Lanes<name##4> { using Vector = name##4; using Lane = decltype(Vector::x); };
VKHIP_VECTORS(char) VKHIP_VECTORS(uchar) VKHIP_VECTORS(short) VKHIP_VECTORS(ushort)
VKHIP_VECTORS(int) VKHIP_VECTORS(uint) VKHIP_VECTORS(float) VKHIP_VECTORS(double)

template <class V, class Function> __device__ V each_lane(V a, V b, Function function) {
    constexpr int count = sizeof(V) / sizeof(a.x);
    a.x = function(a.x, b.x);
    a.y = function(a.y, b.y);
    if constexpr (count > 2) a.z = function(a.z, b.z);
    if constexpr (count > 3) a.w = function(a.w, b.w);
    return a;
}
template <class V, class T> __device__ V in_every_lane(T value) { return each_lane(V{}, V{}, [=](T, T) { return value; }); }
}
#define VKHIP_FOR_VECTORS template <class V, class T = typename vkhip::Lanes<V>::Lane> __device__
#define VKHIP_VECTOR_OPERATOR(op) \
    VKHIP_FOR_VECTORS V operator op(V a, V b) { return vkhip::each_lane(a, b, [](T a, T b) { return a op b; }); } \
    VKHIP_FOR_VECTORS V operator op(V a, typename vkhip::Lanes<V>::Lane b) { return a op vkhip::in_every_lane<V>(b); } \
    VKHIP_FOR_VECTORS V operator op(typename vkhip::Lanes<V>::Lane a, V b) { return vkhip::in_every_lane<V>(a) op b; } \
    VKHIP_FOR_VECTORS V& operator op##=(V& a, typename vkhip::Lanes<V>::Vector b) { return a = a op b; } \
    VKHIP_FOR_VECTORS V& operator op##=(V& a, typename vkhip::Lanes<V>::Lane b) { return a = a op b; }
VKHIP_VECTOR_OPERATOR(+) VKHIP_VECTOR_OPERATOR(-) VKHIP_VECTOR_OPERATOR(*) VKHIP_VECTOR_OPERATOR(/)
VKHIP_FOR_VECTORS V operator-(V a) { return vkhip::each_lane(a, a, [](T a, T) { return -a; }); }
