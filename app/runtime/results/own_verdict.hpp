#pragma once

#include "trace/program_run.hpp"

namespace warpwalk::runtime {

/// What a program seems to say of its own results.
enum class OwnVerdict : uint8_t {
  Passed,    ///< It says that they are right, and nothing else.
  Silent,    ///< It says nothing that warpwalk understands.
  Doubtful,  ///< It prints an error or a difference that is not tiny, and may or may not accept that.
  Failed,    ///< It says that they are wrong, aborts, or ends with an exit code other than 0.
};

/// Judges by how the program ended, and by the English words that checks usually print.
OwnVerdict ownVerdictOf(const ProgramRun& run);

}  // namespace warpwalk::runtime
