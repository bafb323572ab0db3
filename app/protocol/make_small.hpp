#pragma once

#include "protocol/request.hpp"
#include "trace/recording.hpp"

// The way from a launch that has run to a request for its small stand-in, and back.
namespace warpwalk::protocol {

/// Whether there is a point in making this launch small: it is a whole program's, which has no sliders, or it is large.
bool isWorthMakingSmall(const Recording& recording, uint32_t launch);

/// The request for a small stand-in for one launch of a recording, which `request` has made. Throws an Error if there
/// is no such launch. Focus::kLast means the last.
Request smallRequestFor(Request request, const Recording& recording, uint32_t launch);
/// The request that a small one was made from.
Request realRequestOf(Request small);

/// The two runs that --small asks for. A program with a main() of its own makes its own launches, so the options that
/// change a launch are about its stand-in. For anything else, they describe the launch that is to be made small.
class SmallOptions {
 public:
  /// Throws an Error for a target that has no source files of the user's.
  SmallOptions(const Request& given, const Focus& launch);

  /// What runs first.
  [[nodiscard]] const Request& realRequest() const { return real_; }
  /// What runs once that has made its recording.
  [[nodiscard]] Request smallRequest(const Recording& recording) const;

 private:
  Request given_;
  Request real_;
  bool changesStandIn_;
};

}  // namespace warpwalk::protocol
