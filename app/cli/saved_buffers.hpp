#pragma once

#include "cli/options.hpp"
#include "trace/recording.hpp"

namespace warpwalk::cli {

/// Throws an Error unless each file of --save can be written, so that no run is made in vain.
void requireSavable(const std::map<std::string, std::string>& saves);
/// Writes the files that --save asks for. None is written unless all can be made.
void saveBuffers(const Recording& recording, const Invocation& invocation);

}  // namespace warpwalk::cli
