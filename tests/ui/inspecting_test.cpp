// The inspectors, and the ways to step.
#include "ui/driven_window.hpp"
#include "ui/scene/palette.hpp"

namespace warpwalk::test {
namespace {

TEST(Inspector, WithNothingSelectedShowsTheRangesOfTheIndices) {
  DrivenWindow window({.target = "grid-stride"});
  window.alt(ImGuiKey_I);
  EXPECT_THAT(window.text(), HasSubstr("0 to 3 t 0 to 27 i"));
  EXPECT_THAT(window.text(), HasSubstr("0 to 3 threadIdx.x 0 to 1 blockIdx.x 4 blockDim.x 2 gridDim.x"));
  EXPECT_FALSE(window.has("variable acc"));

  window.session().open(inCheckout("tests/data/kernels/tiled_product.cu"));
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("0 to 7 row 0 to 11 col"));
  EXPECT_THAT(window.text(), HasSubstr("0 to 3 0 to 3 threadIdx 0 to 1 0 to 2 blockIdx 4 4 blockDim 2 3 gridDim"));
}

TEST(Inspector, AThreadShowsItsFormulaVariablesAndAccesses) {
  DrivenWindow window({.target = "grid-stride"});
  window.alt(ImGuiKey_I);
  window.click("thread 1:1");
  EXPECT_THAT(window.text(), HasSubstr("warp 0, lane 1 threadIdx.x 1 blockIdx.x 1"));
  EXPECT_THAT(window.text(), HasSubstr("= 1 * 4 + 1 = 5"));
  window.click("read in[13]");
  EXPECT_EQ(window.step(), 7U);
  EXPECT_THAT(window.text(), HasSubstr("16 acc 13 i"));
  EXPECT_THAT(window.text(), HasSubstr("acc = acc + in[13] = 9 + 7 = 16"));
  window.click("read buf[3]");
  EXPECT_THAT(window.text(), HasSubstr("buf[t + m - m / 2] = buf[1 + 4 - 4 / 2] = buf[3]"));
  window.press(ImGuiKey_Escape);
  EXPECT_THAT(window.text(), HasSubstr("BUILT-INS"));
}

TEST(Inspector, TakesTypedCoordinatesAndElements) {
  DrivenWindow window({.target = inCheckout("tests/data/recordings/tiled_product.warp")});
  window.press(ImGuiKey_G);
  window.fill("", "1,0:3,2");
  EXPECT_THAT(window.text(), HasSubstr("Block (1, 0), thread (3, 2)"));
  EXPECT_THAT(window.text(), HasSubstr("warp 0, lane 11"));
  window.fill("find", "9:0");
  EXPECT_THAT(window.text(), HasSubstr("there is no block 9"));
  window.fill("find", "tileA[1][2]@1,0");
  EXPECT_THAT(window.text(), HasSubstr("tileA[1][2] shared, in block (1, 0)"));
}

TEST(Inspector, AFollowedThreadStopsOnlyAtItsOwnSteps) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("thread 1:3");
  window.click("Follow alone");
  window.choose("stride", "by access");
  std::vector<uint32_t> steps;
  for (int i = 0; i < 4; ++i) {
    window.click("Step");
    steps.push_back(window.step());
  }
  // This thread reads only two elements, and takes no part in the reduction.
  EXPECT_THAT(steps, ElementsAre(4, 7, 13, 32));
}

TEST(Inspector, AnyVariableCanBeShownOnEveryThread) {
  DrivenWindow window({.target = "grid-stride"});
  window.alt(ImGuiKey_I);
  window.click("variable i");
  window.click("line number 5");
  EXPECT_THAT(window.text(), HasSubstr("t0 i=4 t1 i=5 t2 i=6 t3 i=7"));
  window.choose("tiles", "acc");
  window.press(ImGuiKey_End);
  EXPECT_THAT(window.text(), HasSubstr("t0 acc=14 t1 acc=16 t2 acc=11 t3 acc=9"));
  window.choose("tiles", "blockIdx.x");
  EXPECT_THAT(window.text(), HasSubstr("t0 1 t1 1"));
}

TEST(Inspector, ACellListsWhoTouchedItWithLinks) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("buf[1] of block 1");
  EXPECT_THAT(window.text(), HasSubstr("now never written at the end 25"));
  EXPECT_THAT(window.text(), HasSubstr("2 reads, 2 writes"));
  window.click("read by 1:0 in step 24");
  EXPECT_EQ(window.step(), 24U);
  window.click("Next access");
  EXPECT_EQ(window.step(), 13U);
  window.press(ImGuiKey_N);
  EXPECT_EQ(window.step(), 18U);
}

