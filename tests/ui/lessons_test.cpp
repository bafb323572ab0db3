// Tours and predictions.
#include <fmt/format.h>

#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

using Phase = ui::Guide::Phase;

/// What the picture must show at a stop, for the figures that its text gives.
const std::multimap<std::string, std::string>& claims() {
  static const std::multimap<std::string, std::string> all{
      {"first-launch 3", "t1 i=5 1*4+1"},
      {"grid-stride 1", "20 threads adds its own cell of in[0..19]"},
      {"grid-stride 2", "8 threads adds its own cell of in[0..7]"},
      {"grid-stride 3", "acc = acc + in[13]"},
      {"grid-stride 5", "= 31 But the serial version gives 97"},
      {"grid-stride 6", "4 threads read past the end of in"},
      {"vector-add 2", "first 10 of the 12 threads each read"},
      {"vector-add 4", "8 threads for 10 elements"},
      {"stride-loop 1", "8 of the 14"},
      {"stride-loop 3", "out[10]"},
      {"stride-loop 5", "11 elements"},
      {"warps 5", "24 lanes have no thread"},
      {"coalescing 1", "4 sectors: 128 of the 128"},
      {"coalescing 2", "8 sectors: 128 of the 256"},
      {"coalescing 3", "32 sectors: 128"},
      {"coalescing 4", "5 sectors: 128"},
      {"coalescing 5", "16 sectors: 128"},
      {"coalescing 6", "4 sectors: 128"},
      {"volume-indexing 2", "24 of the 32 threads"},
      {"volume-indexing 3", "i=23"},
      {"volume-indexing 4", "race for 4 elements"},
      {"missing-barrier 1", "read one cell of s[0..31] (in reverse order). It is the turn of warp 1."},
      {"missing-barrier 2", "2 mistakes found"},
      {"missing-barrier 4", "1 mistake found"},
      {"block-barrier 2", "reads one cell of mid[0..3] (in reverse order). It is the turn of block 1."},
      {"missing-barrier 5", "different results"},
      {"block-barrier 5", "Launch 1"},
      {"stencil 1", "36 reads, which"},
      {"stencil 4", "18 reads, which"},
      {"transpose 1", "4 sectors: 128"},
      {"transpose 2", "1,152 sectors"},
      {"transpose 3", "4 sectors: 128"},
      {"transpose 4", "32 wavefronts where 1"},
      {"transpose 5", "1 wavefront, with no bank conflict"},
      {"tiled-matmul 9", "1 wavefront, with no bank conflict"},
      {"reduce-sum 6", "1 wavefront, with no bank conflict"},
      {"histogram 2", "now 1"},
      {"histogram 3", "now 8"},
      {"float-order 1", "out[0] is 16777222, and serial gives 16777216"},
      {"float-order 3", "different results"},
      {"float-order 4", "16777223"},
      {"prefix-sum 4", "8 inputs in 3 rounds"},
      {"block-size 1", "7 of 7 have no mistake"},
      {"block-size 2", "32 of 64 warps"},
      {"block-size 3", "48 of 64 warps"},
      {"block-size 4", "This grid has 5"},
      {"block-size 5", "in 4 blocks on each"},
      {"reduction-ladder 3", "4 wavefronts where 1"},
      {"reduction-ladder 4", "1 wavefront, with no bank conflict"},
      {"reduction-ladder 10", "8 of 8 have no mistake"},
      {"matrix-indexing 1", "matmul<<<2, 2>>>"},
      {"matrix-indexing 1", "2 blocks, from (n + 2 - 1) / 2"},
      {"matrix-indexing 1", "0 row 0 to 3 col"},
      {"matrix-indexing 3", "1 row 2 col"},
      {"matrix-indexing 4", "36 threads for 16 elements"},
      {"matrix-indexing 4", "16 of the 36 threads set sum to 0"},
      {"matrix-indexing 6", "requests, 512 sectors"},
      {"matrix-indexing 7", "requests, 2,176 sectors"},
      {"tiled-matmul 1", "No block runs"},
      {"tiled-matmul 2", "250 of these accesses are bad"},
      {"tiled-matmul 3", "now 56"},
      {"tiled-matmul 7", "1,024 reads, which"},
      {"tiled-matmul 8", "256 reads, which"},
      {"many-saxpy 2", "r[1] comes from 9 inputs"},
      {"many-saxpy 5", "r[0] comes from 3 inputs"},
      {"many-saxpy 6", "different results"},
      {"many-saxpy 7", "r[0] comes from 9 inputs"},
      {"reduce-sum 4", "8 inputs in 3 rounds"},
      {"reduce-sum 7", "2,048 inputs in 11 rounds"},
      {"reduce-max 3", "out[0] -2"},
      {"reduce-max-nan 1", "t2 keeps 4"},
      {"reduce-max-nan 1", "out[0] 9"},
      {"reduce-max-nan 2", "out[0] nan"},
      {"reduce-max-nan 3", "out[0] nan"},
      {"reduce-argmax 3", "thread 0 copies at[1] into at[0]"},
      {"reduce-columns-3d 3", "in[5]"},
      {"reduce-columns-3d 3", "in[11]"},
      {"reduce-one-block 1", "threads 0 to 275 each add one cell of in[1024..1299]"},
      {"reduce-one-block 3", "1 block can use only 1 of"},
      {"grid-stride 6", "That is right only by luck"},
      {"block-size 7", "Use "},
      {"host-and-device 1", "Line 15 allocates 16 bytes"},
      {"host-and-device 5", "The host has 6 2 8 10"},
      {"host-and-device 6", "The host has 3 1 4 5"},
      {"host-and-device 7", "a pointer to host memory"},
      {"error-checking 1", "the limit is 1024"},
      {"error-checking 2", "The launch failed"},
      {"error-checking 4", "8 threads wrote past the end"},
      {"greyscale 1", "rgb[15] into r"},
      {"greyscale 3", "grey 360 x 270 grey"},
      {"greyscale 5", "grey 360 x 270 grey"},
      {"convolution-2d 2", "weight[1][1] by its own cell of in"},
      {"latency-hiding 1", "With 2 warps"},
      {"latency-hiding 2", "limited by waiting"},
      {"latency-hiding 3", "With 16 warps"},
      {"latency-hiding 4", "limited by the speed of memory"},
      {"latency-hiding 5", "With 2 warps"},
      {"latency-hiding 6", "on the H100"},
      {"roofline 1", "limited by the speed of memory"},
      {"roofline 2", "limited by the speed of memory"},
      {"roofline 3", "at the roof"},
      {"roofline 5", "conversions"},
      {"coarsening 1", "each of the 16 threads reads shop[0]"},
      {"coarsening 3", "each of the 8 threads reads shop[0]"},
      {"coarsening 5", "The slowest, “32 a thread”"},
      {"matmul-ladder 1", "16 sectors: 64 of the 512"},
      {"matmul-ladder 2", "2 sectors: 64 of the 64"},
      {"matmul-ladder 6", "4 consecutive cells of tb"},
      {"matmul-ladder 9", "on the H100 estimate"},
      {"tensor-cores 1", "a[0] a[1] a[256] a[257] a[8] a[9] a[264] a[265]"},
      {"tensor-cores 2", "multiplies A (16 × 16) by B (16 × 16)"},
      {"softmax 1", "out[8] is nan"},
      {"softmax 2", "95"},
      {"softmax 3", "48 reads"},
      {"softmax 4", "1 * expf(1 - 4)"},
      {"softmax 5", "32 reads"},
      {"layer-norm 1", "20 20 20"},
      {"layer-norm 2", "100 100 100"},
      {"layer-norm 5", "inf inf"},
      {"flash-attention 4", "tv"},
      {"flash-attention 7", "traffic"},
      {"work-efficient-scan 3", "adds x[7] to x[11]"},
      {"compaction 3", "5 of the 8 threads"},
      {"merge 2", "out[4 + 4] = out[8]"},
      {"merge 4", "It is out[7]"},
      {"sparse-matvec 1", "6 x 6 matrix with 13 entries"},
      {"sparse-matvec 4", "Pass 5 of the loop: thread 2"},
      {"graph-search 3", "0 reads, 2 writes"},
      {"graph-search 5", "threads 0 and 1 read the same cell, steps[4]"},
      {"streams 1", "does one thing after the other"},
      {"streams 2", "with no overlap"},
      {"streams 3", "does one thing after the other"},
      {"streams 5", "It waits for cudaStreamWaitEvent"},
      {"unified-memory 4", "may still be writing it"},
      {"unified-memory 5", "Moving the managed pages"},
      {"timing 1", "untimed-work"},
      {"timing 5", "One launch: 0 ms"}};
  return all;
}

