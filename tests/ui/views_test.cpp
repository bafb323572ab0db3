// The tree, the warps, shapes, and zooming.
#include <fmt/format.h>

#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

TEST(TreeView, GrowsWithTheSteps) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("Reduction tree");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("out[0] comes from 12 inputs in 5 rounds."));
  EXPECT_THAT(window.text(), HasSubstr("in[16] 2 t0 + ?"));
  window.press(ImGuiKey_B);
  EXPECT_THAT(window.text(), HasSubstr("in[16] 2 t0 + 10"));
  EXPECT_THAT(window.text(), HasSubstr("t0 + ? out[0] ?"));
  window.press(ImGuiKey_End);
  EXPECT_THAT(window.text(), HasSubstr("t0 + 27 t1 + 20 t0 + 47 out[0] 47"));
  // The tree names the threads that are idle in the last two rounds.
  EXPECT_THAT(window.text(), HasSubstr("t2 t3 t1 t2 t3"));
}

TEST(TreeView, ExplainsAnyResultAndLeadsToItsSteps) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("out[1]");
  window.click("How it was made");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("out[1] comes from 8 inputs in 4 rounds."));
  window.click("node t1 in row 2");
  EXPECT_EQ(window.step(), 19U);
  EXPECT_THAT(window.text(), HasSubstr("Block 1, thread 1"));
  window.choose("result", "buf");
  window.click("[1]");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("buf[1] comes from 4 inputs in 3 rounds."));
}

TEST(TreeView, ReachesBackIntoEarlierLaunches) {
  DrivenWindow window({.target = inCheckout("tests/data/recordings/two_launch_sum.warp")});
  window.type("]2");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("out[0] comes from 150 inputs in 8 rounds."));
  window.click("Launch 0");
  EXPECT_THAT(window.text(), HasSubstr("out[0] comes from 150 inputs"));
}

TEST(WarpsView, TellsTheStatesOfALaneApart) {
  DrivenWindow window({.target = scratchFile("lanes.cu", R"(__global__ void k(int* out) {
  if (threadIdx.x >= 70) return;
  if (threadIdx.x < 16) out[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) out[0] = 2;
})"),
                       .block = "72"});
  window.click("Warps");
  EXPECT_THAT(window.text(), HasSubstr("72 threads make 3 warps of 32 lanes. In the last, 24 lanes have no thread."));

  window.alt(ImGuiKey_I);
  const auto stateOf = [&](int thread, int step) {
    window.fill("find", fmt::format("0:{}", thread));
    window.moveTo(fmt::format("lane {} in step {}", thread, step));
    return window.text();
  };
  EXPECT_THAT(stateOf(3, 3), HasSubstr("warp 0, lane 3 active in step 3"));
  EXPECT_THAT(stateOf(20, 3), HasSubstr("masked by a branch in step 3"));
  EXPECT_THAT(stateOf(40, 3), HasSubstr("warp 1, lane 8 at a barrier in step 3"));
  EXPECT_THAT(stateOf(70, 2), HasSubstr("finished in step 2"));
  EXPECT_THAT(stateOf(1, 6), HasSubstr("masked by a branch in step 6"));
  EXPECT_THAT(stateOf(40, 6), HasSubstr("finished in step 6"));

  // A click on a lane goes to its step and selects its thread.
  window.click("lane 41 in step 4");
  EXPECT_EQ(window.step(), 4U);
  EXPECT_THAT(window.text(), HasSubstr("Block 0, thread 41"));
}

TEST(WarpsView, DrawsShufflesAndCutsABlockIntoWarps) {
  DrivenWindow window({.target = scratchFile("swap.cu", R"(__global__ void k(int* out) {
  out[threadIdx.y * 12 + threadIdx.x] = __shfl_down_sync(__activemask(), threadIdx.x, 2, 4);
})"),
                       .block = "12,4"});
  window.click("Warps");
  EXPECT_TRUE(window.has("shuffle 7 to 5 in step 2"));
  EXPECT_FALSE(window.has("shuffle 8 to 6 in step 2"));
  EXPECT_EQ(window.rectOf("tile 32").y, window.rectOf("tile 31").y);
  window.moveTo("tile 32");
  EXPECT_THAT(window.text(), HasSubstr("thread (8, 2): warp 1, lane 0"));
}

TEST(Shapes, GridsBlocksAndArraysKeepTheirOwn) {
  DrivenWindow window({.target = inCheckout("tests/data/kernels/volume.cu"),
                       .grid = "2,1,2",
                       .block = "2,2,2",
                       .settings = {{"nx", "3"}, {"ny", "2"}, {"nz", "4"}}});
  const auto at = [&](const char* name) { return window.rectOf(name).corner(); };
  EXPECT_EQ(at("thread 0:2").x, at("thread 0:0").x);
  EXPECT_EQ(at("thread 0:4").y, at("thread 0:0").y);
  EXPECT_EQ(at("thread 1:0").y, at("thread 0:0").y);
  EXPECT_EQ(at("in[3]").x, at("in[0]").x);
  EXPECT_EQ(at("in[6]").y, at("in[0]").y);
  EXPECT_THAT(window.text(), HasSubstr("z = 0 z = 1"));

  window.session().open(inCheckout("tests/data/kernels/particles.cu"));
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr(".w"));
  window.click("particles[1].mass");
  EXPECT_THAT(window.text(), HasSubstr("particles[1].mass now"));
}

