#pragma once

#include "protocol/window_job.hpp"

namespace warpwalk::cli {

/// What the command line asks for.
struct Invocation {
  std::string command;  ///< Empty for the window.
  protocol::WindowJob job;
  std::string exercise;
  std::map<std::string, std::string> timedSizes;
  bool json = false;
  bool csv = false;
  bool strict = false;  ///< A warning counts as an error.
};

/// Returns an exit status if there is nothing left to do, as after --help or an unknown option. Throws an Error for
/// options that make no sense, by when `json` is known.
std::optional<int> parseCommandLine(int argc, char** argv, Invocation& invocation);

}  // namespace warpwalk::cli
