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

  /// The innermost frame outside the toolkit's and the system's headers.
  HostPlace of(const stand_in::Frames& frames);

 private:
  HostPlace lookUp(uint64_t address);

  const std::vector<SourceFile>& files_;
  reproc::process addr2line_;
  std::map<uint64_t, HostPlace> known_;
};

}  // namespace warpwalk::runtime
