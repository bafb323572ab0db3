#include "trace/device/console.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk {

std::string RunStatus::text() const {
  if (phase == Phase::Compiling) return "Compiling";

  const std::string done = launchesDone == 0 ? "" : fmt::format(". Launches so far: {}", grouped(launchesDone));
  if (phase == Phase::HostCode) return "Running host code" + done;
  return fmt::format("Running {}: {} of {} done{}", kernel, grouped(threadsEnded), counted(threads, "thread"), done);
}

}  // namespace warpwalk
