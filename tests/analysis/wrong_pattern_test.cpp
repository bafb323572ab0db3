// The words for where a result's wrong elements lie, which must be true.
#include "analysis/expected/wrong_pattern.hpp"

#include <random>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using IsWrongAt = std::function<bool(uint64_t row, uint64_t column)>;

/// The pattern in bytes that blocks of `tileRows` × `tileColumns` write. With one row, the array is flat.
std::string patternIn(uint64_t rows, uint64_t columns, uint64_t tileRows, uint64_t tileColumns,
                      const IsWrongAt& isWrong) {
  Array array{.shape = {rows, columns}, .bytes = rows * columns};
  if (rows == 1) array.shape = {columns};
  const Patch first{0, tileColumns, tileRows, tileRows > 1 ? columns : 0};

  std::vector<uint64_t> wrong;
  for (uint64_t cell = 0; cell < array.bytes; ++cell) {
    if (isWrong(cell / columns, cell % columns)) wrong.push_back(cell);
  }
  return analysis::patternOf(array, wrong, {.first = first, .usual = first}).sentence;
}

TEST(WrongPattern, OfFlatArrays) {
  const auto flat = [](const std::function<bool(uint64_t)>& isWrong) {
    return patternIn(1, 4000, 1, 256, [&](uint64_t /*row*/, uint64_t i) { return isWrong(i); });
  };
  EXPECT_EQ(flat([](auto i) { return i % 256 == 255; }), "They are exactly every 256th element, from element 255.");
  EXPECT_EQ(flat([](auto i) { return i % 2 == 1; }), "They are exactly every other element, from element 1.");
  EXPECT_EQ(flat([](auto i) { return i >= 256; }),
            "They are exactly all but the 256 elements that the first block writes.");
  EXPECT_EQ(flat([](auto i) { return i >= 3840; }), "They are exactly the last 160 elements.");
  EXPECT_EQ(flat([](auto i) { return i < 3 || i >= 3997; }), "They are exactly the first and the last 3 elements.");
  EXPECT_EQ(flat([](auto i) { return (i + 2) % 256 < 4; }),
            "They are exactly the first and the last 2 elements of every 256.");
  EXPECT_EQ(flat([](auto i) { return i % 256 >= 32; }), "They are exactly all but the first 32 elements of every 256.");
  EXPECT_EQ(flat([](auto i) { return i % 256 == 0 && i != 0; }),
            "They are confined to every 256th element, from element 0, where 93.8% are wrong.");
}

TEST(WrongPattern, OfMatrices) {
  const auto matrix = [](const IsWrongAt& isWrong) { return patternIn(96, 96, 16, 16, isWrong); };
  EXPECT_EQ(matrix([](auto y, auto) { return y == 95; }), "They are exactly the last row.");
  EXPECT_EQ(matrix([](auto, auto x) { return x == 40; }), "They are exactly column 40.");
  EXPECT_EQ(matrix([](auto y, auto x) { return y % 95 == 0 || x % 95 == 0; }), "They are exactly the border.");
  EXPECT_EQ(matrix([](auto y, auto x) { return y >= 80 || x >= 80; }),
            "They are exactly the last 16 rows and the last 16 columns.");
  EXPECT_EQ(matrix([](auto y, auto x) { return y % 16 % 15 == 0 || x % 16 % 15 == 0; }),
            "They are exactly the edges of each 16 × 16 tile.");
  EXPECT_EQ(matrix([](auto y, auto x) { return y >= 16 || x >= 16; }),
            "They are exactly all but the 256 elements that the first block writes.");
  EXPECT_EQ(matrix([](auto y, auto x) { return y != x; }), "They are exactly all but the diagonal.");
}

TEST(WrongPattern, IsNotClaimedWhereThereIsNone) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): every run should see the same maps
  for (const uint32_t percent : {1, 30, 60, 90, 99}) {
    const auto scattered = [&](uint64_t /*row*/, uint64_t /*column*/) { return random() % 100 < percent; };
    EXPECT_EQ(patternIn(96, 96, 16, 16, scattered), "") << percent;
    EXPECT_EQ(patternIn(1, 4000, 1, 256, scattered), "") << percent;
  }
  // One stray element is enough to make "the last row" false.
  EXPECT_EQ(patternIn(96, 96, 16, 16, [](auto y, auto x) { return y == 95 || (y == 40 && x == 41); }), "");
}

}  // namespace
}  // namespace warpwalk::test
