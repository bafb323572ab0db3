// Random input to the real window. docs/testing.md says how to run it for longer, and how to play a seed again.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "desktop/real_window.hpp"
#include "lesson/catalogue.hpp"
#include "monkey/gestures.hpp"

namespace warpwalk::test {
namespace {

namespace fs = std::filesystem;

using Clock = std::chrono::steady_clock;

/// A window that is silent for this long hangs. It is long enough for the sanitizers on a busy machine.
constexpr std::chrono::seconds kHangTime{90};

uint64_t numberFrom(const char* variable, uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoull(text) : otherwise;
}

class Monkey : public RealWindow {
 protected:
  /// Plays a window on a target that the seed chooses, kills it, and plays a second that comes back to where it was.
  void playRound(uint64_t seed) {
    Gestures gestures(seed);
    story_.clear();
    prepareFolders();
    const std::string target = drawTarget(seed, gestures);
    ASSERT_NO_FATAL_FAILURE(playWindow({target}, 70, gestures));
    playWindow(gestures.between(0, 1) == 0 ? std::vector{target} : std::vector<std::string>{}, 15, gestures);
  }

  Clock::time_point deadline;
  uint64_t gesturesMade = 0;

 private:
  /// Makes copies that the monkey may edit and save over. They lie so deep that no run of clicks on "../" leads out.
  void prepareFolders() {
    for (const char* folder : {"config", "state", "deep"}) remove_all(scratchFolder() / folder);
    folder_ = scratchFolder() / "deep/1/2/3/4/5/6/7/8/9/10/11/12";
    create_directories(folder_);
    for (const char* source : {"tests/data/kernels", "tests/data/programs", "tests/formats/1"}) {
      fs::copy(inCheckout(source), folder_);
    }
    fs::copy(inCheckout("tests/data/recordings/scan.warp"), folder_);
  }

  /// Lessons, kernels, programs and stored files take turns.
  std::string drawTarget(uint64_t seed, Gestures& gestures) {
    std::vector<std::string> choices;
    if (seed % 4 == 1) {
      for (const lesson::Lesson& each : lesson::listLessons()) choices.push_back(each.id);
    } else if (seed % 4 == 2) {
      for (const auto& entry : fs::directory_iterator(inCheckout("tests/data/kernels"))) {
        choices.push_back(entry.path().filename());
      }
      std::ranges::sort(choices);
    } else if (seed % 4 == 3) {
      choices = {"memory.cu", "streams.cu", "assertion.cu", "error_codes.cu", "printf_forms.cu"};
    } else {
      choices = {"kernel.warp", "program.warp", "scan.warp", "talk.playlist"};
    }
    return gestures.oneOf(choices);
  }

  void playWindow(std::vector<std::string> arguments, int count, Gestures& gestures) {
    story_ += fmt::format("warpwalk {}\n", fmt::join(arguments, " "));
    arguments.insert(arguments.end(), {"--max-threads", "1000000", "--max-memory", "256MiB"});
    const std::string log = scratchFile("errors.txt", "");
    reproc::process warpwalk = startWarpwalk(arguments, folder_.c_str(), log.c_str());
    ASSERT_TRUE(titleBecomes(" - warpwalk")) << story_ << readFile(log);
    const DesktopWindow window = desktopWindow();
    gestures.aimAt(window.id);

    for (; count > 0 && Clock::now() < deadline; --count, ++gesturesMade) {
      // There is no window manager to give the keyboard back after a presentation.
      xdotool({"windowfocus", std::to_string(window.id)});
      const Gestures::Command command = gestures.next();
      story_ += fmt::format("xdotool {}\n", fmt::join(command, " "));
      xdotool(command);
      ASSERT_EQ(troubleOf(warpwalk, window, log), "") << story_ << readFile(log);
    }
    EXPECT_FALSE(warpwalk.kill());
    warpwalk.wait(reproc::infinite);
  }

  /// Waits until the window has taken its input. Returns what went wrong, or an empty text.
  static std::string troubleOf(reproc::process& warpwalk, const DesktopWindow& window, const std::string& log) {
    for (const auto start = Clock::now(); !window.answers(std::chrono::seconds(2));) {
      if (!warpwalk.wait(reproc::milliseconds(0)).second) return "the window ended";
      if (Clock::now() - start > kHangTime) return "the window hangs";
    }
    // A worker's death does not end the window, but they share the log.
    const std::string errors = readFile(log);
    for (const char* sign : {"Sanitizer", "runtime error", "Assertion", "terminate called"}) {
      if (errors.find(sign) != std::string::npos) return "a process reported a fault";
    }
    return "";
  }

  fs::path folder_;
  std::string story_;  ///< The round so far, as commands.
};

TEST_F(Monkey, NothingCrashesOrHangsUnderRandomInput) {
  deadline = Clock::now() + std::chrono::seconds(numberFrom("WARPWALK_MONKEY_SECONDS", 30));
  const uint64_t first = numberFrom("WARPWALK_FIRST_SEED", 5);
  uint64_t seed = first;
  for (; Clock::now() < deadline; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    playRound(seed);
  }
  fmt::print("Seeds {} to {}: {} gestures.\n", first, seed - 1, gesturesMade);
  EXPECT_GT(gesturesMade, 0);
}

}  // namespace
}  // namespace warpwalk::test
