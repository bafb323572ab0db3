#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "base/text.hpp"

namespace warpwalk::cli {
namespace {

/// Progress is shown once the program has printed nothing for this long.
constexpr std::chrono::seconds kQuietBeforeProgress{2};
/// The line must not wrap, since a carriage return could then not overwrite it.
constexpr size_t kLongestProgress = 79;

/// The console is static, since a signal handler has to reach it.
Console& terminalConsole() {
  static Console console;
  return console;
}

/// A line of progress on standard error, which gives way to the program's output.
class ProgressLine {
 public:
  ~ProgressLine() {
    hide();
    if (midLine_) std::fputc('\n', stdout);
  }

  void show(const RunStatus& status) {
    // While host code runs, the program may be waiting at a prompt, which progress must not disturb.
    const bool quiet = std::chrono::steady_clock::now() - lastOutput_ > kQuietBeforeProgress;
    if (!quiet || isatty(STDERR_FILENO) == 0 || status.phase == RunStatus::Phase::HostCode) {
      hide();
      return;
    }

    // Progress must not overwrite a line that the program has begun.
    if (midLine_ && isatty(STDOUT_FILENO) != 0) std::fputc('\n', stderr);
    midLine_ = false;
    fmt::print(stderr, "\r{}\033[K", printable(status.text().substr(0, kLongestProgress)));
    shown_ = true;
  }

  /// Passes the program's own output on to the terminal.
  void pass(std::string_view text, bool isError) {
    hide();
    std::FILE* stream = isError ? stderr : stdout;
    std::fwrite(text.data(), 1, text.size(), stream);
    // A failed write means that nobody is left to read the output, as after `| head`.
    if (std::fflush(stream) != 0) terminalConsole().cancelled = true;
    if (!isError) midLine_ = !text.ends_with('\n');
    lastOutput_ = std::chrono::steady_clock::now();
  }

 private:
  void hide() {
    if (shown_) std::fputs("\r\033[K", stderr);
    shown_ = false;
  }

  std::chrono::steady_clock::time_point lastOutput_ = std::chrono::steady_clock::now();
  bool shown_ = false;
  bool midLine_ = false;  ///< The program's standard output has not ended its last line.
};

/// Makes the first Ctrl+C cancel the run. A second one ends warpwalk as usual.
void cancelOnInterrupt() {
  struct sigaction action{};
  action.sa_handler = [](int) { terminalConsole().cancelled = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace

Recording runAtTerminal(engine::Engine& engine, const protocol::Request& request, engine::Engine::Keep keep,
                        ProgramOutput output) {
  if (!engine.isWholeProgram(request)) return engine.run(request, keep);

  ProgressLine line;
  Console& console = terminalConsole();
  console.sharesInput = true;
  console.onProgress = [&](const RunStatus& status) { line.show(status); };
  if (output == ProgramOutput::Shown) {
    console.onOutput = [&](std::string_view text, bool isError) { line.pass(text, isError); };
  }
  cancelOnInterrupt();
  return engine.run(request, keep, &console);
}

}  // namespace warpwalk::cli
