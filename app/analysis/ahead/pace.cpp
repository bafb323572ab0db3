#include "analysis/ahead/pace.hpp"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warpwalk::analysis {
namespace {

constexpr uint32_t kMostThreads = 64;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

uint32_t usableCores() {
#ifdef __EMSCRIPTEN__
  return 1;
#else
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
#endif
}

uint32_t threadsWanted() {
  const std::string_view text = variable("WARPWALK_THREADS");
  if (text.empty()) return std::min(usableCores(), kMostThreads);

  uint32_t threads = 0;
  const bool isNumber =
      std::from_chars(text.data(), text.data() + text.size(), threads).ptr == text.data() + text.size();
  if (!isNumber || threads == 0 || threads > kMostThreads) {
    fail("WARPWALK_THREADS is \"{}\", but must be a number from 1 to {}", text, kMostThreads);
  }
  return threads;
}

Pace::Shortcuts shortcutsWanted() {
  const std::string_view text = variable("WARPWALK_SHORTCUTS");
  if (text.empty()) return Pace::Shortcuts::WhereUseful;
  if (text == "never") return Pace::Shortcuts::Never;
  if (text == "always") return Pace::Shortcuts::Always;
  fail("WARPWALK_SHORTCUTS is \"{}\", but must be never or always", text);
}

}  // namespace

Pace Pace::usual() {
  static const Pace kUsual = kInBrowser ? Pace{} : Pace{threadsWanted(), shortcutsWanted()};
  return kUsual;
}

}  // namespace warpwalk::analysis
