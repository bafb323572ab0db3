#include "compile/front_ends.hpp"

namespace warpwalk::compile {
namespace {

// The types in these headers must be those of Linux on x86-64, or NVRTC would pick other overloads than nvcc does.
// The toolkit's C++ library has types of its own under NVRTC, and they take the place of ours if the code needs it.

constexpr const char* kPrelude = R"(#pragma once
typedef long ssize_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#ifdef WARPWALK_CUDA_STD
#include <cuda/std/cfloat>
#include <cuda/std/climits>
#include <cuda/std/cstdint>
#else
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-2147483647 - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-9223372036854775807L - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#endif
#define RAND_MAX INT_MAX
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_bit_cast(double, 0x7ff0000000000000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#ifdef WARPWALK_STD
#include <cuda/std/__algorithm/clamp.h>
#include <cuda/std/__algorithm/max.h>
#include <cuda/std/__algorithm/min.h>
#include <cuda/std/cmath>
#include <cuda/std/cstddef>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
namespace std { using namespace cuda::std; }
#endif
)";

constexpr const char* kIntegerTypes = R"(#pragma once
#ifndef WARPWALK_CUDA_STD
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#endif
)";

constexpr const char* kFloatLimits = R"(#pragma once
#ifndef WARPWALK_CUDA_STD
#define FLT_MIN 0x1p-126F
#define FLT_MAX 0x1.fffffep127F
#define FLT_EPSILON 0x1p-23F
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52
#endif
)";

}  // namespace

const std::vector<StandInHeader>& standInHeaders() {
  static const std::vector<StandInHeader> headers = [] {
    std::vector<StandInHeader> all{{kPreludeName, kPrelude},
                                   {"stdint.h", kIntegerTypes},
                                   {"float.h", kFloatLimits},
                                   {"cfloat", "#include <float.h>"}};
    for (const char* name : {"cstdint", "inttypes.h", "cuda.h"}) all.push_back({name, "#include <stdint.h>"});
    // These can be empty, since NVRTC or the prelude already has what device code uses from them.
    for (const char* name : {"assert.h", "limits.h", "math.h", "stdbool.h", "stddef.h", "stdio.h", "stdlib.h",
                             "string.h", "time.h", "cassert", "climits", "cmath", "cstddef", "cstdio", "cstdlib",
                             "cstring", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h"}) {
      all.push_back({name, ""});
    }
    return all;
  }();
  return headers;
}

}  // namespace warpwalk::compile
