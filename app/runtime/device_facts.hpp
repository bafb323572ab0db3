#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "compile/executable.hpp"
#include "runtime/settings.hpp"

namespace warpwalk::runtime {

/// What a program learns about its device: a GPU's own answers, or for the interpreter, the limits of a Turing card
/// with one multiprocessor. Neither claims a feature that warpwalk lacks.
class DeviceFacts {
 public:
  explicit DeviceFacts(const Settings& settings);

  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  /// Nothing for a number that is no attribute.
  [[nodiscard]] std::optional<int> attribute(int attribute) const;
  /// The bytes that a program may allocate.
  [[nodiscard]] uint64_t capacity() const { return capacity_; }
  /// Such as 75: the PTX's, and the device's.
  [[nodiscard]] int compiledVersion() const { return compiledVersion_; }
  [[nodiscard]] int version() const { return 10 * properties_.major + properties_.minor; }
  /// From the toolkit's own calculator.
  [[nodiscard]] int blocksPerMultiprocessor(const cudaFuncAttributes& kernel, int threads, size_t sharedBytes) const;

 private:
  bool onGpu_;
  int compiledVersion_;
  cudaDeviceProp properties_{};
  uint64_t capacity_ = 0;
};

}  // namespace warpwalk::runtime
