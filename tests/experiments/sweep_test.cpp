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

  EXPECT_EQ(points[1]["estimate"]["card"], "T4");
  EXPECT_EQ(points[1]["estimate"]["memory_bytes"].get<int64_t>() / 100'000, 120);
  EXPECT_TRUE(points[2]["estimate"].is_null());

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

TEST(SweepCommand, OnTheCpuCallsItsTimesEstimatesAndRecommends) {
  const Finished finished = runWarpwalk({"sweep", "vector-add", "--blocks", "32,64,256,512", "--device", "cpu"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("Times, estimated for the H100 with n = 16,777,216:"));
  EXPECT_THAT(finished.out,
              HasSubstr("By the estimates: Use 256 to 512 threads. Smaller blocks are limited by starting them."));
  EXPECT_THAT(finished.out, Not(HasSubstr("GB/s")));
}

json sweepOnCpu(const std::string& source, std::vector<std::string> options) {
  options.insert(options.begin(), {"sweep", scratchFile("swept.cu", source), "--device", "cpu", "--json"});
  return json::parse(runWarpwalk(options).out);
}

TEST(SweepCommand, RecommendsNoLaunchThatGoesWrongOrDoesLess) {
  const std::string doubling = R"(__global__ void twice(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
})";
  // The second is right at the size that is checked first, and only too small for a larger one.
  const json fixedGrids = sweepOnCpu(doubling, {"--blocks", "256", "--grids", "2,16", "--time-at", "n=1000000"});
  EXPECT_EQ(fixedGrids["points"][0]["correct"], false);
  EXPECT_EQ(fixedGrids["points"][1]["correct"], true);
  EXPECT_TRUE(fixedGrids["recommended"].is_null());
  EXPECT_EQ(fixedGrids["advice"], "Every launch goes wrong, so none is recommended.");

  // In place, a grid that is too small leaves nothing unwritten.
  const std::string inPlace = replaced(replaced(doubling, "const float* in, ", ""), "in[i]", "out[i]");
  const json partial =
      sweepOnCpu(inPlace, {"--blocks", "256", "--grids", "8,1024", "--set", "n=262144", "--shape", "out=262144"});
  EXPECT_LT(partial["points"][0]["estimate"]["milliseconds"], partial["points"][1]["estimate"]["milliseconds"]);
  EXPECT_EQ(partial["recommended"], 1);

  const json sizes = sweepOnCpu(doubling, {"--vary", "n=1000,100000"});
  EXPECT_TRUE(sizes["recommended"].is_null());
  EXPECT_THAT(sizes["advice"].get<std::string>(), HasSubstr("different amounts of work"));
}

TEST(SweepCommand, VariesATileAndTheLaunchFollows) {
  const std::string kernel = R"(__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
})";
  const std::vector<std::pair<std::string, std::vector<std::string>>> forms{
      {"#define TILE 16\n", {}},
      {"constexpr int TILE = 16;\n", {"--block", "16,16", "--grid", "(n + 15) / 16,n / 16"}},
      {"template <int TILE>\n", {}},
  };
  for (auto [head, options] : forms) {
    options.insert(options.end(), {"--vary", "TILE=4,32", "--time-at", "n=1024"});
    const json sweep = sweepOnCpu(head + kernel, options);
    SCOPED_TRACE(head + sweep.dump());
    EXPECT_EQ(sweep["points"][0]["block"], json::parse("[4, 4, 1]"));
    EXPECT_EQ(sweep["points"][0]["grid"], json::parse("[16, 16, 1]"));
    EXPECT_EQ(sweep["points"][0]["correct"], true);
    EXPECT_EQ(sweep["points"][1]["value"], 32);
    EXPECT_EQ(sweep["points"][1]["estimate"]["flops"], int64_t{2} << 30);
    EXPECT_EQ(sweep["recommended"], 1);
  }
}

TEST(SweepCommand, RefusesWhatItCannotDo) {
  const std::string png = scratchFolder() / "refused.png";
  const std::string recording = inCheckout("tests/data/recordings/saxpy.warp");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"sweep", "grid-stride"}, "sweep needs --blocks"},
      {{"sweep", "grid-stride", "--blocks", "32,lots"}, "'lots' is no size"},
      {{"sweep", "grid-stride", "--blocks", "32", "--time-at", "m=5"}, "no parameter named 'm'"},
      {{"sweep", "grid-stride", "--vary", "8,16"}, "a name and its values"},
      {{"sweep", "grid-stride", "--vary", "n=8,many"}, "'many' is none"},
      {{"sweep", "grid-stride", "--vary", "TILE=8,16"},
       "no parameter, macro, constant or template argument named 'TILE'"},
      {{"render", recording, "--view", "roofline", "-o", png}, "an estimate only for the card"},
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
