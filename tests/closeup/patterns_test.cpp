// The forms that are found in a block's accesses: rounds, products and rows.
#include <fmt/ranges.h>

#include "replay/closeup/block_study.hpp"
#include "replay/closeup/worked_step.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

struct Studied {
  explicit Studied(Recording recording, uint32_t block = 0)
      : replay(std::make_shared<Recording>(std::move(recording)), 0), study(replay, block) {}

  /// The values of a row of the rounds, with "?" for a column that has none.
  [[nodiscard]] std::string rowText(uint32_t row) const {
    std::vector<std::string> values;
    for (int64_t column = 0; column < study.rounds->rows.at(row).columns; ++column) {
      const auto value = study.rounds->valueAt(replay, study.block(), row, column);
      values.push_back(value ? value->text() : "?");
    }
    return fmt::format("{}", fmt::join(values, " "));
  }

  /// The columns that a result is made from, ascending.
  [[nodiscard]] std::set<int64_t> operandsOf(uint32_t row, int64_t column) const {
    std::set<int64_t> columns;
    for (const auto& link : study.rounds->rows.at(row).results.at(column).links) {
      EXPECT_EQ(link.row + 1, row);
      if (!link.onlyCompared) columns.insert(link.column);
    }
    return columns;
  }

  [[nodiscard]] std::string nameOf(size_t use) const { return study.uses[use].array->name; }

  replay::Replay replay;
  replay::BlockStudy study;
};

/// Runs one block of a kernel on `in` and `out`, which each have one int for each thread.
Recording runBlock(const std::string& body, const std::string& threads, const std::string& values) {
  return runSource(
      "__global__ void k(int* in, int* out) { int t = threadIdx.x;\n" + body + "}",
      {.grid = "1", .block = threads, .settings = {{"in", values}}, .shapes = {{"in", threads}, {"out", threads}}});
}

TEST(Rounds, OfAHalvingSumHaveItsOperandsAndItsLoopVariable) {
  const Studied sum(runBlock(R"(__shared__ int part[8]; part[t] = in[t]; __syncthreads();
    for (int half = 4; half > 0; half /= 2) {
      if (t < half) part[t] += part[t + half];
      __syncthreads();
    }
    out[t] = part[0];)",
                             "8", "1,2,3,4,5,6,7,8"));
  ASSERT_EQ(sum.study.rounds->count, 3);
  EXPECT_EQ(sum.rowText(0), "1 2 3 4 5 6 7 8");
  EXPECT_EQ(sum.rowText(1), "6 8 10 12 5 6 7 8");
  EXPECT_EQ(sum.rowText(3), "36 20 10 12 5 6 7 8");
  EXPECT_THAT(sum.operandsOf(2, 1), ElementsAre(1, 3));
  EXPECT_EQ(sum.study.rounds->rows[2].condition, "half = 2");
  EXPECT_TRUE(sum.study.opensOnRounds());

  const auto& result = sum.study.rounds->rows[2].results.at(1);
  EXPECT_EQ(sum.study.rounds->roundAt(result.step), 2);
  EXPECT_THAT(replay::workedStep(sum.replay, {0, 1}, result.step),
              ElementsAre(::testing::MatchesRegex(R"(part\[1\] = .* = 20)")));
}

TEST(Rounds, FollowASumThatIsKeptInARegister) {
  const Studied sum(runBlock(R"(__shared__ int part[8]; int own = in[t]; part[t] = own; __syncthreads();
    for (int half = 4; half > 0; half /= 2) {
      if (t < half) part[t] = own = own + part[t + half];
      __syncthreads();
    }
    out[t] = part[0];)",
                             "8", "1,2,3,4,5,6,7,8"));
  EXPECT_THAT(sum.operandsOf(1, 2), ElementsAre(2, 6));
  EXPECT_THAT(sum.operandsOf(3, 0), ElementsAre(0, 1));
}

