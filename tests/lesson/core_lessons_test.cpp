// Checks the results of the lessons up to the reduction ladder against host code.
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using Values = std::vector<double>;
using Settings = std::map<std::string, std::string>;
using ::testing::IsNan;

class CoreLesson : public OnEachDevice {
 protected:
  /// Runs a lesson. With an empty `block`, it has the lesson's own.
  static Recording open(const std::string& id, const std::string& variant = "", Settings settings = {},
                        const std::string& block = "") {
    return run({.target = id,
                .variant = variant,
                .device = device(),
                .block = unlessEmpty(block),
                .settings = std::move(settings)});
  }

  /// Runs a lesson with these sizes, and expects it to have no finding.
  static Recording openClean(const std::string& id, const std::string& variant, const std::map<std::string, int>& sizes,
                             const std::string& block = "") {
    Settings settings;
    for (const auto& [name, size] : sizes) settings[name] = std::to_string(size);
    Recording recording = open(id, variant, settings, block);
    EXPECT_THAT(kindsOf(recording), IsEmpty()) << launchText(recording, 0);
    return recording;
  }

  /// Runs a lesson on this input, expects it to have no finding, and returns the buffer `result`.
  static Values outOf(const std::string& id, const std::string& variant, const Values& in,
                      std::string_view result = "out") {
    const Recording recording = open(id, variant, {{"in", fmt::format("{}", fmt::join(in, ","))}});
    EXPECT_THAT(kindsOf(recording), IsEmpty()) << launchText(recording, 0);
    return valuesOf(recording, result);
  }
};

constexpr std::array kLengths{1, 2, 3, 5, 8, 13, 31, 33, 64, 65, 255, 1000, 1025, 2047, 2048};

/// Returns negative integers with ties, so that sums are exact and a stray zero would show in a maximum.
Values scattered(int length) {
  Values values;
  for (int i = 0; i < length; ++i) values.push_back(-1 - (i * 37 + 11) % 101);
  return values;
}

/// Multiplies the recording's n by n input matrices on the host.
Values productOf(const Recording& recording, int n) {
  const Values a = inputOf(recording, "a");
  const Values b = inputOf(recording, "b");
  Values c(a.size());
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
    }
  }
  return c;
}

TEST_P(CoreLesson, EveryRungOfTheLadderIsRightAtAnyLengthAndBlockSize) {
  const lesson::Ladder ladder = lesson::openTarget("reduction-ladder").ladder.value();
  for (const lesson::Ladder::Rung& rung : ladder.rungs) {
    for (const auto& [n, b] : {std::pair(1, 64), {129, 128}, {5000, 256}, {3333, 1024}}) {
      const Recording recording = openClean("reduction-ladder", rung.variant, {{"n", n}, {"b", b}});
      const Values in = inputOf(recording, "in");
      EXPECT_EQ(recording.kernels().total->value->number(), std::accumulate(in.begin(), in.end(), 0.0)) << rung.label;
    }
  }
}

TEST_P(CoreLesson, TheOtherRightKernelsStayRightAlongTheirSliders) {
  for (const int n : {1, 2, 7, 16, 31, 32}) {
    for (const char* id : {"vector-add", "stride-loop", "stencil", "histogram", "block-size"}) {
      for (const char* block : {"4", "5", "16"}) openClean(id, "", {{"n", n}}, block);
    }
    for (const auto& [id, variant] : {std::pair("transpose", "padded"),
                                      {"block-barrier", "two-launches"},
                                      {"histogram", "shared"},
                                      {"prefix-sum", ""},
                                      {"prefix-sum", "exclusive"}}) {
      openClean(id, variant, {{"n", 2 * n - 1}});
    }
  }
}

