// <hip/hip_bf16.h>, for a compiler that does not have it built in.
#pragma once
#include <vkhip/short_floats.h>

namespace vkhip {
VKHIP_CONVERSIONS(bfloat16, Bf16Format)
}
using namespace vkhip;
typedef vkhip::Short<vkhip::Bf16Format> __hip_bfloat16;
typedef vkhip::Pair<vkhip::Bf16Format> __hip_bfloat162;
