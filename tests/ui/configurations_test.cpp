// Banks and sectors, the gutter, and the views under "Configurations".
#include <fmt/format.h>

#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

Request tileRequest() {
  return {.target = scratchFile("tile.cu", R"(__global__ void turn(const float* in, float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  float first = tile[0][threadIdx.x / 16];
  float mine = tile[threadIdx.x][threadIdx.y];
  out[threadIdx.y * 32 + threadIdx.x] = first + mine;
})"),
          .device = DeviceKind::Cpu,
          .grid = "1",
          .block = "32,32",
          .shapes = {{"in", "1024"}, {"out", "1024"}}};
}

void openUnderConfigurations(DrivenWindow& window, const std::string& tab) {
  window.click("Configurations");
  window.frame();
  window.click(tab);
  window.moveTo("timeline");
  window.settle();
}

TEST(BanksAndSectors, StacksConflictsAndTellsBroadcastsApart) {
  DrivenWindow window(tileRequest());
  window.click("finding 0");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("32 wavefronts where 1 would do"));
  EXPECT_EQ(window.rectOf("spot 0 in row 31").x, window.rectOf("spot 0 in row 0").x);
  EXPECT_THAT(window.text(), HasSubstr("1024"));
  expectTidyText(window);

  window.click("›");
  window.settle();
  EXPECT_TRUE(window.has("spot 1 in row 31"));

  window.click("Access before");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("1 wavefront, with no bank conflict."));
  EXPECT_THAT(window.text(), HasSubstr("×16"));

  window.click("Next access");
  window.click("Next access");
  window.moveTo("timeline");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("4 sectors: 128 of the 128 bytes that are moved are used (100%)."));
  EXPECT_TRUE(window.has("sector 3") && !window.has("sector 4"));
  expectTidyText(window);
}

TEST(CostGutter, CountsWhatIsChosenForEachLine) {
  DrivenWindow window(tileRequest());
  EXPECT_FALSE(window.has("cost of line 3"));
  window.choose("gutter", "sectors");
  EXPECT_TRUE(window.has("cost of line 3") && !window.has("cost of line 6"));
  window.choose("gutter", "wavefronts");
  window.moveTo("cost of line 6");
  window.frame();
  EXPECT_THAT(window.text(), HasSubstr("32 requests, 1,024 wavefronts"));
}

TEST(SweepView, LoadsThePointThatIsClickedAndCallsItsTimesEstimates) {
  DrivenWindow window({.target = inCheckout("tests/data/kernels/saxpy.cu"), .device = DeviceKind::Cpu});
  openUnderConfigurations(window, "Sweep");
  EXPECT_THAT(window.text(), HasSubstr("6 of 6 have no mistake"));
  EXPECT_THAT(window.text(), HasSubstr("Smaller blocks are limited by starting them."));
  EXPECT_THAT(window.text(), HasSubstr("estimated for the H100"));
  EXPECT_THAT(window.text(), Not(HasSubstr("GB/s")));
  expectTidyText(window);
  const auto before = window.session().explorer.sweep();
  window.click("blocks of 128");
  window.settle();
  EXPECT_EQ(window.session().walk.replay()->launch().block.x, 128);
  EXPECT_EQ(window.session().walk.replay()->launch().grid, before->points[2].grid);
  EXPECT_EQ(window.session().explorer.sweep(), before);
  window.fill("swept blocks", "64,4096");
  EXPECT_THAT(window.text(), HasSubstr("invalid-launch"));
  window.fill("swept blocks", "many");
  EXPECT_THAT(window.text(), HasSubstr("'many' is no size"));
}

TEST(OccupancyView, FollowsTheCardAndTheLaunch) {
  DrivenWindow window({.target = "grid-stride", .device = DeviceKind::Cpu, .grid = "1000", .block = "32"});
  openUnderConfigurations(window, "Occupancy");
  EXPECT_THAT(window.text(),
              HasSubstr("32 of 64 warps (50%), in 32 blocks on each multiprocessor, limited by its room for blocks."));
  expectTidyText(window);
  window.choose("card", "T4");
  EXPECT_THAT(window.text(), HasSubstr("40 multiprocessors hold 640 blocks at once."));
  EXPECT_THAT(window.text(), HasSubstr("take 2 waves"));
}

TEST(ExecutedView, ShowsAGpusOrderAndPlaysIt) {
  DrivenWindow window({.target = inCheckout("tests/data/recordings/volume.warp")});
  openUnderConfigurations(window, "As executed");
  const std::vector<BlockRun> runs = window.session().walk.replay()->record().blockRuns;
  ASSERT_GT(runs.size(), 1);
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("ran {} blocks on", runs.size())));
  EXPECT_THAT(window.text(), HasSubstr(fmt::format("SM {}", runs[1].multiprocessor)));
  expectTidyText(window);
  window.click("Play in this order");
  const replay::Replay& replay = *window.session().walk.replay();
  std::vector<uint32_t> starts;
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    starts.push_back(runs[replay.eventOf(replay.timeline().piecesOf(step)[0]).block].firstEvent);
  }
  EXPECT_TRUE(std::ranges::is_sorted(starts));
  EXPECT_LT(starts.front(), starts.back());
}

TEST(ExecutedView, MakesUpNothingForTheCpu) {
  DrivenWindow window({.target = "grid-stride", .device = DeviceKind::Cpu});
  openUnderConfigurations(window, "As executed");
  EXPECT_THAT(window.text(), HasSubstr("This run is from the CPU"));
}

TEST(CompareView, PlaysBothToTheLongerOnesEndWithTheirCosts) {
  DrivenWindow window({.target = "grid-stride", .device = DeviceKind::Cpu, .grid = "1", .block = "2"});
  openUnderConfigurations(window, "Compare");
  window.click("Pin this run");
  Request wider = window.session().target.request;
  wider.block = "32";
  window.session().runs.change(wider);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<1, 2, 8>>>  // n = 20"));
  EXPECT_THAT(window.text(), HasSubstr("sum<<<1, 32, 128>>>  // n = 20"));
  EXPECT_THAT(window.text(), HasSubstr("÷ 2.75"));
  expectTidyText(window);

  // Both runs step together, and the longer one goes on alone to its end.
  const ui::Walk& pinned = window.session().comparison.pinned;
  window.press(ImGuiKey_RightArrow);
  window.press(ImGuiKey_RightArrow);
  window.frame();
  EXPECT_EQ(std::pair(pinned.step(), window.step()), std::pair(2U, 2U));
  window.press(ImGuiKey_End);
  window.frame();
  EXPECT_GT(pinned.step(), window.step());
  EXPECT_EQ(pinned.step(), pinned.playback.lastStep());

  // The pin outlasts opening another lesson.
  window.session().open("reduce-sum");
  window.settle();
  window.press(ImGuiKey_C);
  window.frame();
  EXPECT_THAT(window.text(), HasSubstr("sum<<<1, 2, 8>>>  // n = 20"));
}

}  // namespace
}  // namespace warpwalk::test