TEST(Schedule, OfALessonOpensItOnTheWrongAnswer) {
  for (const char* id : {"missing-barrier", "block-barrier"}) {
    EXPECT_THAT(kindsOf(sharedEngine().run({.target = id}, engine::Engine::Keep::Findings)),
                ElementsAre("race", "wrong-result"));
    EXPECT_THAT(kindsOf(run({.target = id, .schedule = Schedule::parse("forward")})), ElementsAre("race"));
  }
}

TEST_P(CoreLesson, MatrixIndexingIsRightWithAnyBlock) {
  for (const int n : {1, 2, 3, 7, 16}) {
    for (const char* block : {"1,1", "2,2", "3,5", "8,1", "8,8"}) {
      const Recording recording = openClean("matrix-indexing", "", {{"n", n}}, block);
      EXPECT_EQ(valuesOf(recording, "c"), productOf(recording, n));
    }
  }
}

TEST_P(CoreLesson, PlainNumbersFillOnlyTheFirstRow) {
  for (const auto& [grid, block] : {std::pair("", ""), std::pair("256", "32")}) {
    const Recording recording = run({.target = "matrix-indexing",
                                     .variant = "launch-1d",
                                     .device = device(),
                                     .grid = unlessEmpty(grid),
                                     .block = unlessEmpty(block)});
    const Values c = valuesOf(recording, "c");
    const Values product = productOf(recording, 4);
    EXPECT_EQ(Values(c.begin(), c.begin() + 4), Values(product.begin(), product.begin() + 4));
    EXPECT_THAT(Values(c.begin() + 4, c.end()), ::testing::Each(IsNan()));
    EXPECT_THAT(recording.findings.at(0).hint, HasSubstr("y is always 0"));
  }
}

