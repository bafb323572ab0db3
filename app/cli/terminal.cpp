#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "base/text.hpp"

namespace warpwalk::cli {
namespace {

constexpr std::chrono::seconds kQuietBeforeProgress{2};
constexpr size_t kLongestProgress = 79;

/// A signal handler can reach nothing else.
Console& terminalConsole() {
  static Console console;
  return console;
}

/// A line on standard error that gives way to the program's output.
class ProgressLine {
 public:
  ~ProgressLine() {
    hide();
    if (midLine_) std::fputc('\n', stdout);
  }

  void show(const RunStatus& status) {
    // A line that the program has begun may be a prompt, and so may any while its host code runs.
    const bool quiet = std::chrono::steady_clock::now() - spoke_ > kQuietBeforeProgress;
    if (!quiet || isatty(STDERR_FILENO) == 0 || status.phase == RunStatus::Phase::HostCode) return hide();
    if (std::exchange(midLine_, false) && isatty(STDOUT_FILENO) != 0) std::fputc('\n', stderr);
    fmt::print(stderr, "\r{}\033[K", printable(status.text().substr(0, kLongestProgress)));
    shown_ = true;
  }

  void pass(std::string_view text, bool isError) {
    hide();
    std::FILE* stream = isError ? stderr : stdout;
    std::fwrite(text.data(), 1, text.size(), stream);
    // Nobody is left to read it, as after `| head`.
    if (std::fflush(stream) != 0) terminalConsole().cancelled = true;
    if (!isError) midLine_ = !text.ends_with('\n');
    spoke_ = std::chrono::steady_clock::now();
  }

 private:
  void hide() {
    if (std::exchange(shown_, false)) std::fputs("\r\033[K", stderr);
  }

  std::chrono::steady_clock::time_point spoke_ = std::chrono::steady_clock::now();
  bool shown_ = false;
  bool midLine_ = false;
};

}  // namespace

Recording runAtTerminal(engine::Engine& engine, const protocol::Request& request, engine::Engine::Keep keep,
                        bool showsOutput) {
  if (!engine.isWholeProgram(request)) return engine.run(request, keep);
  ProgressLine line;
  Console& console = terminalConsole();
  console.sharesInput = true;
  console.onProgress = [&](const RunStatus& status) { line.show(status); };
  if (showsOutput) console.onOutput = [&](std::string_view text, bool isError) { line.pass(text, isError); };
  // A second Ctrl+C ends warpwalk as usual.
  struct sigaction action{};
  action.sa_handler = [](int) { terminalConsole().cancelled = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  return engine.run(request, keep, &console);
}

}  // namespace warpwalk::cli