/// The answers that the explanations give, worked out apart from the recording.
const std::map<std::string, std::string>& answers() {
  static const std::map<std::string, std::string> all{{"first-launch", "thread 2:1"},
                                                      {"grid-stride", "in[10]"},
                                                      {"matrix-indexing", "thread 3:4"},
                                                      {"tiled-matmul", "b[14]"},
                                                      {"many-saxpy", "a[11]"},
                                                      {"reduce-sum", "thread 0:3"},
                                                      {"reduce-max", "thread 0:1"},
                                                      {"reduce-max-nan", "thread 0:1"},
                                                      {"reduce-argmax", "in[3]"},
                                                      {"reduce-columns-2d", "thread 0:7"},
                                                      {"reduce-columns-3d", "in[9]"},
                                                      {"reduce-one-block", "thread 0:6"},
                                                      {"vector-add", "thread 2:2"},
                                                      {"stride-loop", "thread 1:1"},
                                                      {"warps", "1"},
                                                      {"coalescing", "16"},
                                                      {"volume-indexing", "thread 0:7"},
                                                      {"missing-barrier", "thread 0:58"},
                                                      {"block-barrier", "0"},
                                                      {"stencil", "in[11]"},
                                                      {"transpose", "96"},
                                                      {"histogram", "12"},
                                                      {"float-order", "2"},
                                                      {"prefix-sum", "x[2] of block 0"},
                                                      {"block-size", "8"},
                                                      {"reduction-ladder", "8"},
                                                      {"host-and-device", "6 1 4 5"},
                                                      {"error-checking", "success"},
                                                      {"greyscale", "rgb[13]"},
                                                      {"convolution-2d", "16"},
                                                      {"latency-hiding", "16"},
                                                      {"roofline", "64"},
                                                      {"coarsening", "thread 1:1"},
                                                      {"matmul-ladder", "32"},
                                                      {"tensor-cores", "192"},
                                                      {"softmax", "0.25"},
                                                      {"layer-norm", "10"},
                                                      {"flash-attention", "7"},
                                                      {"work-efficient-scan", "4"},
                                                      {"compaction", "thread 0:5"},
                                                      {"merge", "thread 0:3"},
                                                      {"radix-sort", "thread 0:2"},
                                                      {"sparse-matvec", "x[0]"},
                                                      {"graph-search", "-1"},
                                                      {"streams", "9"},
                                                      {"unified-memory", "15"},
                                                      {"timing", "4"}};
  return all;
}

