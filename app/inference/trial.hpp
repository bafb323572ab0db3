#pragma once

#include "setup/setup.hpp"

namespace warpwalk::inference {

/// What one kernel did with one array.
struct Reach {
  uint64_t length = 0;         ///< One past the highest element that it touched.
  uint64_t writtenLength = 0;  ///< One past the highest element that it stored to.
  uint64_t writtenCount = 0;   ///< How many different elements it stored to.
  bool read = false;
  std::string atomic;  ///< Its latest atomic operation on the array, such as "min". It is empty if there was none.

  [[nodiscard]] bool changed() const { return writtenCount > 0 || !atomic.empty(); }
};

/// A run on the interpreter that shows how far a kernel reaches into buffers of unknown length.
struct Trial {
  lesson::Names names;                   ///< The parameters, blockDim and gridDim that it ran with.
  std::map<std::string, Reach> buffers;  ///< By name.
  Reach dynamicShared;
  /// A score for the signs that the block has the wrong size, where 0 is best. They are shared memory that is overrun,
  /// unused or read unset, and gaps in an output.
  uint32_t misfits = 0;
};

/// Runs the file's launches up to `launch`, and watches that one. Buffers with no shape get a stand-in.
Trial runTrial(lesson::LaunchFile file, const setup::Build& build, uint32_t launch);

}  // namespace warpwalk::inference
