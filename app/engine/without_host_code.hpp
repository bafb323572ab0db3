#pragma once

#include "engine/preparation.hpp"

namespace warpwalk::engine {

/// A file's source in the two forms that a run of its kernels needs.
struct KernelSource {
  std::string compiled;
  std::string withHostLines;  ///< Its `// host:` lines say how to launch.
};

/// Returns the SetAside::reason for host code that needs some of these headers.
std::string reasonToSetAside(const std::set<std::string>& missing);

/// Prepares the kernels of a source as it is. If its host code needs PyTorch, or a header that cannot be found, it sets
/// that code aside, prepares what is left, and says so in the recording. `file` has the user's choices.
Prepared withHostCodeIfPossible(const lesson::LaunchFile& file, const std::string& text, const Limits& limits,
                                const std::function<Prepared(const KernelSource&)>& prepare);

/// Prepares the kernels of a source with a compiler that takes no host code. If there is any, the recording says that
/// it was set aside.
Prepared withDeviceCodeAlone(const lesson::LaunchFile& file, const std::string& text,
                             const std::function<Prepared(const KernelSource&)>& prepare);

/// Prepares the kernels alone, for a launch that is known in another way. That is quicker, and the host code need not
/// compile with other constants. If the kernels do not compile alone, it does what withHostCodeIfPossible does.
Prepared withoutHostCodeIfPossible(const lesson::LaunchFile& file, const std::string& text, const Limits& limits,
                                   const std::function<Prepared(const KernelSource&)>& prepare);

}  // namespace warpwalk::engine
