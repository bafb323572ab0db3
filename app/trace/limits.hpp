#pragma once

#include <cstdint>
#include <optional>

namespace warpwalk {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;
inline constexpr uint64_t kGiB = uint64_t{1} << 30;

/// warpwalk's own limits, which the --max options change. docs/your-code.md says what happens beyond each.
struct Limits {
  static constexpr uint64_t kMostThreads = uint64_t{1} << 32;  ///< To which `threads` can be raised.

  uint64_t sourceBytes = 4 * kMiB;       ///< Of each file.
  uint64_t tableBytes = 64 * kMiB;       ///< Of each file of values.
  uint64_t threads = uint64_t{1} << 29;  ///< Of a launch, in whole warps.
  std::optional<uint64_t> memoryBytes;   ///< On the device. Without it, kernels and whole programs have their own.
  uint64_t recordingBytes = 32 * kMiB;   ///< Of a launch's events: about two million accesses by single threads.

  bool operator==(const Limits&) const = default;
};

}  // namespace warpwalk