TEST(Zoom, GoesFromAMillionElementsToOneAndBack) {
  DrivenWindow window(
      {.target = inCheckout("tests/data/kernels/saxpy.cu"), .settings = {{"n", "1048576"}, {"x", "ramp"}}});
  window.press(ImGuiKey_Z, true);
  window.settle();
  EXPECT_FALSE(window.has("x[0]"));
  window.press(ImGuiKey_End);
  window.alt(ImGuiKey_I);
  window.fill("find", "x[777777]");
  const ui::Rect cell = window.rectOf("x[777777]");
  EXPECT_GT(cell.height, 50);
  window.moveTo("x[777777]");
  window.drag({-100, 40});
  EXPECT_NEAR(window.rectOf("x[777777]").x, cell.x - 100, 1);
  EXPECT_THAT(window.text(), HasSubstr("x[777777] now 777777"));

  // The wheel keeps what is under the pointer in its place, and glides.
  ImGui::GetIO().AddMouseWheelEvent(0, -2);
  window.frame();
  window.frame();
  const float onTheWay = window.rectOf("x[777777]").height;
  window.settle();
  EXPECT_LT(window.rectOf("x[777777]").height, onTheWay);
  EXPECT_LT(onTheWay, cell.height);
  EXPECT_NEAR(window.rectOf("x[777777]").centre().y, cell.centre().y + 40, 2);

  window.fill("find", "3:200");
  window.click("line number 3");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("t200"));
  window.press(ImGuiKey_F);
  window.settle();
  EXPECT_FALSE(window.has("thread 3:200"));
  EXPECT_FALSE(window.has("Fit"));
  EXPECT_FALSE(window.window().unfinished());
}

TEST(Zoom, WorksByKeysAndInTheTree) {
  DrivenWindow window({.target = "grid-stride", .grid = "1", .block = "256", .settings = {{"n", "256"}}});
  window.type("2");
  window.settle();
  EXPECT_FALSE(window.has("node t128 in row 0"));
  for (int i = 0; i < 8; ++i) window.press(ImGuiKey_UpArrow);
  window.settle();
  window.moveTo("picture");
  window.drag({0, 300});
  EXPECT_TRUE(window.has("node t128 in row 0"));
  window.click("Fit");
  window.settle();
  EXPECT_FALSE(window.has("node t128 in row 0"));
}

std::vector<Request> variedLaunches() {
  std::vector<Request> requests{{.target = "first-launch"},
                                {.target = "first-launch", .grid = "8", .block = "16"},
                                {.target = "grid-stride"},
                                {.target = "grid-stride", .grid = "8", .block = "13", .settings = {{"n", "64"}}},
                                {.target = "grid-stride", .variant = "no-loop", .grid = "6"},
                                {.target = inCheckout("tests/data/kernels/saxpy.cu"), .settings = {{"n", "65536"}}}};
  for (const char* name :
       {"tiled_product", "volume", "particles", "shuffle_sum", "histogram", "helpers", "two_launch_sum"}) {
    requests.push_back({.target = inCheckout(fmt::format("tests/data/recordings/{}.warp", name))});
  }
  return requests;
}

class EveryView : public ::testing::TestWithParam<size_t> {};

TEST_P(EveryView, HasNoTextThatOverlapsOrIsCutOff) {
  const Request request = variedLaunches()[GetParam()];
  for (const ui::Point pixels : {ui::Point{1280, 720}, ui::Point{1920, 1080}, ui::Point{2560, 1600}}) {
    DrivenWindow window(request, pixels);
    for (const char* view : {"1", "2", "3"}) {
      window.press(ImGuiKey_Home);
      window.type(view);
      for (int leap = 0; leap <= 10 && !HasFatalFailure(); ++leap) {
        if (leap == 5) window.session().walk.selectByName("0:1");
        window.frame();
        window.press(ImGuiKey_F);
        window.settle();
        SCOPED_TRACE(fmt::format("{} in view {} at step {}", request.target, view, window.step()));
        expectTidyText(window);
        window.press(ImGuiKey_RightArrow, true);
      }
      window.press(ImGuiKey_Escape);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Of, EveryView, ::testing::Range(size_t{0}, variedLaunches().size()));

TEST(ViewList, HasEachKindOnceAndGivesNoDigitTwice) {
  DrivenWindow window({.target = "vector-add"});
  std::set<ui::ViewKind> kinds;
  std::multiset<char32_t> digits;
  for (const auto& view : window.window().stage().views()) {
    const ui::ViewTraits& traits = view->traits;
    kinds.insert(traits.kind);
    if (traits.digit != 0) digits.insert(traits.digit);
  }
  EXPECT_EQ(kinds.size(), lesson::kViewNames.size());
  EXPECT_THAT(digits, ElementsAre(U'1', U'2', U'3', U'4', U'5', U'6'));
}

}  // namespace
}  // namespace warpwalk::test
