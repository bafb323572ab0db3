#pragma once

#include <cstdint>

namespace warpwalk::analysis {

/// How the interpreter hurries through a large launch. Nothing here changes a recording or a finding.
struct Pace {
  enum class Shortcuts : uint8_t {
    Never,        ///< One thread runs each block in turn, and every check sees every event.
    WhereUseful,  ///< Blocks run ahead of their turn, and from tapes, if the launch is large enough to gain by it.
    Always,       ///< They do so wherever they can, which is for tests.
  };

  uint32_t threads = 1;
  Shortcuts shortcuts = Shortcuts::WhereUseful;

  /// Returns the pace that WARPWALK_THREADS and WARPWALK_SHORTCUTS ask for. Without them, it has one thread for each
  /// core that the process may use. Throws an Error if either has a value that means nothing.
  static Pace usual();
};

}  // namespace warpwalk::analysis
