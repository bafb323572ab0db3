#pragma once

#include <map>
#include <reproc++/reproc.hpp>

#include "compile/executable.hpp"
#include "runtime/stand_in/protocol.hpp"

namespace warpwalk::runtime {

/// Finds the line of the user's host code that a backtrace comes from.
class CallPlaces {
 public:
  explicit CallPlaces(const compile::Executable& program);

  /// Returns the place of the innermost frame that is in one of the user's files. Its line is 0 if there is none.
  HostPlace of(const stand_in::Frames& frames);

 private:
  /// Asks addr2line about one instruction.
  HostPlace lookUp(uint64_t address);

  const std::vector<SourceFile>& files_;
  reproc::process addr2line_;            ///< One process answers all the questions of a run.
  std::map<uint64_t, HostPlace> known_;  ///< The answers so far, by return address.
};

}  // namespace warpwalk::runtime
