#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using nlohmann::json;

class Sweeps : public OnEachDevice {
 protected:
  /// Sweeps one of the kernels in tests/counters/timed.cu.
  static Finished sweep(const std::string& kernel, std::vector<std::string> options) {
    options.insert(options.begin(),
                   {"sweep", inCheckout("tests/counters/timed.cu"), "--kernel", kernel, "--device", deviceOption()});
    return runWarpwalk(options);
  }
};

TEST_P(Sweeps, CheckCountAndOnlyOnAGpuTime) {
  const Finished finished =
      sweep("add", {"--blocks", "32,96,2048", "--set", "n=1000", "--time-at", "n=1000000", "--card", "T4", "--json"});
  EXPECT_EQ(finished.status, 1) << finished.err;
  const json points = json::parse(finished.out)["points"];
  ASSERT_EQ(points.size(), 3);
  EXPECT_EQ(points[1]["grid"], json::parse("[11, 1, 1]"));
  EXPECT_EQ(points[1]["idle_threads"], 56);
  EXPECT_EQ(points[1]["cost"]["global_load_sectors"], 250);
  EXPECT_EQ(points[0]["occupancy"]["fraction"], 0.5);
  EXPECT_EQ(points[1]["occupancy"]["limited_by"], json::array({"warps"}));
  EXPECT_EQ(points[2]["error"]["kind"], "invalid-launch");
  EXPECT_TRUE(points[2]["time"].is_null());

  const json time = points[1]["time"];
  ASSERT_EQ(time.is_null(), device() == DeviceKind::Cpu);
  if (time.is_null()) return;
  EXPECT_LE(time["lower_quartile_ms"], time["median_ms"]);
  // The kernel moves 12 MB: it reads two arrays of a million floats, and writes one.
  EXPECT_NEAR(time["gigabytes_per_second"].get<double>() * time["median_ms"].get<double>(), 12, 0.01);
}

TEST_P(Sweeps, TakeShapesAndGridsAndWriteCsv) {
  const auto rows =
      linesOf(sweep("transpose", {"--blocks", "32x8, 8x32", "--grids", "2x8,8x2", "--set", "n=64", "--csv"}).out);
  ASSERT_EQ(rows.size(), 5);
  EXPECT_THAT(rows[0], StartsWith("block,grid,correct,error,threads,idle_threads,global_load_requests"));
  EXPECT_THAT(rows[1], StartsWith("32x8,2x8,true,,4096,0,128,512,128,4096,"));
  EXPECT_THAT(rows[2], StartsWith("32x8,8x2,false,unwritten-output,"));
  EXPECT_THAT(rows[4], StartsWith("8x32,8x2,true,,4096,0,128,512,128,1024,"));
}

RUN_ON_EACH_DEVICE(Sweeps);

TEST(SweepCommand, SaysThatItTimesNothingOnTheCpu) {
  const Finished finished = runWarpwalk({"sweep", "grid-stride", "--blocks", "4,32", "--device", "cpu"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("Nothing is timed, since no GPU ran it."));
  EXPECT_THAT(finished.out, Not(HasSubstr("GB/s")));
}

TEST(SweepCommand, RefusesWhatItCannotDo) {
  const std::string png = scratchFolder() / "refused.png";
  const std::string recording = inCheckout("tests/data/recordings/saxpy.warp");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"sweep", "grid-stride"}, "sweep needs --blocks"},
      {{"sweep", "grid-stride", "--blocks", "32,lots"}, "'lots' is no size"},
      {{"sweep", "grid-stride", "--blocks", "32", "--time-at", "m=5"}, "no parameter named 'm'"},
      {{"sweep", recording, "--blocks", "32"}, "give its source"},
      {{"sweep", inCheckout("tests/counters/timed.cu"), "--blocks", "32"}, "name it with --kernel"},
      {{"render", "grid-stride", "--view", "compare", "-o", png}, "needs --pin"},
      {{"render", "grid-stride", "--view", "executed", "--device", "cpu", "-o", png}, "that a GPU ran"},
      {{"render", recording, "--view", "occupancy", "--card", "T4", "-o", png}, "the card that it was made for"},
  };
  for (const auto& [arguments, message] : cases) {
    const Finished finished = runWarpwalk(arguments);
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace warpwalk::test
