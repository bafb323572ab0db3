#include "trace/defined_bytes.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "trace/file/packed_bytes.hpp"

namespace warpwalk::test {
namespace {

TEST(DefinedBytes, BehaveAsAFlagForEachByteDoes) {
  constexpr uint64_t kSize = 333;
  DefinedBytes defined(kSize, false);
  Bytes flags(kSize);
  for (uint32_t round = 0; round < 5000; ++round) {
    std::mt19937 random(round);
    const uint64_t count = random() % (round % 2 == 0 ? 9 : 200);
    const uint64_t first = random() % (kSize - count + 1);
    const uint64_t other = random() % (kSize - count + 1);
    if (round % 3 == 0) {
      defined.copy(first, defined, other, count);
      std::memmove(flags.data() + first, flags.data() + other, count);
    } else {
      const bool isDefined = random() % 2 == 0;
      defined.set(first, count, isDefined);
      std::fill_n(flags.data() + first, count, isDefined);
    }
    ASSERT_EQ(defined.flags(0, kSize), flags);
    ASSERT_EQ(defined, DefinedBytes(flags));

    const std::span part = std::span(flags).subspan(other, count);
    ASSERT_EQ(defined.part(other, count), DefinedBytes(part));
    ASSERT_EQ(defined.hasAll(other, count), std::ranges::count(part, 0) == 0);
    ASSERT_EQ(defined.hasAny(other, count), std::ranges::count(part, 1) != 0);
  }
}

TEST(DefinedBytes, ForgetWhatIsCutOff) {
  DefinedBytes defined(100, true);
  defined.resize(2, true);
  defined.resize(4, false);
  defined.append(DefinedBytes(1, true));
  EXPECT_EQ(defined, DefinedBytes(Bytes{1, 1, 0, 0, 1}));
}

TEST(DefinedBytes, AreStoredAsOneByteEach) {
  for (const uint64_t size : {uint64_t{0}, uint64_t{70}, (uint64_t{3} << 20) + 5}) {
    Bytes flags(size, 1);
    std::fill_n(flags.data() + size / 5 * 4, size / 7, 0);
    EXPECT_TRUE(packed(DefinedBytes(flags)) == packed(flags));
    EXPECT_TRUE(unpackedFlags(packed(flags)) == DefinedBytes(flags));
  }
}

}  // namespace
}  // namespace warpwalk::test
