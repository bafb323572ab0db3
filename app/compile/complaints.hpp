#pragma once

#include "compile/compiler.hpp"

// Internal: reads the compilers' messages, and says what they come down to.
namespace warpwalk::compile {

/// An error or a warning of the compiler's.
struct Complaint {
  HostPlace place;
  std::string text;
  bool isError = true;
  bool inUsersFile = false;
  std::string quotedLine;             ///< The source line, as the compiler quotes it above a caret.
  std::optional<size_t> caretColumn;  ///< The byte of that line under which the caret stands.

  [[nodiscard]] bool has(std::string_view words) const { return text.find(words) != text.npos; }
};

std::vector<Complaint> complaintsIn(std::string_view messages, const std::vector<SourceFile>& files);

/// Whether NVRTC stopped at something that only nvcc can judge: host code, or a header that it lacks or reads
/// otherwise.
bool showsLimitOfNvrtc(std::string_view messages, const SourceFile& source);

/// A warning for each name that stand_in/removed_calls.cuh would supply.
std::vector<Finding> removedCallsIn(std::string_view messages, const std::vector<SourceFile>& files);

/// Throws a CompileError with the messages, or an Error that names the unsupported feature that they come down to.
[[noreturn]] void failToCompile(const std::vector<SourceFile>& files, std::string_view messages);

}  // namespace warpwalk::compile
