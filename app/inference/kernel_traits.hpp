#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "trace/program.hpp"

namespace warpwalk::inference {

/// What a kernel's code says about how it is meant to be launched.
struct KernelTraits {
  /// A comparison such as `i < n`, between an index along one axis and a formula of the parameters.
  struct Bound {
    std::string formula;
    bool byThread = false;  ///< The index counts threads.
    bool byBlock = false;   ///< The index counts blocks, or threads across blocks.
  };

  /// Which builtins the kernel reads along one axis, and what it compares that axis's indices with.
  struct Axis {
    bool threadIdx = false;
    bool blockIdx = false;
    bool blockDim = false;
    bool gridDim = false;
    std::vector<Bound> bounds;
  };

  explicit KernelTraits(const Program& program);

  std::array<Axis, 3> axes;
  uint32_t rank = 1;       ///< The number of dimensions that the kernel indexes.
  bool usesWarps = false;  ///< Whether it has warp-level operations, such as shuffles.
  /// The integer parameters that an address or a comparison depends on, and which thus steer an index or a loop.
  std::set<std::string> steering;
  /// For each pointer parameter, the integer parameters that the addresses made from it depend on.
  std::map<std::string, std::set<std::string>> inAddresses;
};

}  // namespace warpwalk::inference
