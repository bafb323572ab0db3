// The whole program in a real window, on an X server of its own.
#include <reproc++/reproc.hpp>

#include "base/text.hpp"
#include "desktop/real_window.hpp"
#include "support/processes.hpp"
#include "support/svg.hpp"

namespace warpwalk::test {
namespace {

bool aDraftHas(const std::string& words) {
  std::error_code none;
  return std::ranges::any_of(std::filesystem::directory_iterator(stateFolder() / "drafts", none),
                             [&](const auto& draft) {
                               return exists(draft.path() / "unsaved.cu") &&
                                      readFile(draft.path() / "unsaved.cu").find(words) != std::string::npos;
                             });
}

TEST_F(RealWindow, TakesTheWheelAfterThePointerHasRested) {
  const reproc::process warpwalk = startWarpwalk({"first-launch"});
  ASSERT_TRUE(titleBecomes("step 0 of 3"));
  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "mousemove", "--window", "%1",
           "900", "350", "sleep", "2", "click", "4", "sleep", "1", "key", "Right"});
  EXPECT_TRUE(titleBecomes("step 1 of 3"));
}

TEST_F(RealWindow, StartsWithTheFirstLessonTakesKeysAndComesBackWhereItWas) {
  const std::string place = scratchFile("state/warpwalk/place.json", "{ damaged");
  {
    const reproc::process warpwalk = startWarpwalk();
    ASSERT_TRUE(titleBecomes("How does a thread know what to do? - step 0 of 3"));
    xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "mousemove", "--window", "%1",
             "600", "300"});
    xdotool({"key", "Right", "Right"});
    ASSERT_TRUE(titleBecomes("step 2 of 3"));
    xdotool({"key", "--delay", "300", "l", "r", "i", "d", "e", "space", "s", "u", "m", "Return"});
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

TEST_F(RealWindow, ExportsAVectorPicture) {
  const std::string picture = scratchFolder() / "window.svg";
  const reproc::process warpwalk = startWarpwalk({"first-launch"});
  ASSERT_TRUE(titleBecomes("step 0"));
  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "key", "ctrl+e", "sleep", "2",
           "type", picture + "\r"});
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(picture); }));
  expectWellFormed(picture);
  EXPECT_THAT(wordsOf(readFile(picture)), HasSubstr("fill<<<2, 4>>>(out)"));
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
  ASSERT_TRUE(eventually([&] { return aDraftHas("// kept"); }));
  EXPECT_FALSE(warpwalk.kill());
  warpwalk.wait(reproc::infinite);
  const reproc::process again = startWarpwalk();
  EXPECT_TRUE(titleBecomes("slow.cu (edited)"));
}

TEST_F(RealWindow, OffersTheEditsOfAKilledWindowWhenTheirFileIsOpened) {
  const std::string path = scratchFile("my.cu", "__global__ void fill(int* out) { out[threadIdx.x] = 7; }\n");
  reproc::process warpwalk = startWarpwalk({path});
  ASSERT_TRUE(titleBecomes("my.cu - step 0"));
  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus",   "--sync", "mousemove", "--window",
           "%1",     "200",           "450",     "sleep",    "0.3",           "click",  "1",         "sleep",
           "0.3",    "type",          "--delay", "0",        "// one\r// two"});
  ASSERT_TRUE(eventually([&] { return aDraftHas("// one\n// two"); }));
  EXPECT_FALSE(warpwalk.kill());
  warpwalk.wait(reproc::infinite);

  const reproc::process again = startWarpwalk({path});
  ASSERT_TRUE(titleBecomes("my.cu - step 0"));
  xdotool({"search", "--onlyvisible", "--class", "warpwalk", "windowfocus", "--sync", "key", "Return"});
  ASSERT_TRUE(titleBecomes("my.cu (edited)"));
  xdotool({"key", "--delay", "0", "ctrl+s"});
  EXPECT_TRUE(eventually([&] { return readFile(path).ends_with("// one\n// two") && !aDraftHas("// one"); }));
}

}  // namespace
}  // namespace warpwalk::test
