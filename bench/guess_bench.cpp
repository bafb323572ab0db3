// Usage: guess_bench FILE... Times the guesses for the first kernel of each file, once that is compiled, in user CPU
// time.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/files.hpp"
#include "compile/toolkit_compiler.hpp"
#include "inference/infer.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk {
namespace {

double userSeconds() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec) + static_cast<double>(usage.ru_utime.tv_usec) / 1e6;
}

double secondsToGuess(compile::Compiler& compiler, const std::string& path) {
  const protocol::Request request{.target = path};
  lesson::LaunchFile file = lesson::openTarget(request.target, request.variant);
  const setup::Build build = setup::buildKernels(compiler, file, readFile(path), {}, request, nullptr);

  const double start = userSeconds();
  inference::completeLaunchFile(file, build, {});
  return userSeconds() - start;
}

}  // namespace
}  // namespace warpwalk

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): any other error should end it
  warpwalk::compile::ToolkitCompiler compiler;
  std::vector<double> times;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    try {
      times.push_back(warpwalk::secondsToGuess(compiler, path));
      fmt::print("{:.3f} s {}\n", times.back(), path);
    } catch (const warpwalk::Error&) {
      fmt::print("refused {}\n", path);
    }
  }
  if (times.empty()) return 1;
  std::ranges::sort(times);
  fmt::print("{} kernels: median {:.3f} s, largest {:.3f} s\n", times.size(), times[times.size() / 2], times.back());
}
