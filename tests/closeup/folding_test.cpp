// Which indices of an axis are in view, and when they change.
#include <fmt/ranges.h>

#include "support/support.hpp"
#include "ui/closeup/axis_plan.hpp"
#include "ui/closeup/sheet_layout.hpp"

namespace warpwalk::test {
namespace {

std::string slotsText(const ui::FoldedAxis& axis) {
  std::vector<std::string> slots;
  for (const auto& slot : axis.slots()) slots.push_back(slot.isDots() ? ".." : fmt::to_string(slot.indices.first));
  return fmt::format("{}", fmt::join(slots, " "));
}

TEST(Folding, ShowsAllThatFits) { EXPECT_EQ(slotsText({{.neighbours = {0, 4}}, {8}}), "0 1 2 3 4"); }

TEST(Folding, KeepsWhatIsWantedAndFillsUpWithNeighbours) {
  EXPECT_EQ(slotsText({{.wanted = {0, 64, 255}, .neighbours = {0, 255}}, {9}}), "0 1 .. 63 64 65 .. 254 255");
}

TEST(Folding, DropsTheLeastWantedFirst) {
  EXPECT_EQ(slotsText({{.wanted = {10, 20, 30, 40}, .neighbours = {0, 50}}, {5}}), "10 .. 20 .. 30");
}

TEST(Folding, NeverPutsDotsForOneIndex) { EXPECT_EQ(slotsText({{.wanted = {3, 5}}, {3}}), "3 4 5"); }

TEST(Folding, ChangesForARequiredIndexOnlyIfThatIsNotInView) {
  const auto with = [](int64_t required) {
    return slotsText({{.wanted = {0, 99}, .required = {required}, .neighbours = {0, 99}}, {7}});
  };
  EXPECT_EQ(with(2), "0 1 2 .. 97 98 99");
  EXPECT_EQ(with(50), "0 1 .. 50 51 .. 99");
}

TEST(Folding, HoldsStillForAsLongAsTheTouchedCellsFit) {
  std::vector<ui::AxisPlan::Demand> demands;
  for (uint32_t pass = 0; pass < 10; ++pass) demands.push_back({.step = 5 + 3 * pass, .index = pass});
  const ui::AxisPlan plan(demands, {4});

  for (uint32_t step = 0; step < 17; ++step) EXPECT_THAT(plan.wantedAt(step), ElementsAre(0, 1, 2, 3)) << step;
  EXPECT_THAT(plan.wantedAt(17), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(plan.wantedAt(1000), ElementsAre(8, 9));
  EXPECT_FALSE(plan.overflows());
}

TEST(Folding, SharesRoomSoThatSmallClaimsAreMetInFull) {
  EXPECT_THAT(ui::shareOut({10, 100, 200}, 150), ElementsAre(10, 70, 70));
  EXPECT_THAT(ui::shareOut({10, 20}, 150), ElementsAre(10, 20));
}

}  // namespace
}  // namespace warpwalk::test