TEST_P(CoreLesson, TiledProductGivesTheTextbooksExample) {
  EXPECT_THAT(valuesOf(open("tiled-matmul"), "c"), ElementsAre(40, 56, 16, 16));
  EXPECT_THAT(valuesOf(open("tiled-matmul", "rounded-down"), "c"), ::testing::Each(IsNan()));

  // The padded variant has the same 2 by 2 product in the corner of a 16 by 16 matrix.
  Values padded(256);
  padded[0] = 40;
  padded[1] = 56;
  padded[16] = 16;
  padded[17] = 16;
  EXPECT_EQ(valuesOf(open("tiled-matmul", "padded"), "c"), padded);

  EXPECT_THAT(valuesOf(open("tiled-matmul", "", {{"a", "1,2,3,4,5,6,7,8,9"}, {"b", "1,0,0,0,1,0,0,0,1"}}), "c"),
              ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
}

TEST_P(CoreLesson, TiledProductIsRightAtAnySizeAndTile) {
  for (const int n : {1, 3, 15, 16, 17, 33}) {
    for (const int tile : {2, 5, 16}) {
      for (const char* variant : {"", "naive", "padded"}) {
        const Recording recording = openClean("tiled-matmul", variant, {{"n", n}, {"tile", tile}});
        EXPECT_EQ(valuesOf(recording, "c"),
                  productOf(recording, static_cast<int>(recording.kernels().buffers[0].shape[0])));
      }
    }
  }
  EXPECT_EQ(openClean("tiled-matmul", "", {{"n", 9}}, "4,4").launches[0].launch.program.name, "matmul<4>");
}

TEST_P(CoreLesson, ManySaxpyKeepsWhatItsResultHeld) {
  for (const char* variant : {"", "thread-per-output", "atomic"}) {
    for (const auto& [n, m, block] : {std::tuple(1, 1, "1"), std::tuple(4, 3, "4"), std::tuple(7, 5, "3"),
                                      std::tuple(16, 8, "13"), std::tuple(2, 7, "16")}) {
      const Recording recording = openClean("many-saxpy", variant, {{"n", n}, {"m", m}}, block);
      Values r = inputOf(recording, "r");
      for (int i = 0; i < n * m; ++i) r[i % m] += inputOf(recording, "a")[i] * inputOf(recording, "b")[i / m];
      EXPECT_EQ(valuesOf(recording, "r"), r);
    }
  }
  EXPECT_THAT(valuesOf(open("many-saxpy", "", {{"a", "1,2,3,4"}, {"b", "10"}, {"r", "5,5,5,5"}}), "r"),
              ElementsAre(15, 25, 35, 45));
}

TEST_P(CoreLesson, SumAndMaximumTakeAnyLength) {
  for (const char* variant : {"", "runtime-n"}) {
    for (const int n : kLengths) {
      const Values in = scattered(n);
      EXPECT_THAT(outOf("reduce-sum", variant, in), ElementsAre(std::accumulate(in.begin(), in.end(), 0.0)));
      for (const char* id : {"reduce-max", "reduce-max-nan"}) {
        EXPECT_THAT(outOf(id, variant, in), ElementsAre(std::ranges::max(in)));
      }
    }
  }
}

TEST_P(CoreLesson, ANanComesThroughFromEveryPosition) {
  for (size_t position = 0; position < 7; ++position) {
    Values in = scattered(7);
    in[position] = NAN;
    for (const auto& [id, variant] : {std::pair("reduce-max-nan", ""), std::pair("reduce-max-nan", "runtime-n"),
                                      std::pair("reduce-one-block", "max-nan")}) {
      EXPECT_THAT(outOf(id, variant, in), ElementsAre(IsNan()));
    }

    // A plain maximum keeps a NaN only if it is the first element.
    const Recording plain = run({.target = "reduce-max-nan",
                                 .kernel = "plain<n>",
                                 .settings = {{"in", fmt::format("{}", fmt::join(in, ","))}}});
    EXPECT_EQ(std::isnan(valuesOf(plain, "out")[0]), position == 0);
  }
}

TEST_P(CoreLesson, TheFirstMaximumWins) {
  for (const int n : kLengths) {
    const Values in = scattered(n);
    EXPECT_THAT(outOf("reduce-argmax", "", in), ElementsAre(std::ranges::max(in)));
    EXPECT_THAT(outOf("reduce-argmax", "", in, "index"), ElementsAre(std::ranges::max_element(in) - in.begin()));
    EXPECT_THAT(outOf("reduce-argmax", "", Values(n, 4), "index"), ElementsAre(0));
  }
}

TEST_P(CoreLesson, ColumnsAreSummedOverTheFirstAxis) {
  const auto expectSums = [](const Recording& recording, size_t columns) {
    Values sums(columns);
    const Values in = inputOf(recording, "in");
    for (size_t i = 0; i < in.size(); ++i) sums[i % columns] += in[i];
    EXPECT_EQ(valuesOf(recording, "out"), sums);
  };
  for (const auto& [m, n] : {std::pair(1, 1), std::pair(5, 4), std::pair(7, 13), std::pair(32, 32), std::pair(101, 37),
                             std::pair(2048, 3)}) {
    expectSums(openClean("reduce-columns-2d", "", {{"m", m}, {"n", n}}), n);
  }
  for (const auto& [m0, m1, m2] :
       {std::tuple(1, 1, 1), std::tuple(5, 2, 3), std::tuple(12, 12, 12), std::tuple(33, 17, 7)}) {
    expectSums(openClean("reduce-columns-3d", "", {{"m0", m0}, {"m1", m1}, {"m2", m2}}), m1 * m2);
  }
}

TEST_P(CoreLesson, OneBlockTakesAVectorOfAnyLength) {
  for (const int n : {1, 511, 512, 513, 4096, 10007}) {
    const Values in = scattered(n);
    EXPECT_THAT(outOf("reduce-one-block", "", in), ElementsAre(std::accumulate(in.begin(), in.end(), 0.0)));
    EXPECT_THAT(outOf("reduce-one-block", "max-nan", in), ElementsAre(std::ranges::max(in)));
  }
}

RUN_ON_EACH_DEVICE(CoreLesson);

}  // namespace
}  // namespace warpwalk::test
