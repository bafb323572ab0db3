#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "trace/device/limits.hpp"

namespace reproc {
class process;  // NOLINT(readability-identifier-naming)
}

namespace warpwalk::web {

/// The address space of one job.
inline constexpr uint64_t kCompilerMemory = kGiB;

/// A compiler in a sandbox, which answers one CompileJob at a time. It starts with the first job and stays warm.
class ConfinedCompiler {
 public:
  ConfinedCompiler();
  ~ConfinedCompiler();

  /// Returns the answer to an encoded job, or nothing if `giveUp` says yes. Throws an Error with what the sandbox
  /// printed if that ends first. The thread that makes the first call must outlive the compiler.
  std::optional<std::string> answer(std::string_view job, const std::function<bool()>& giveUp);

 private:
  void start();
  /// Waits for this many bytes of an answer. Returns nothing if it gave up.
  std::optional<std::string> read(size_t bytes, const std::function<bool()>& giveUp);

  std::unique_ptr<reproc::process> sandbox_;
};

/// The main function of the process inside the sandbox. Returns its exit status.
int answerCompileJobs();

}  // namespace warpwalk::web