std::vector<std::string> lessonIds() {
  std::vector<std::string> ids;
  for (const auto& [id, answer] : answers()) ids.push_back(id);
  return ids;
}

/// Looks at the same place on a projector, and comes back.
void expectPresentable(DrivenWindow& window) {
  window.moveAway();
  for (const bool presents : {true, false}) {
    window.press(ImGuiKey_F5);
    window.settle();
    window.frame(2);
    if (presents) expectLargeTidyText(window);
  }
}

class EveryLesson : public ::testing::TestWithParam<std::string> {};

TEST_P(EveryLesson, HasATourThatShowsWhatItSaysAndAPredictionThatIsMarked) {
  DrivenWindow window({.target = GetParam()}, {1280, 720}, false);
  expectTidyText(window);
  expectPresentable(window);
  const size_t stops = window.session().target.file().tour.size();

  window.click("Take the tour");
  for (size_t stop = 1; stop <= stops; ++stop) {
    const std::string name = fmt::format("{} {}", GetParam(), stop);
    SCOPED_TRACE(name);
    window.settle();
    window.frame(2);

    for (const auto& [panel, view] : {std::pair(lesson::Panel::Tree, ui::ViewKind::Tree),
                                      {lesson::Panel::Warps, ui::ViewKind::Warps},
                                      {lesson::Panel::Memory, ui::ViewKind::Memory}}) {
      EXPECT_TRUE(window.session().walk.view != view || window.session().target.shows(panel))
          << "a later lesson brings in this view";
    }

    EXPECT_THAT(window.text(), HasSubstr(fmt::format("STOP {} OF {}", stop, stops)));
    EXPECT_EQ(window.window().guide().mistake() + window.session().runs.failure.message(), "");
    const auto [first, end] = claims().equal_range(name);
    for (auto claim = first; claim != end; ++claim) EXPECT_THAT(window.text(), HasSubstr(claim->second));
    if (!window.has("Fit")) expectTidyText(window);
    expectPresentable(window);
    window.click(stop < stops ? "Next stop" : "Predict");
  }

  // The prediction accepts the right answer.
  window.settle();
  expectTidyText(window);
  expectPresentable(window);
  if (!window.has(answers().at(GetParam()))) {
    // The threads are too small to be named, so zoom in on the block's corner, as a learner would.
    window.session().walk.selectByName("0:0");
    window.settle();
  }
  window.click(answers().at(GetParam()));
  EXPECT_THAT(window.text(), HasSubstr("Right: "));
  expectPresentable(window);

  window.click("Back to the lesson");
  window.settle();
  EXPECT_FALSE(window.session().target.launchIsChanged());
}

