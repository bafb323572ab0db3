// Usage: time_launches FOLDER. Times each row of the folder's launches.tsv on the GPU, and prints one line of
// milliseconds for each. A time is what an estimate stands for: that of one among many launches in a row.
#include <fmt/format.h>

#include <deque>
#include <future>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/options.hpp"
#include "compile/toolkit_compiler.hpp"
#include "engine/optimised.hpp"
#include "engine/preparation.hpp"
#include "gpu/gpu_device.hpp"

namespace warpwalk {
namespace {

constexpr uint32_t kRuns = 5;
constexpr uint32_t kLaunchesInARow = 20;

engine::Prepared prepareRow(compile::Compiler& compiler, const std::string& row) {
  std::vector<std::string> words = split("warpwalk check " + split(row, '\t').back(), ' ');
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  cli::Invocation invocation;
  if (cli::parseCommandLine(static_cast<int>(argv.size()), argv.data(), invocation)) fail("bad options in {}", row);

  lesson::LaunchFile file;
  return engine::prepareRun(compiler, invocation.job.request, file);
}

double millisecondsOf(compile::Compiler& compiler, Gpu& gpu, engine::Prepared prepared) {
  MemoryImage& memory = prepared.recording.kernels().memory[0];
  const Repeats repeats{kRuns, std::vector<bool>(memory.size(), false), kLaunchesInARow};
  std::vector<double> times =
      gpu.runPlain(engine::plainKernelOf(compiler, gpu, prepared.build, prepared.recording, 0), memory, repeats);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void timeLaunches() {
  compile::ToolkitCompiler compiler;
  const std::unique_ptr<Gpu> gpu = gpu::openGpu({});
  const std::vector<std::string> rows = linesOf(readFile("launches.tsv"));

  // Filling the buffers takes longer than timing, so the next rows are prepared meanwhile. The first is the heading.
  std::deque<std::future<engine::Prepared>> ahead;
  for (size_t next = 1; next < rows.size() || !ahead.empty(); ahead.pop_front()) {
    while (next < rows.size() && ahead.size() <= std::thread::hardware_concurrency() / 2) {
      ahead.push_back(std::async(std::launch::async, prepareRow, std::ref(compiler), std::cref(rows[next++])));
    }
    try {
      fmt::print("{:.5g}\n", millisecondsOf(compiler, *gpu, ahead.front().get()));
    } catch (const Error& error) {
      fmt::print("failed: {}\n", replaced(error.what(), "\n", " "));
    }
  }
}

}  // namespace
}  // namespace warpwalk

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): any other error should end it
  if (argc != 2) return 2;
  std::filesystem::current_path(argv[1]);
  warpwalk::timeLaunches();
}
