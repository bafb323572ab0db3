#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "trace/device.hpp"

namespace warpwalk::engine {

/// What to run, as the command line or the window's controls say it. Empty means not said.
struct Request {
  std::string target;
  std::string variant;
  std::string device = "auto";
  std::string kernel;
  std::string grid;
  std::string block;
  std::string shared;
  std::map<std::string, std::string> settings;  ///< From --set.
  std::map<std::string, std::string> shapes;
  std::string schedule;
  uint64_t maxPasses = RunLimits{}.passesPerBlock;
  std::vector<std::string> includeFolders;
  std::vector<std::string> defines;
  std::string arch = "compute_75";

  bool operator==(const Request&) const = default;
};

std::string toJson(const Request& request);
/// Throws an Error for text that toJson did not write.
Request requestFromJson(std::string_view text);

}  // namespace warpwalk::engine
