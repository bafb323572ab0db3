#include "runtime/run_progress.hpp"

namespace warpwalk::runtime {

void RunProgress::begin(const Launch& launch) {
  const std::scoped_lock lock(mutex_);
  kernel_ = launch.program.name.substr(0, launch.program.name.find('<'));
  threads_ = launch.threadCount();
  threadsEnded_ = 0;
}

void RunProgress::end() {
  const std::scoped_lock lock(mutex_);
  kernel_.clear();
  ++launches_;
}

RunStatus RunProgress::status() const {
  const std::scoped_lock lock(mutex_);
  if (kernel_.empty()) return {RunStatus::Phase::HostCode, launches_};
  return {RunStatus::Phase::Kernel, launches_, kernel_, threads_, threadsEnded_};
}

}  // namespace warpwalk::runtime
