#pragma once

#include "setup/setup.hpp"

namespace warpwalk::inference {

/// What one kernel did with one array.
struct Reach {
  uint64_t length = 0;  ///< One past the highest element that it touched.
  uint64_t writtenLength = 0;
  uint64_t writtenCount = 0;
  bool read = false;
  std::string atomic;  ///< The operation, if it used one.
};

/// A run on the interpreter that shows how far a kernel reaches into buffers of unknown length.
struct Trial {
  lesson::Names names;
  std::map<std::string, Reach> buffers;
  Reach dynamicShared;
  /// Signs that the block has the wrong size: shared memory missed, unused or left unset, and gaps in what was written.
  uint32_t misfits = 0;
};

/// Runs the file's launches up to `launch`, and watches that one. Buffers with no shape get a stand-in.
Trial runTrial(lesson::LaunchFile file, const setup::Build& build, uint32_t launch);

}  // namespace warpwalk::inference