TEST(Inspector, ArraysCanBeColouredInFiveWays) {
  DrivenWindow window({.target = "grid-stride"});
  window.press(ImGuiKey_End);
  const auto colourOf = [&](int64_t cell) {
    const replay::Replay& replay = *window.session().walk.replay();
    const auto key = replay::ArrayKey::of(Space::Global, 0);
    const replay::CellState state = replay.memory().cellAt(key, cell, window.step());
    return ui::Palette(replay, ui::themeOf(false), window.session().walk.colouring)
        .ofCell({.latest = &state.touches.back(), .accesses = size32(state.touches)}, key.range, state.value);
  };
  const auto cellsColouredLikeTheFirst = [&] {
    std::vector<int64_t> cells;
    for (int64_t cell = 0; cell < 10; ++cell) {
      if (colourOf(cell) == colourOf(0)) cells.push_back(cell);
    }
    return cells;
  };

  EXPECT_THAT(cellsColouredLikeTheFirst(), ElementsAre(0, 1, 2, 3, 8, 9));
  window.choose("colour", "by thread");
  EXPECT_THAT(cellsColouredLikeTheFirst(), ElementsAre(0, 4, 8));
  window.choose("colour", "by loop pass");
  EXPECT_THAT(cellsColouredLikeTheFirst(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(window.text(), HasSubstr("13 p1 7"));
  window.choose("colour", "by accesses");
  EXPECT_THAT(window.text(), HasSubstr("0 6× 47"));
  window.choose("colour", "by value");
  EXPECT_THAT(cellsColouredLikeTheFirst(), ElementsAre(0, 9));
}

TEST(Stepping, ByAccessLineOrBarrier) {
  DrivenWindow window({.target = "grid-stride"});
  const auto firstStops = [&](const char* stride) {
    window.press(ImGuiKey_Home);
    window.choose("stride", stride);
    std::vector<uint32_t> steps;
    for (int i = 0; i < 4; ++i) {
      window.press(ImGuiKey_RightArrow);
      steps.push_back(window.step());
    }
    return steps;
  };
  EXPECT_THAT(firstStops("by access"), ElementsAre(4, 7, 10, 13));
  EXPECT_THAT(firstStops("by line"), ElementsAre(1, 2, 3, 4));
  window.press(ImGuiKey_B);
  for (int i = 0; i < 2; ++i) window.press(ImGuiKey_RightArrow);
  EXPECT_THAT(window.text(), HasSubstr("threads 0 and 1 each add the cell 2 places to their right, into buf[0..1]"));
  EXPECT_THAT(firstStops("by barrier"), ElementsAre(14, 20, 26, 32));
  window.press(ImGuiKey_LeftArrow);
  EXPECT_EQ(window.step(), 26U);
}

TEST(Stepping, ALineNumberRunsToThatLine) {
  DrivenWindow window({.target = "grid-stride"});
  for (const uint32_t step : {17U, 23U, 17U}) {
    window.click("line number 11");
    EXPECT_EQ(window.step(), step);
  }
  window.click("line number 20");
  EXPECT_EQ(window.step(), 17U);
}

TEST(Stepping, OneBlockAtATime) {
  DrivenWindow window({.target = "grid-stride"});
  window.click("line number 14");
  window.choose("order", "one block at a time");
  window.click("Step");
  EXPECT_THAT(window.text(), HasSubstr("It is the turn of block 0."));
  window.click("Step");
  window.click("out[1]");
  window.click("Step");
  EXPECT_THAT(window.text(),
              HasSubstr("block's 4 threads sets its own t, and sets acc to 0. It is the turn of block 1."));
  window.press(ImGuiKey_End);
  EXPECT_THAT(window.text(), HasSubstr("now 50"));
}

TEST(Stepping, GoesOnThroughTheLaunchesOfASequence) {
  DrivenWindow window({.target = inCheckout("tests/data/launches/two_launch_sum.toml")});
  window.press(ImGuiKey_End);
  const uint32_t last = window.step();
  window.click("Step");
  EXPECT_THAT(window.text(), HasSubstr("sum<<<1, 4, 16>>>(partial, out, 3)"));
  window.click("Back");
  EXPECT_EQ(window.step(), last);
  window.type("]");
  EXPECT_EQ(window.session().walk.replay()->launchIndex(), 1U);
  window.type("[[");
  EXPECT_EQ(window.session().walk.replay()->launchIndex(), 0U);
}

}  // namespace
}  // namespace warpwalk::test
