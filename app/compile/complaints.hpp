#pragma once

#include "compile/compile.hpp"

// Internal: reads the compilers' messages, and says what they come down to.
namespace warpwalk::compile {

/// An error or a warning of the compiler's.
struct Complaint {
  HostPlace place;
  std::string text;
  bool isError = true;
  bool inUsersFile = false;

  [[nodiscard]] bool has(std::string_view words) const { return text.find(words) != text.npos; }
};

std::vector<Complaint> complaintsIn(std::string_view messages, const std::vector<SourceFile>& files);

/// Whether NVRTC stopped at something that only nvcc can judge: host code, or a header that it lacks or reads
/// otherwise.
bool showsLimitOfNvrtc(std::string_view messages, const SourceFile& source);

/// A warning for each name that stand_in/removed_calls.cuh would supply.
std::vector<Finding> removedCallsIn(std::string_view messages, const std::vector<SourceFile>& files);

/// Throws an Error with the messages, or with the feature that they come down to.
[[noreturn]] void failToCompile(const std::vector<SourceFile>& files, std::string_view messages);

}  // namespace warpwalk::compile
