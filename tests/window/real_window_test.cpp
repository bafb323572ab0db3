// The whole program in a real window, on an X server of its own.
#include <reproc++/reproc.hpp>

#include "support/processes.hpp"
#include "support/support.hpp"
#include "trace/text.hpp"
#include "window/desktop.hpp"

namespace warpwalk::test {
namespace {

reproc::options killedAtTheEnd() {
  reproc::options options;
  options.stop = {{reproc::stop::terminate, reproc::milliseconds(2000)}, {reproc::stop::kill, reproc::infinite}};
  options.redirect.err.type = reproc::redirect::parent;
  return options;
}

class RealWindow : public ::testing::Test {
 protected:
  void SetUp() override {
    if (server_.start(std::vector<std::string>{"Xvfb", "-displayfd", "1", "-screen", "0", "1440x810x24", "-nolisten",
                                               "tcp", "-noreset"},
                      killedAtTheEnd())) {
      GTEST_SKIP() << "needs Xvfb";
    }
    display_ = ":";
    for (uint8_t byte = 0; !server_.read(reproc::stream::out, &byte, 1).second && byte != '\n';) {
      display_ += static_cast<char>(byte);
    }
  }

  reproc::process startWarpwalk(std::vector<std::string> arguments = {}) {
    // What the OpenGL driver leaks in a real window has no name by which it could be suppressed.
    arguments.insert(arguments.begin(), {"env", "LSAN_OPTIONS=detect_leaks=0", "DISPLAY=" + display_,
                                         programFolder() / "warpwalk", "--device", "cpu"});
    reproc::process warpwalk;
    EXPECT_FALSE(warpwalk.start(arguments, killedAtTheEnd()));
    return warpwalk;
  }

  std::string xdotool(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"env", "DISPLAY=" + display_, WARPWALK_XDOTOOL});
    return std::string(trim(runProgram(arguments).out));
  }

  DesktopWindow desktopWindow() {
    return {display_, std::stoul(xdotool({"search", "--onlyvisible", "--class", "warpwalk"}))};
  }

  ::testing::AssertionResult titleBecomes(const std::string& wanted) {
    std::string title;
    const auto matches = [&] {
      return (title = xdotool({"search", "--onlyvisible", "--class", "warpwalk", "getwindowname"})).find(wanted) !=
             std::string::npos;
    };
    return eventually(matches) ? ::testing::AssertionSuccess()
                               : ::testing::AssertionFailure() << "the title is '" << title << "'";
  }

 private:
  reproc::process server_;
  std::string display_;
};

TEST_F(RealWindow, StartsWithTheFirstLessonTakesKeysAndComesBackWhereItWas) {
  const std::string place = scratchFile("state/warpwalk/place.json", "{ damaged");
  {
    const reproc::process warpwalk = startWarpwalk();
    ASSERT_TRUE(titleBecomes("How does a thread know what to do? - step 0 of 3"));
    xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "mousemove", "--window", "%1",
             "600", "300"});
    xdotool({"key", "Right", "Right"});
    ASSERT_TRUE(titleBecomes("step 2 of 3"));
    xdotool({"key", "--delay", "300", "l", "Down", "Down", "Down", "Down", "Down", "Down", "Return"});
    ASSERT_TRUE(titleBecomes("Why the grid-stride loop? - step 0 of 32"));
    xdotool({"key", "b"});
    ASSERT_TRUE(titleBecomes("step 14 of 32"));
    ASSERT_TRUE(eventually([&] { return readFile(place).find("\"step\":14") != std::string::npos; }));
  }
  const reproc::process again = startWarpwalk();
  EXPECT_TRUE(titleBecomes("Why the grid-stride loop? - step 14 of 32"));
}

TEST_F(RealWindow, OpensADroppedFileAndClosesOnlyOnceItsEditIsSaved) {
  const std::string kernel = "__global__ void fill(int* out) { out[threadIdx.x] = 7; }\n";
  const std::string path = scratchFile("my kernel.cu", kernel);
  reproc::process warpwalk = startWarpwalk();
  ASSERT_TRUE(titleBecomes(" - step "));
  desktopWindow().drop("file://" + scratchFolder().string() + "/my%20kernel.cu");
  ASSERT_TRUE(titleBecomes("my kernel.cu - step 0"));

  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "mousemove", "--window", "%1",
           "200", "450", "sleep", "0.3", "click", "1", "sleep", "0.3", "key", "Return"});
  ASSERT_TRUE(titleBecomes("(edited)"));
  desktopWindow().pressCloseButton();
  ASSERT_TRUE(eventually([&] {
    xdotool({"key", "--delay", "200", "Escape", "ctrl+s"});
    return readFile(path) != kernel;
  }));
  EXPECT_EQ(readFile(path), kernel + "\n");

  desktopWindow().pressCloseButton();
  EXPECT_EQ(warpwalk.wait(reproc::milliseconds(30000)), std::pair(0, std::error_code()));
}

TEST_F(RealWindow, LeavesNoProcessBehindHoweverItEnds) {
  for (const bool killed : {false, true}) {
    reproc::process warpwalk = startWarpwalk({scratchFile("spin.cu", kSpinningProgram)});
    ASSERT_TRUE(titleBecomes("spin.cu"));
    std::vector<pid_t> started;
    ASSERT_TRUE(eventually([&] { return (started = descendantsOf(warpwalk.pid().first)).size() >= 4; }));
    if (killed) {
      EXPECT_FALSE(warpwalk.kill());
    } else {
      desktopWindow().pressCloseButton();
    }
    EXPECT_EQ(warpwalk.wait(reproc::milliseconds(30000)).first, killed ? reproc::signal::kill : 0);
    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(started, isRunning); }));
  }
}

TEST_F(RealWindow, KeepsAnEditThatIsMadeDuringALongLaunch) {
  const std::string path =
      scratchFile("slow.cu", "__global__ void slow(int* out) {\n  while (threadIdx.x < 1024) {\n  }\n}\n");
  reproc::process warpwalk =
      startWarpwalk({path, "--grid", "1", "--block", "1", "--shape", "out=1", "--max-passes", "4000000000"});
  ASSERT_TRUE(titleBecomes("slow.cu"));
  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "mousemove", "--window", "%1",
           "200", "450", "sleep", "0.3", "click", "1", "sleep", "0.3", "type", "// kept"});
  const std::filesystem::path place = scratchFolder() / "state/warpwalk/place.json";
  ASSERT_TRUE(eventually([&] { return exists(place) && readFile(place).find("// kept") != std::string::npos; }));
  EXPECT_FALSE(warpwalk.kill());
  warpwalk.wait(reproc::infinite);
  const reproc::process again = startWarpwalk();
  EXPECT_TRUE(titleBecomes("slow.cu (edited)"));
}

}  // namespace
}  // namespace warpwalk::test
