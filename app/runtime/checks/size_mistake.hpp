#pragma once

#include <optional>
#include <string>

#include "trace/finding.hpp"
#include "trace/host_place.hpp"

namespace warpwalk::runtime {

/// A size in bytes that comes from a `sizeof` which does not measure the data.
struct SizeMistake {
  HostPlace place;
  std::string hint;
  bool ofAllocation = false;  ///< It is the size of an allocation, and not of a copy or a memset.
};

/// Makes a finding's hint point to the wrong size of its buffer or its call, if that can cause such a finding.
void blameWrongSize(Finding& finding, const std::optional<SizeMistake>& mistake);

}  // namespace warpwalk::runtime
