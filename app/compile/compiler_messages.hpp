#pragma once

#include "compile/compiler.hpp"

// Internal to this folder: parses what NVRTC, nvcc and g++ print, and turns it into findings and errors.
namespace warpwalk::compile {

/// An error or a warning, as a compiler printed it. A source::Diagnostic is the form that leaves this folder.
struct CompilerMessage {
  HostPlace place;
  std::string text;  ///< What follows the place and the severity.
  bool isError = true;
  bool inUsersFile = false;
  std::string quotedLine;             ///< The source line, as the compiler quotes it above a caret.
  std::optional<size_t> caretColumn;  ///< The byte of that line under which the caret stands.

  [[nodiscard]] bool has(std::string_view words) const { return text.find(words) != text.npos; }
};

/// Finds the errors and warnings in a compiler's log. `files` are the user's, with the source first.
std::vector<CompilerMessage> parseMessages(std::string_view log, const std::vector<SourceFile>& files);

/// Whether NVRTC stopped at something that only nvcc can judge: host code, or a header that NVRTC lacks or cannot read.
bool showsLimitOfNvrtc(std::string_view log, const SourceFile& source);

/// Returns a warning for each name in the log's errors that CUDA 13 has removed, and that stand_in/removed_calls.cuh
/// would supply.
std::vector<Finding> removedCallsIn(std::string_view log, const std::vector<SourceFile>& files);

/// Throws a CompileError with the log and its diagnostics. If the cause is a feature that warpwalk does not support, it
/// throws an Error that names that feature instead.
[[noreturn]] void failToCompile(const std::vector<SourceFile>& files, std::string_view log);

}  // namespace warpwalk::compile