TEST(Rounds, AreNamedByThePassThatReadsTheirOperands) {
  const Studied sum(runBlock(R"(__shared__ int part[8]; int own = in[t];
    for (int half = 4; half > 0; half /= 2) {
      part[t] = own;
      __syncthreads();
      if (t < half) own += part[t + half];
      __syncthreads();
    }
    out[t] = own;)",
                             "8", "1,2,3,4,5,6,7,8"));
  EXPECT_EQ(sum.rowText(1), "6 8 10 12 5 6 7 8");
  EXPECT_EQ(sum.study.rounds->rows[1].condition, "half = 4");
}

TEST(Rounds, OfAScanWithTwoBarriersEachAreCountedOnce) {
  const Studied scan(runBlock(R"(__shared__ int s[8]; s[t] = in[t];
    for (int d = 1; d < 8; d *= 2) {
      __syncthreads();
      int left = t >= d ? s[t - d] : 0;
      __syncthreads();
      if (t >= d) s[t] += left;
    }
    out[t] = s[t];)",
                              "8", "1,2,3,4,5,6,7,8"));
  ASSERT_EQ(scan.study.rounds->count, 3);
  EXPECT_EQ(scan.rowText(3), "1 3 6 10 15 21 28 36");
  EXPECT_THAT(scan.operandsOf(2, 5), ElementsAre(3, 5));
}

TEST(Rounds, OfABufferThatIsReworkedInPlaceBeginWithItsFirstValues) {
  const Studied sum(runBlock(R"(for (int d = 1; d < 4; d *= 2) {
      if (t % (2 * d) == 0) in[t] += in[t + d];
      __syncthreads();
    }
    out[t] = in[0];)",
                             "4", "1,2,3,4"));
  ASSERT_EQ(sum.study.rounds->rows.size(), 3);
  EXPECT_EQ(sum.rowText(0), "1 2 3 4");
  EXPECT_EQ(sum.rowText(1), "3 2 7 4");
  EXPECT_THAT(sum.operandsOf(2, 0), ElementsAre(0, 2));
}

TEST(Rounds, OfABitonicSortIncludeThoseInWhichNothingMoves) {
  const std::string sort = R"(__shared__ int s[8]; s[t] = in[t]; __syncthreads();
    for (int k = 2; k <= 8; k *= 2)
      for (int j = k / 2; j > 0; j /= 2) {
        int p = t ^ j;
        if (p > t && (s[t] > s[p]) == ((t & k) == 0)) { int v = s[t]; s[t] = s[p]; s[p] = v; }
        __syncthreads();
      }
    out[t] = s[t];)";
  const Studied shuffled(runBlock(sort, "8", "5,3,8,1,7,2,6,4"));
  ASSERT_EQ(shuffled.study.rounds->count, 6);
  EXPECT_EQ(shuffled.rowText(1), "3 5 8 1 2 7 6 4");
  EXPECT_THAT(shuffled.operandsOf(1, 0), ElementsAre(1));
  EXPECT_THAT(shuffled.operandsOf(1, 2), ElementsAre(2));
  EXPECT_EQ(shuffled.rowText(6), "1 2 3 4 5 6 7 8");
  EXPECT_EQ(shuffled.study.rounds->rows[2].condition, "k = 4, j = 2");

  EXPECT_EQ(Studied(runBlock(sort, "8", "1,2,4,3,5,6,8,7")).study.rounds->count, 6);
}

TEST(Rounds, OfShufflesShowTheRegister) {
  const Studied scan(runBlock(R"(int total = in[t];
    for (int d = 1; d < 4; d *= 2) {
      int left = __shfl_up_sync(0xf, total, d);
      if (t >= d) total += left;
    }
    out[t] = total;)",
                              "4", "1,2,3,4"));
  ASSERT_EQ(scan.study.rounds->count, 2);
  EXPECT_EQ(scan.study.rounds->rows[0].name, "total");
  EXPECT_EQ(scan.rowText(0), "1 2 3 4");
  EXPECT_EQ(scan.rowText(1), "1 3 5 7");
  EXPECT_EQ(scan.rowText(2), "1 3 6 10");
  EXPECT_THAT(scan.operandsOf(2, 3), ElementsAre(1, 3));
}

