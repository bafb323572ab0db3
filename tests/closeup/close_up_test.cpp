// The close-up of a block or a warp, in the window.
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

/// A sum of 64 blocks of 256 threads, of which only a few can be kept.
Request largeSum() {
  const std::string source = scratchFile("sum.cu", R"(__global__ void sum(const int* in, int* out) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
})");
  return {.target = source,
          .grid = "64",
          .block = "256",
          .settings = {{"in", "ramp"}},
          .shapes = {{"in", "16384"}, {"out", "64"}},
          .limits = {.recordingBytes = 256 << 10}};
}

Request guardedAdd(const std::string& guard) {
  const std::string source = scratchFile("add.cu",
                                         "__global__ void add(const int* a, const int* b, int* c, int n) {\n"
                                         "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                         "  if (" +
                                             guard + ") c[i] = a[i] + b[i];\n}\n");
  return {.target = source, .grid = "4", .block = "256", .settings = {{"n", "900"}}};
}

TEST(CloseUp, OpensALargeLaunchOnOneBlockAndGoesToTheOtherDistances) {
  DrivenWindow window(guardedAdd("i < n"));
  EXPECT_THAT(window.text(), HasSubstr("block 0 of 4"));
  EXPECT_TRUE(window.has("a[0]") && window.has("a[255]") && window.has("thread 0:255"));
  EXPECT_FALSE(window.has("a[128]"));
  EXPECT_EQ(window.rectOf("a[255]").centre().x, window.rectOf("c[255]").centre().x);
  expectTidyText(window);

  window.press(ImGuiKey_Z);
  window.settle();
  window.type(".");
  EXPECT_THAT(window.text(), HasSubstr("warp 1 of 8"));
  EXPECT_TRUE(window.has("thread 0:32") && window.has("a[63]") && !window.has("a[0]"));
  expectTidyText(window);

  for (int distance = 0; distance < 2; ++distance) window.press(ImGuiKey_Z, true);
  window.settle();
  EXPECT_EQ(window.session().walk.distance(), ui::Distance::Launch);
  EXPECT_THAT(window.text(), Not(HasSubstr("block 0 of 4")));
}

TEST(CloseUp, KeepsTheThreadsOnBothSidesOfAGuard) {
  DrivenWindow window(guardedAdd("i < n"));
  window.click("previous block");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("block 3 of 4"));
  EXPECT_TRUE(window.has("thread 3:131") && window.has("thread 3:132") && window.has("c[899]"));
}

TEST(CloseUp, GoesToAFindingsThreadAndCell) {
  DrivenWindow window(guardedAdd("i <= n"));
  window.press(ImGuiKey_M);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("block 3 of 4"));
  EXPECT_THAT(window.text(), HasSubstr("a[900] is skipped"));
  EXPECT_TRUE(window.has("thread 3:132") && window.has("a[899]"));
}

TEST(CloseUp, HoldsStillWhileTheStepsPlayAndOpensDotsOnAClick) {
  DrivenWindow window(guardedAdd("i < n"));
  const float x = window.rectOf("b[255]").x;
  for (int step = 0; step < 5; ++step) {
    window.press(ImGuiKey_RightArrow);
    EXPECT_EQ(window.rectOf("b[255]").x, x);
  }

  const auto dots = std::ranges::find_if(window.log().targets,
                                         [](const auto& each) { return each.name.starts_with("threads dots"); });
  ASSERT_NE(dots, window.log().targets.end());
  window.click(std::string(dots->name));
  window.settle();
  EXPECT_TRUE(window.has("thread 0:128") && window.has("a[128]") && window.has("c[128]"));

  window.click("a[128]");
  EXPECT_THAT(window.text(), HasSubstr("a[128] now"));
}

TEST(CloseUp, RecordsABlockThatWasNotKept) {
  DrivenWindow window(largeSum());
  ASSERT_FALSE(window.session().walk.replay()->record().keeps(32));
  window.press(ImGuiKey_B);
  const uint32_t step = window.step();

  window.click("map of blocks", 0.505F);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("block 32 of 64"));
  EXPECT_THAT(window.text(), HasSubstr("It reads in[8192..8447], and writes out[32]"));
  EXPECT_THAT(window.text(), HasSubstr(" 8447 "));
  EXPECT_EQ(window.step(), step);

  window.fill("block's name", "64");
  EXPECT_THAT(window.text(), HasSubstr("There is no block 64"));
}

TEST(CloseUp, ShowsTheRoundsOfASum) {
  DrivenWindow window(largeSum());
  window.type("6");
  for (int barrier = 0; barrier < 3; ++barrier) window.press(ImGuiKey_B);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("Round 2 of 8"));
  EXPECT_THAT(window.text(), HasSubstr("64 of 256 work"));
  EXPECT_THAT(window.text(), HasSubstr("after half = 128"));
  EXPECT_TRUE(window.has("part[0] of block 0") && window.has("part[64] of block 0") && window.has("thread 0:63"));
  expectTidyText(window);
}

TEST(CloseUp, ALessonOpensOnRoundsOnlyIfItHasManyThreads) {
  DrivenWindow window({.target = "first-launch"});
  for (const auto& [lesson, view] :
       {std::pair("reduce-one-block", ui::ViewKind::Rounds), {"reduce-sum", ui::ViewKind::Threads}}) {
    window.session().open(lesson);
    window.settle();
    EXPECT_EQ(window.session().walk.view, view) << lesson;
  }
}

TEST(CloseUp, PutsAProductsFactorsInLineWithItsResults) {
  DrivenWindow window({.target = inCheckout("tests/data/kernels/register_tiles.cu")});
  window.press(ImGuiKey_End);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("each thread's registers, where they end up in c"));
  EXPECT_EQ(window.rectOf("left[0][0] of block 0").y, window.rectOf("c[8]").y);
  EXPECT_EQ(window.rectOf("top[0][8] of block 0").x, window.rectOf("c[8]").x);
  expectTidyText(window);
}

TEST(CloseUp, HidesAnArrayAndKeepsThatInThePlace) {
  DrivenWindow window(guardedAdd("i < n"));
  window.choose("arrays", "Hide b");
  window.click("next block");
  window.settle();
  EXPECT_TRUE(window.has("a[256]") && !window.has("b[256]"));

  const protocol::WindowJob place = protocol::windowJobFromJson(protocol::toJson(window.session().place.current()));
  EXPECT_THAT(place.hiddenArrays, ElementsAre("b"));
  EXPECT_EQ(place.closeUp, "1:0");

  window.press(ImGuiKey_Z, true);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr(" a global"));
  EXPECT_THAT(window.text(), Not(HasSubstr(" b global")));
}

}  // namespace
}  // namespace warpwalk::test
