#include <numeric>

#include "lesson/catalogue.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

Request launchOf(const std::string& lesson, int64_t blocks, int64_t threads) {
  return {.target = lesson, .grid = std::to_string(blocks), .block = std::to_string(threads)};
}

TEST(Lessons, FirstLaunchFillsItsArrayAtEverySliderPosition) {
  EXPECT_THAT(valuesOf(run({.target = "first-launch"}), "out"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  const lesson::LaunchFile file = lesson::openTarget("first-launch");
  for (int64_t blocks = file.gridRange->min; blocks <= file.gridRange->max; ++blocks) {
    for (int64_t threads = file.blockRange->min; threads <= file.blockRange->max; ++threads) {
      const Recording recording = run(launchOf("first-launch", blocks, threads));
      std::vector<double> indices(blocks * threads);
      std::iota(indices.begin(), indices.end(), 0);
      ASSERT_EQ(valuesOf(recording, "out"), indices);
      ASSERT_THAT(kindsOf(recording), IsEmpty());
    }
  }
}

TEST(Lessons, GridStrideStartsWithTwentyElementsOnTwoBlocksOfFour) {
  const Recording recording = run({.target = "grid-stride"});
  EXPECT_EQ(launchText(recording, 0), "sum<<<2, 4, 16>>>(in, out, 20)");
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(47, 50));
  EXPECT_EQ(recording.kernels().total->value->integer(), 97);
  EXPECT_EQ(recording.kernels().total->expected.integer(), 97);
  EXPECT_THAT(recording.guesses, IsEmpty());
}

TEST(Lessons, GridStrideIsRightOnEveryLaunchOfItsSliders) {
  const lesson::LaunchFile file = lesson::openTarget("grid-stride");
  const lesson::SliderRange lengths = *file.parameters.at("n").range;
  for (int64_t blocks = file.gridRange->min; blocks <= file.gridRange->max; ++blocks) {
    for (int64_t threads = file.blockRange->min; threads <= file.blockRange->max; ++threads) {
      // The launches take turns with the lengths.
      for (int64_t n = lengths.min + (blocks + threads) % 7; n <= lengths.max; n += 7) {
        Request request = launchOf("grid-stride", blocks, threads);
        request.settings["n"] = std::to_string(n);
        const Recording recording = run(request);

        // Each block sums the elements that its threads reach.
        const std::vector<double> in = inputOf(recording, "in");
        std::vector<double> parts(blocks);
        for (int64_t i = 0; i < n; ++i) parts[i / threads % blocks] += in.at(i);
        ASSERT_EQ(valuesOf(recording, "out"), parts) << launchText(recording, 0);
        ASSERT_THAT(kindsOf(recording), IsEmpty()) << launchText(recording, 0);
      }
    }
  }
}

TEST(Lessons, WithoutItsLoopGridStrideNeedsOneThreadForEachElement) {
  const auto kindsWith = [](const char* grid) {
    return kindsOf(run({.target = "grid-stride", .variant = "no-loop", .grid = grid}));
  };
  EXPECT_THAT(kindsWith("2"), ElementsAre("wrong-result"));
  EXPECT_THAT(kindsWith("5"), IsEmpty());
  EXPECT_THAT(kindsWith("6"), ElementsAre("out-of-bounds"));
}

TEST(Lessons, AGivenBufferSetsItsLengthParameter) {
  const Recording recording = run({.target = "grid-stride", .settings = {{"in", "10,20,30"}}});
  EXPECT_EQ(launchText(recording, 0), "sum<<<2, 4, 16>>>(in, out, 3)");
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(60, 0));
}

}  // namespace
}  // namespace warpwalk::test
