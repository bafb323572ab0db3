#pragma once

#include <string>
#include <vector>

namespace warpwalk::web {

/// What programFolder() returns in the sandbox.
inline constexpr const char* kProgramFolderInSandbox = "/warpwalk-in-sandbox/bin";

/// Returns the command that runs `warpwalk confined-compiler` under bubblewrap. There it has no network, sees no other
/// process, and has no file but the compiler's own, which are read-only and under paths that say nothing of this
/// machine. Throws an Error if bubblewrap is not installed.
std::vector<std::string> sandboxCommand();

}  // namespace warpwalk::web
