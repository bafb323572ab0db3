#pragma once

#include <functional>

#include "web/compiling/compile_job.hpp"

namespace warpwalk::web {

/// The Compiler that turns each call into a CompileJob, for somebody else to answer. It remembers the latest answers.
class JobCompiler final : public compile::Compiler {
 public:
  /// Returns the answer to a job. It must not throw an Error if it could not get one, since that stands for a mistake
  /// in the source, and some checks go on without a word after such a mistake.
  using Ask = std::function<std::string(const CompileJob&)>;

  explicit JobCompiler(Ask ask) : ask_(std::move(ask)) {}

  compile::Kernels compileKernels(const compile::Unit& unit, const compile::Options& options) override;
  /// `ptx` must be what the latest call of `compileKernels` returned.
  KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) override;

 private:
  const std::string& answerFor(const CompileJob& job);

  Ask ask_;
  Files answers_;  ///< By the digest of the job.
  CompileJob latestJob_;
  std::string latestPtx_;
};

}  // namespace warpwalk::web
