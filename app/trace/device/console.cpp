#include "trace/device/console.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"

namespace warpwalk {
namespace {

std::string roughTimeText(double seconds) {
  constexpr double kMinute = 60;
  constexpr double kHour = 60 * kMinute;
  if (seconds < 1.5 * kMinute) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 1.5 * kHour ? fmt::format("{:.0f} min", seconds / kMinute)
                               : fmt::format("{:.1f} h", seconds / kHour);
}

}  // namespace

std::string RunStatus::text() const {
  if (phase == Phase::Compiling) return "Compiling";

  const std::string done = launchesDone == 0 ? "" : fmt::format(". Launches so far: {}", grouped(launchesDone));
  if (phase == Phase::HostCode) return "Running host code" + done;
  const std::string left = secondsLeft ? fmt::format(", about {} left", roughTimeText(*secondsLeft)) : "";
  return fmt::format("Running {}: {} of {} done{}{}", kernel, grouped(threadsEnded), counted(threads, "thread"), left,
                     done);
}

}  // namespace warpwalk
