#pragma once

#include <string>
#include <vector>

#include "trace/console.hpp"
#include "trace/device.hpp"
#include "trace/limits.hpp"

namespace warpwalk::runtime {

struct Settings {
  std::vector<std::string> arguments;  ///< The program's name first.
  std::string folder;                  ///< Empty for the current one.
  bool onGpu = false;
  std::string arch;  ///< Such as "compute_75".
  RunLimits limits;
  Limits sizeLimits;
  /// Whether the limit on passes grows with the memory that a launch can reach.
  bool scalesPasses = true;
  Focus focus;
  uint64_t focusEventBytes = 0;  ///< The budget for that launch's events.
  bool keepsOthers = false;      ///< Whether it keeps other launches too, while its budget lasts.
};

}  // namespace warpwalk::runtime
