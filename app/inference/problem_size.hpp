#pragma once

#include "lesson/launch_file.hpp"
#include "protocol/sweep.hpp"

namespace warpwalk::inference {

/// How a launch file's buffers follow its parameters.
class ProblemSize {
 public:
  /// Both come from `prepareRun`, and must outlive this.
  ProblemSize(const lesson::LaunchFile& file, const Recording& recording) : file_(file), recording_(recording) {}

  /// The parameters that say how much data there is, and that neither a block nor a template's argument follows.
  [[nodiscard]] std::vector<std::string> parameters() const;
  /// Each of them raised to the least power of two at which some buffer has this many elements.
  [[nodiscard]] protocol::Sizes reaching(uint64_t elements, const std::vector<std::string>& names) const;
  [[nodiscard]] double bytesAt(const protocol::Sizes& sizes) const;

 private:
  [[nodiscard]] double lengthAt(const protocol::Sizes& sizes, const Array& buffer) const;

  const lesson::LaunchFile& file_;
  const Recording& recording_;
};

}  // namespace warpwalk::inference
