#pragma once

#include "lesson/launch_file.hpp"
#include "protocol/sweep.hpp"

namespace warpwalk::inference {

/// Tells how the sizes of a launch file's buffers depend on its parameters, so that a sweep can scale the problem up.
class ProblemSize {
 public:
  /// The file and the recording come from `prepareRun`, and must outlive this object.
  ProblemSize(const lesson::LaunchFile& file, const Recording& recording) : file_(file), recording_(recording) {}

  /// The parameters that say how much data there is, and that neither a block nor a template's argument follows.
  [[nodiscard]] std::vector<std::string> parameters() const;

  /// Raises these parameters to the least power of two at which some buffer has grown to this many elements. One that
  /// is larger already keeps its value. The result is empty if no buffer grows that far.
  [[nodiscard]] protocol::Sizes reaching(uint64_t elements, const std::vector<std::string>& names) const;

  /// The size of all buffers together, with these values in place of the recorded ones.
  [[nodiscard]] double bytesAt(const protocol::Sizes& sizes) const;

 private:
  /// The number of a buffer's elements with these sizes. It is 0 for a buffer that the file does not describe.
  [[nodiscard]] double lengthAt(const protocol::Sizes& sizes, const Array& buffer) const;

  const lesson::LaunchFile& file_;
  const Recording& recording_;
};

}  // namespace warpwalk::inference