TEST(Rounds, OfAWarpWithoutBarriersAreToldApart) {
  const Studied sum(runBlock(R"(__shared__ volatile int s[8]; s[t] = in[t]; __syncthreads();
    if (t < 4) { s[t] += s[t + 4]; s[t] += s[t + 2]; s[t] += s[t + 1]; }
    out[t] = 0;)",
                             "8", "1,2,3,4,5,6,7,8"));
  EXPECT_EQ(sum.study.rounds->count, 3);
}

TEST(Rounds, AreNotSeenWhereATileIsOnlyReloaded) {
  EXPECT_FALSE(Studied(run({.target = "tiled-matmul", .settings = {{"n", "8"}, {"tile", "2"}}})).study.rounds);
  EXPECT_FALSE(Studied(run({.target = "transpose"})).study.rounds);
  EXPECT_FALSE(Studied(run({.target = "stencil"})).study.rounds);
}

TEST(Products, HaveTheirTilesAndTheBuffersThatThoseAreLoadedFrom) {
  const Studied product(run({.target = inCheckout("tests/data/kernels/strip_product.cu")}), 1);
  const replay::Product& found = product.study.product.value();
  EXPECT_EQ(product.nameOf(found.left.use) + product.nameOf(found.top.use) + product.nameOf(found.output), "sasbC");
  EXPECT_EQ(product.nameOf(found.left.origin.value()) + product.nameOf(found.top.origin.value()), "AB");

  // The tiles are declared flat.
  EXPECT_EQ(found.left.form.columns, 4);
  EXPECT_EQ(found.top.form.columns, 32);
  EXPECT_EQ(found.top.offset, -32);
}

TEST(Products, GatherEachResultInARegisterThatEndsWithItsValue) {
  const Studied product(run({.target = inCheckout("tests/data/kernels/register_tiles.cu")}));
  const replay::Product& found = product.study.product.value();
  const replay::ArrayKey output = product.study.uses[found.output].key;
  const uint32_t end = product.replay.timeline().lastStep();

  ASSERT_EQ(found.writers.size(), 256);
  for (const auto& [cell, thread] : found.writers) {
    const replay::VariableHistory& history = product.study.historyOf(thread);
    const auto part = history.gathererOf({output, cell}).value();
    EXPECT_EQ(product.replay.program().variables[part.variable].name, "sums");
    EXPECT_EQ(history.changeAt(part, end)->value.bits, product.replay.memory().cellAt(output, cell, end).value->bits);
  }
}

TEST(Products, AreNotSeenInStencilsOrTransposes) {
  EXPECT_FALSE(Studied(run({.target = inCheckout("tests/data/kernels/heat_3d.cu")})).study.product);
  EXPECT_FALSE(Studied(run({.target = "transpose"})).study.product);
}

TEST(Rows, AreFoundInAFlatBufferButNotInAGridStrideLoop) {
  const Studied columns(
      runSource(R"(__global__ void k(const int* in, int* out, int width) {
      int sum = 0;
      for (int row = 0; row < 5; ++row) sum += in[row * width + threadIdx.x];
      out[threadIdx.x] = sum;
    })",
                {.grid = "1", .block = "4", .settings = {{"width", "6"}}, .shapes = {{"in", "30"}, {"out", "4"}}}));
  EXPECT_EQ(columns.study.uses[0].form.columns, 6);
  EXPECT_EQ(replay::usedPartText(columns.study.uses[0]), "in[0..4][0..3]");

  const Studied strided(run({.target = "stride-loop", .grid = "2", .block = "4", .settings = {{"n", "32"}}}));
  EXPECT_EQ(strided.study.uses[0].form.rows, 1);
}

}  // namespace
}  // namespace warpwalk::test
