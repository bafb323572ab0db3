#pragma once

#include <array>

#include "inference/index_flow.hpp"
#include "inference/name_hints.hpp"

namespace warpwalk::inference {

/// A comparison such as `i < n`, between an index that varies and a formula of the parameters.
struct Guard {
  Polynomial index;
  Polynomial limit;
};

/// One dimension of an address. In `a[row * n + col]`, `col` has the length `n`, and `row` has none.
struct Dimension {
  Polynomial index;   ///< In elements.
  Polynomial length;  ///< Zero if no larger stride follows.
};

/// An access to a buffer, with its address split by the sizes that its parts are multiplied by.
struct Subscript {
  uint32_t pointer = 0;  ///< The index of the parameter that it goes through.
  const Access* access = nullptr;
  std::vector<Dimension> dimensions;  ///< The innermost comes first.
};

/// An integer parameter that takes its value from the launch file's parameter of the same name.
struct Integer {
  std::string name;
  Role role = Role::Setting;
  int64_t value = 1;  ///< The usual value. A size has none, since it depends on the launch.
  /// If it chooses a mode, a value for each of the modes. The usual one comes first.
  std::vector<int64_t> modes;
};

/// What a kernel's code says about how it is meant to be launched.
struct KernelTraits {
  /// Which builtins the kernel reads along one axis.
  struct Axis {
    bool threadIdx = false;
    bool blockIdx = false;
    bool blockDim = false;
    bool gridDim = false;
  };

  KernelTraits(const Program& kernel, const lesson::LaunchSpec& spec);
  KernelTraits(const KernelTraits&) = delete;
  KernelTraits& operator=(const KernelTraits&) = delete;

  const Program& program;
  IndexFlow flow;
  std::array<Axis, 3> axes;
  uint32_t rank = 1;              ///< The number of dimensions that the kernel indexes.
  bool usesWarps = false;         ///< Whether it has warp-level operations, such as shuffles.
  std::vector<Integer> integers;  ///< In the kernel's order.
  std::vector<Guard> guards;
  std::vector<Subscript> subscripts;

  [[nodiscard]] bool isSize(const std::string& name) const;
  /// Whether some index is compared with a limit that depends on this parameter.
  [[nodiscard]] bool isInAGuard(const std::string& name) const;
  /// The names of the sizes, in the kernel's order.
  [[nodiscard]] std::vector<std::string> sizes() const;
  /// The sizes that a uniform value depends on.
  [[nodiscard]] std::vector<std::string> sizesIn(const Polynomial& value) const;
  /// The size's name, if the value is just one size. Otherwise it is empty.
  [[nodiscard]] std::string plainSize(const Polynomial& value) const;
  /// How many elements an access takes at once, as 4 for a `float4` in a buffer of floats.
  [[nodiscard]] uint32_t vectorWidthOf(const Subscript& subscript) const;
  /// The limits that this very index is compared with.
  [[nodiscard]] std::vector<Polynomial> limitsOf(const Polynomial& index) const;
  /// Whether a value is computed from an atom of this kind.
  [[nodiscard]] bool has(const Polynomial& value, Atom::Kind kind) const;
  /// Whether a value is computed from a builtin along any axis.
  [[nodiscard]] bool has(const Polynomial& value, Builtin alongX) const;
};

}  // namespace warpwalk::inference
