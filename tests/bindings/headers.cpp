// Prints what the headers say of each thing in questions.inc, which headers.rs writes.

#include <cstddef>
#include <cstdio>
#include <string>
#include <type_traits>

// Otherwise some names are templates too.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <hipblaslt/hipblaslt.h>

using std::string, std::to_string;

template <class T, class = void> constexpr size_t size_if_known = 0;
template <class T> constexpr size_t size_if_known<T, std::enable_if_t<std::is_object_v<T>, decltype(void(sizeof(T)))>> = sizeof(T);

template <class T> constexpr bool is_opaque = std::is_same_v<T, hipblasLtMatmulDescOpaque_t>
    || std::is_same_v<T, hipblasLtMatrixLayoutOpaque_t> || std::is_same_v<T, hipblasLtMatmulPreferenceOpaque_t>;

// How it is passed, and for a pointer how large its target is, unless that is opaque.
template <class Qualified> string describe() {
    using T = std::remove_cv_t<Qualified>;
    if constexpr (std::is_function_v<std::remove_pointer_t<T>>) return "8";
    else if constexpr (std::is_pointer_v<T>) return "*" + describe<std::remove_pointer_t<T>>();
    else if constexpr (std::is_same_v<T, float>) return "float";
    else return size_if_known<T> && !is_opaque<T> ? to_string(size_if_known<T>) : "";
}

template <class Output, class... Inputs> string signature(Output (*)(Inputs...)) {
    string inputs;
    ((inputs += (inputs.empty() ? "" : ", ") + describe<Inputs>()), ...);
    return "(" + inputs + ") " + describe<Output>();
}

// A function's address is never taken, so nothing is linked.
#define SIGNATURE(name) signature(decltype(&name)())
#define RECORD(name) "size and alignment (" + to_string(sizeof(name)) + ", " + to_string(alignof(name)) + ")"
#define FIELD(record, field) to_string(sizeof(record::field)) + " bytes at " + to_string(offsetof(record, field))

void say(const char* key, const string& fact) {
    printf("%s\t%s\n", key, fact.c_str());
}

int main() {
#include "questions.inc"
}
