#include "runtime/run_progress.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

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

std::string RunProgress::text() const {
  const std::scoped_lock lock(mutex_);
  const std::string done = launches_ == 0 ? "" : fmt::format(". Launches so far: {}", grouped(launches_));
  if (kernel_.empty()) return "Running host code" + done;
  return fmt::format("Running {}: {} of {} done{}", kernel_, grouped(threadsEnded_), counted(threads_, "thread"), done);
}

}  // namespace warpwalk::runtime
