// The views of estimated time: the bounds, the roofline, the multiprocessor, the sweep's chart and the timeline's
// widths.
#include "replay/multiprocessor.hpp"
#include "ui/driven_window.hpp"
#include "ui/made_timeline.hpp"
#include "ui/timeline/timeline_chart.hpp"
#include "ui/timeline/timeline_words.hpp"

namespace warpwalk::test {
namespace {

void openTimeTab(DrivenWindow& window, const std::string& tab) {
  window.session().walk.playback.animates = false;
  window.click("Configurations");
  window.frame();
  window.click(tab);
  window.moveTo("timeline");
  window.settle();
}

Request tuningKernel(const std::string& file, const std::string& kernel, const std::string& block) {
  return {.target = inCheckout("bench/estimates/tuning/" + file),
          .device = DeviceKind::Cpu,
          .kernel = kernel,
          .block = block};
}

TEST(TimeView, EnlargesASmallProblemAndFollowsTheChoices) {
  DrivenWindow window({.target = "vector-add", .device = DeviceKind::Cpu, .block = "256"});
  openTimeTab(window, "Time");
  EXPECT_THAT(window.text(), HasSubstr("with n = 16,777,216, limited by the speed of memory."));
  EXPECT_THAT(window.text(), HasSubstr("A model, not a measurement: estimated for the H100"));
  EXPECT_THAT(window.text(), Not(HasSubstr("measured")));
  expectTidyText(window);

  window.choose("problem size", "as launched");
  EXPECT_THAT(window.text(), HasSubstr("limited by the cost of a launch."));
  window.choose("card", "T4");
  EXPECT_THAT(window.text(), HasSubstr("estimated for the T4 from published figures, unchecked"));
}

TEST(RooflineView, ShowsTheKernelItsCorrectVariantsAndThePinnedRun) {
  DrivenWindow window({.target = "tiled-matmul", .device = DeviceKind::Cpu});
  window.session().explorer.options.enlarges = false;
  Request larger = window.session().target.request;
  larger.settings = {{"n", "32"}, {"tile", "4"}};
  window.session().runs.change(larger);
  window.settle();
  openTimeTab(window, "Compare");
  window.click("Pin this run");
  larger.settings["tile"] = "16";
  window.session().runs.change(larger);
  window.settle();

  window.click("Roofline");
  window.moveTo("timeline");
  window.settle();
  for (const char* words : {"matmul<16>, ", "pinned: matmul<4>, ", "naive, ", "memory: 3.1 TB/s"}) {
    EXPECT_THAT(window.text(), HasSubstr(words));
  }
  EXPECT_THAT(window.text(), Not(HasSubstr("unguarded, ")));
  expectTidyText(window);
}

TEST(MultiprocessorView, ShowsTheWaitingBecomeHiddenAsTheSlidersMove) {
  DrivenWindow window(tuningKernel("moving.cu", "saxpy", "256"));
  openTimeTab(window, "Multiprocessor");
  EXPECT_THAT(window.text(), HasSubstr("With 16 warps, memory itself is the limit."));
  EXPECT_THAT(window.text(), HasSubstr("A model, not a measurement"));
  expectTidyText(window);

  window.click("tried shared memory", 0.9F);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("With 2 warps, the scheduler often has none that can run."));
  EXPECT_THAT(window.text(), HasSubstr("no more room for shared memory"));

  window.click("tried shared memory", 0);
  window.click("tried threads", 0);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("These blocks end faster than new ones arrive"));
}

TEST(SchedulerPlay, IsBusyInProportionToItsWarpsUntilTheWaitingIsHidden) {
  const TypicalWarp warp{.stretches = {{10, WarpStretch::Wait::Memory, 90}}};
  const auto shareWith = [&](uint32_t warps) {
    return replay::SchedulerPlay(warp, {4, warps, warps}, 1000).issuingShare;
  };
  EXPECT_NEAR(shareWith(1), 0.1, 0.01);
  EXPECT_NEAR(shareWith(5), 0.5, 0.01);
  EXPECT_NEAR(shareWith(16), 1, 0.01);

  // Memory that needs 20 ns for each of this scheduler's requests lets it work for half of the time.
  TypicalWarp hungry = warp;
  hungry.memoryNs = 5;
  const replay::SchedulerPlay play(hungry, {4, 16, 16}, 1000);
  EXPECT_NEAR(play.issuingShare, 0.5, 0.01);
  EXPECT_NEAR(play.memoryShare, 1, 0.01);
}

