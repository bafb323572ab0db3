#pragma once

#include <cstdint>
#include <optional>

namespace warpwalk {

inline constexpr uint64_t kMiB = uint64_t{1} << 20;
inline constexpr uint64_t kGiB = uint64_t{1} << 30;

/// warpwalk's own limits, which the --max options change. docs/your-code.md says what happens beyond each.
struct Limits {
  /// The highest value that `threads` can be raised to.
  static constexpr uint64_t kMostThreads = uint64_t{1} << 32;

  uint64_t sourceBytes = 4 * kMiB;       ///< The size of each source file.
  uint64_t tableBytes = 64 * kMiB;       ///< The size of each file of values.
  uint64_t threads = uint64_t{1} << 29;  ///< The threads of one launch, counted in whole warps.
  /// The device memory of a run. If it is not set, runs of kernels and whole programs each have their own default.
  std::optional<uint64_t> memoryBytes;
  /// The size of the events that are kept of one launch. The default holds about two million accesses by single
  /// threads.
  uint64_t recordingBytes = 32 * kMiB;

  bool operator==(const Limits&) const = default;
};

}  // namespace warpwalk
