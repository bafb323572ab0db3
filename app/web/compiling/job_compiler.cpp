#include "web/compiling/job_compiler.hpp"

#include <stdexcept>

namespace warpwalk::web {

const std::string& JobCompiler::answerFor(const CompileJob& job) {
  constexpr size_t kMostAnswers = 200;
  const std::string digest = digestOf(job.encoded());
  if (const auto known = answers_.find(digest); known != answers_.end()) return known->second;

  std::string answer = ask_(job);
  if (answers_.size() == kMostAnswers) answers_.clear();
  return answers_[digest] = std::move(answer);
}

compile::Kernels JobCompiler::compileKernels(const compile::Unit& unit, const compile::Options& options) {
  CompileJob job = CompileJob::of(unit, options);
  compile::Kernels kernels = kernelsIn(answerFor(job), job);
  latestJob_ = std::move(job);
  latestPtx_ = kernels.ptx;
  return kernels;
}

KernelResources JobCompiler::resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) {
  if (ptx != latestPtx_) throw std::logic_error("resources were asked for PTX whose source is not known");
  CompileJob job = latestJob_;
  job.symbol = symbol;
  job.capability = capability;
  return resourcesIn(answerFor(job));
}

}  // namespace warpwalk::web