TEST(SweepChart, MapsBlocksWithTwoSidesAndLoadsTheCellThatIsClicked) {
  DrivenWindow window(tuningKernel("moving.cu", "transpose", "4,4"));
  window.session().explorer.options.swept.blocks = "8x8,32x8,8x32,32x32";
  openTimeTab(window, "Sweep");
  EXPECT_THAT(window.text(), HasSubstr("Use blocks of 8 x 32."));
  EXPECT_EQ(window.rectOf("plotted blocks of 8 x 8").y, window.rectOf("plotted blocks of 32 x 8").y);
  EXPECT_EQ(window.rectOf("plotted blocks of 8 x 8").x, window.rectOf("plotted blocks of 8 x 32").x);
  expectTidyText(window);

  window.click("plotted blocks of 8 x 32");
  window.settle();
  EXPECT_EQ(window.session().walk.replay()->launch().block, (Dim3{8, 32}));
}

TEST(SweepChart, VariesTheTileOfAKernelThatNeedsItsBlockToMatch) {
  DrivenWindow window({.target = scratchFile("flip.cu", R"(#define SIDE 16
__global__ void flip(const float* in, float* out, int n) {
  __shared__ float tile[SIDE][SIDE];
  tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * SIDE + threadIdx.y) * n + blockIdx.x * SIDE + threadIdx.x];
  __syncthreads();
  out[(blockIdx.x * SIDE + threadIdx.y) * n + blockIdx.y * SIDE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
})"),
                       .device = DeviceKind::Cpu});
  openTimeTab(window, "Sweep");
  EXPECT_THAT(window.text(), HasSubstr("4 of 4 have no mistake"));

  const auto before = window.session().explorer.sweep();
  window.click("SIDE = 8");
  window.settle();
  EXPECT_EQ(window.session().walk.replay()->launch().block, (Dim3{8, 8}));
  EXPECT_EQ(window.session().explorer.sweep(), before);
}

TEST(TimelineInTime, HasWidthsInProportionAndSaysWhatOverlapSaves) {
  using Engine = TimelineItem::Engine;
  MadeTimeline made;
  const uint32_t buffer = made.allocate("d");
  const auto timed = [&](uint32_t item, double milliseconds, Engine engine) {
    made.timeline.items[item].milliseconds = milliseconds;
    made.timeline.items[item].engine = engine;
    return item;
  };
  std::vector<uint32_t> uploads;
  std::vector<uint32_t> launches;
  for (const char* name : {"a", "b"}) {
    const uint32_t lane = made.stream(name);
    uploads.push_back(timed(made.upload(lane, buffer), 1, Engine::Upload));
    launches.push_back(timed(made.launch(lane, buffer, buffer), 2, Engine::Multiprocessors));
  }

  const ui::WorkOrder order(made.timeline);
  const ui::TimelineLayout layout =
      ui::chartOf(made.timeline, order, {1000, 5, 3}, [](const ui::TimelineBox&) { return 40.0F; }).layout;
  const auto boxOf = [&](uint32_t item) { return layout.boxes[layout.boxOfItem[item]]; };
  EXPECT_NEAR((boxOf(launches[0]).right - boxOf(launches[0]).left) / (boxOf(uploads[0]).right - boxOf(uploads[0]).left),
              2, 0.01);
  EXPECT_GE(boxOf(uploads[1]).left, boxOf(uploads[0]).right);
  EXPECT_LT(boxOf(uploads[1]).left, boxOf(launches[0]).right);
  EXPECT_EQ(ui::describeTime(made.timeline, order),
            " The copies and kernels would take about 5 ms, and 6 ms with no overlap.");

  // A total that leaves out a kernel would mislead.
  made.timeline.items[launches[1]].milliseconds.reset();
  EXPECT_EQ(ui::describeTime(made.timeline, order), "");
}

}  // namespace
}  // namespace warpwalk::test