TEST_P(EveryLesson, HasButtonsThatAllRun) {
  std::vector<std::string> variants = lesson::openTarget(GetParam(), "").variants;
  variants.emplace_back("default");
  DrivenWindow window({.target = GetParam()});
  for (const std::string& variant : variants) {
    for (const lesson::Suggestion& suggestion : lesson::openTarget(GetParam(), variant).suggestions) {
      SCOPED_TRACE(variant + ": " + suggestion.label);
      if (variants.size() > 1) window.choose("variant", variant);
      const Request before = window.session().target.request;
      window.click(suggestion.label);
      window.moveAway();
      window.settle();
      EXPECT_EQ(window.session().runs.failure.message(), "");
      EXPECT_FALSE(window.session().target.request == before);
      expectTidyText(window);
      if (variants.size() == 1) window.session().runs.resetLaunch();
      window.settle();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, EveryLesson, ::testing::ValuesIn(lessonIds()),
                         [](const auto& each) { return replaced(each.param, "-", "_"); });

TEST(Lessons, AreAllTested) {
  EXPECT_EQ(
      std::ranges::count_if(lesson::listLessons(), [](const lesson::Lesson& each) { return !each.file.exercise; }),
      answers().size());
}

TEST(Prediction, HidesWhatWouldGiveItAway) {
  DrivenWindow window({.target = "grid-stride"});
  window.press(ImGuiKey_End);
  window.choose("colour", "by loop pass");
  window.click("Predict");
  window.settle();
  for (const ImGuiKey key : {ImGuiKey_RightArrow, ImGuiKey_End, ImGuiKey_B, ImGuiKey_Space, ImGuiKey_G}) {
    window.press(key);
  }
  window.type("2");
  window.click("line number 7");
  window.click("thread 1:1");
  EXPECT_EQ(window.step(), 0U);
  EXPECT_THAT(window.window().highlight().cells, IsEmpty());
  for (const char* telling :
       {"pass 1", "at the end", "serial version gives", "WHAT IT TOUCHES", "INDICES", "Reduction tree"}) {
    EXPECT_THAT(window.text(), Not(HasSubstr(telling)));
  }

  window.click("in[7]");
  EXPECT_THAT(window.text(), HasSubstr("Not in[7], but in[10]."));
  EXPECT_THAT(window.text(), HasSubstr("each of the 6 threads adds one cell of in[6..11]"));
  window.frame(3);
  ASSERT_EQ(window.window().highlight().cells.size(), 1U);
  EXPECT_EQ(window.window().highlight().cells.begin()->cell, 10) << "the right answer, not what the pointer rests on";
}

TEST(Tour, SaysWhenTheLearnerHasChangedItsRun) {
  DrivenWindow window({.target = "grid-stride"});
  for (int i = 0; i < 3; ++i) window.press(ImGuiKey_T);
  window.press(ImGuiKey_T, true);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("STOP 2 OF"));
  window.fill("n value", "9");
  window.click("You have changed the run. Back to this stop");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("8 threads for 20 elements"));
  window.choose("File", "Paste a kernel");
  EXPECT_EQ(window.window().guide().phase(), Phase::Free);
}

TEST(Tour, TilesSlideAlongTheRowsOfOneMatrixAndDownTheColumnsOfTheOther) {
  DrivenWindow window({.target = "tiled-matmul", .settings = {{"n", "6"}, {"tile", "2"}}});
  window.press(ImGuiKey_Z, true);
  window.settle();
  window.click("thread 1:0");
  const auto framed = [&](const char* cell) {
    return std::ranges::any_of(window.log().targets, [&](const ui::FrameLog::Item& item) {
      return item.name == "tile of block 1" && item.rect.contains(window.rectOf(cell).centre());
    });
  };
  window.press(ImGuiKey_B);
  EXPECT_TRUE(framed("a[7]") && framed("b[9]") && !framed("a[8]") && !framed("b[14]"));
  for (int i = 0; i < 2; ++i) window.press(ImGuiKey_B);
  EXPECT_TRUE(!framed("a[7]") && !framed("b[9]") && framed("a[8]") && framed("b[14]"));
}

}  // namespace
}  // namespace warpwalk::test
