// Estimates of time. The times in bench/estimates were measured on an H100.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "estimate/card_speeds.hpp"
#include "support/support.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

std::string tuningFile(const std::string& name) { return inCheckout("bench/estimates/tuning/" + name); }

/// Runs `warpwalk estimate` with options as launches.tsv has them, and returns the first launch.
nlohmann::json estimatedLaunch(const std::string& options, const std::string& card = "H100") {
  std::vector<std::string> arguments = split("estimate " + options + " --json --device cpu --card " + card, ' ');
  arguments[1] = tuningFile(arguments[1]);
  const Finished finished = runWarpwalk(arguments);
  EXPECT_EQ(finished.status, 0) << options << ": " << finished.err;
  return nlohmann::json::parse(finished.out)["launches"][0];
}

nlohmann::json estimateOf(const std::string& options, const std::string& card = "H100") {
  return estimatedLaunch(options, card)["estimate"];
}

TEST(Estimates, AgreeWithTheTimesOfAnH100) {
  const std::vector<std::string> rows = linesOf(readFile(tuningFile("launches.tsv")));
  const std::vector<std::string> times = linesOf(readFile(tuningFile("H100.txt")));
  ASSERT_EQ(rows.size(), times.size() + 1);

  // These are the rows whose kernels compile quickly. `./run bench estimates` judges them all.
  std::vector<double> errors;
  std::vector<std::string> farOff;
  for (size_t row = 1; row < rows.size(); row += 4) {
    const std::string options = split(rows[row], '\t').back();
    if (!options.starts_with("moving.cu") && !options.starts_with("combining.cu")) continue;
    const double ratio = estimateOf(options)["milliseconds"].get<double>() / std::stod(times[row - 1]);
    if (ratio < 0.5 || ratio > 2) farOff.push_back(options);
    errors.push_back(std::abs(ratio - 1));
  }
  ASSERT_GT(errors.size(), 30);
  EXPECT_LE(farOff.size(), errors.size() / 20) << ::testing::PrintToString(farOff);
  std::ranges::sort(errors);
  EXPECT_LT(errors[errors.size() / 2], 0.1);
}

TEST(Estimates, NameTheBoundThatDecides) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"moving.cu --kernel copy --block 256 --set n=256", "launch"},
      {"moving.cu --kernel copy --block 32 --set n=1048576", "starting-blocks"},
      {"moving.cu --kernel add_loop --block 256 --grid 132 --set n=4194304", "waiting"},
      {"moving.cu --kernel transpose --block 32,8 --set n=1024", "l2"},
      {"combining.cu --kernel sum_atomic --block 256 --set n=65536", "atomics"},
      {"computing.cu --kernel product --block 16,16 --set n=1024", "l1"},
      {"computing.cu --kernel iterate --block 256 --grid 4096 --set steps=200", "instructions"},
      {"computing.cu --kernel iterate --block 1024 --grid 133 --set steps=2000", "last-wave"},
      {"computing.cu --kernel iterate_double --block 256 --grid 4096 --set steps=200", "double-precision"},
      {"computing.cu --kernel waves_fast --block 256 --grid 4096 --set steps=50", "special-functions"},
  };
  for (const auto& [options, bound] : cases) EXPECT_EQ(estimateOf(options)["bound"], bound) << options;
}

TEST(Estimates, CountOperationsAndBytesAtTheRealSize) {
  const nlohmann::json saxpy = estimateOf("moving.cu --kernel saxpy --block 256 --set n=16777216");
  EXPECT_EQ(saxpy["card"], "H100");
  EXPECT_EQ(saxpy["bound"], "memory");
  EXPECT_EQ(saxpy["flops"], 33554432);
  EXPECT_EQ(saxpy["memory_bytes"], 201326592);
  EXPECT_EQ(saxpy["stays_in_l2"], false);

  // Each matrix moves once, however many blocks read it.
  const nlohmann::json product = estimateOf("computing.cu --kernel product_tiled --block 16,16 --set n=512");
  EXPECT_EQ(product["flops"], 2 * 512 * 512 * 512);
  EXPECT_EQ(product["memory_bytes"], 3 * 512 * 512 * 4);
  EXPECT_EQ(product["stays_in_l2"], true);
  EXPECT_EQ(product["bounds"]["memory"], 0);

  const std::string shapes = " --shape a=65536 --shape b=65536 --shape c=65536";
  const nlohmann::json tensor =
      estimateOf("computing.cu --kernel product_tensor --grid 4,4 --block 128,4 --set n=256" + shapes);
  EXPECT_EQ(tensor["flops"], 2 * 256 * 256 * 256);
  EXPECT_GT(tensor["bounds"]["tensor-cores"], 0);
}

TEST(Estimates, SayWhichCardsAreUnchecked) {
  const std::string options = "computing.cu --kernel iterate_double --block 256 --grid 4096 --set steps=200";
  const nlohmann::json h200 = estimateOf(options, "H200");
  const nlohmann::json t4 = estimateOf(options, "T4");
  EXPECT_EQ(h200["card_measured"], true);
  EXPECT_EQ(t4["card_measured"], false);
  // A T4 has a thirty-second of the units for doubles in each of 40 multiprocessors, at 1,590 MHz.
  EXPECT_NEAR(t4["milliseconds"].get<double>() / h200["milliseconds"].get<double>(), 32 * 3.3 * 1.245, 25);
  EXPECT_NEAR(estimate::speedsOf(cardNamed("T4")).memoryReadGBs, 300, 20);

  const Finished text = runWarpwalk({"check", "vector-add", "--device", "cpu", "--card", "A100"});
  EXPECT_THAT(text.out, HasSubstr("time, estimated for the A100 from published figures, unchecked: about"));
}

TEST(Estimates, LeaveTheRecordingAsItIsAndAreStoredWithIt) {
  Request request{.target = "histogram"};
  const Recording plain = run(request);
  request.card = "H100";
  const Recording estimated = decodeRecording(encodeRecording(run(request)), "the test's");

  EXPECT_FALSE(plain.launches[0].estimate);
  ASSERT_TRUE(estimated.launches[0].estimate);
  EXPECT_EQ(estimated.launches[0].estimate->bound, Bound::Launch);
  for (size_t buffer = 0; buffer < plain.kernels().buffers.size(); ++buffer) {
    EXPECT_EQ(estimated.before(0, buffer).bytes, plain.before(0, buffer).bytes);
    EXPECT_EQ(estimated.after(0, buffer).bytes, plain.after(0, buffer).bytes);
  }
}

TEST(Estimates, UseTheProgramsVariablesThatTheOptimisedBuildNumbersDifferently) {
  const std::string source = R"(
__device__ int unused[4];
static __device__ int passes;
__global__ void spin(float* out) {
  float x = sinf(threadIdx.x * 1e6f);
  for (int i = 0; i < passes; ++i) x = fmaf(x, 0.5f, 1.0f);
  out[threadIdx.x] = x;
}
int main() {
  float* out;
  cudaMalloc(&out, 128);
  int count = 1000;
  cudaMemcpyToSymbol(passes, &count, sizeof(count));
  for (int i = 0; i < 3; ++i) spin<<<1, 32>>>(out);
  cudaFree(out);
})";
  const Recording recording = runSource(source, {.card = "H100"});
  ASSERT_TRUE(recording.launches[0].estimate);
  EXPECT_NEAR(recording.launches[0].estimate->flops, 32 * 2000, 32 * 50);

  const std::vector<TimelineItem>& items = recording.program().timeline.items;
  const auto isTimed = [](const TimelineItem& item) { return item.launch != kNone && item.milliseconds; };
  EXPECT_EQ(std::ranges::count_if(items, isTimed), 3);
}

TEST(Estimates, FollowRecursiveCalls) {
  const auto millisecondsFor = [](const char* depth) {
    const Recording recording = runSource(R"(
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void k(int* out, int depth) { out[threadIdx.x] = fibonacci(depth); })",
                                          {.grid = "1", .block = "32", .settings = {{"depth", depth}}, .card = "H100"});
    return recording.launches[0].estimate.value().milliseconds;
  };
  EXPECT_GT(millisecondsFor("12"), 3 * millisecondsFor("6"));
}

TEST(Estimates, SayWhyThereIsNone) {
  const Finished refused = runWarpwalk({"estimate", "vector-add", "--block", "2048", "--device", "cpu"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.out, HasSubstr("no estimate of its time, since CUDA refuses it."));

  const Finished program = runWarpwalk({"estimate", inCheckout("tests/counters/timed.cu")});
  EXPECT_EQ(program.status, 2);
  EXPECT_THAT(program.err, HasSubstr("name one kernel with --kernel"));

  const Recording waiting = runSource(R"(
__global__ void relay(volatile int* turn) {
  while (*turn != blockIdx.x) {}
  *turn = blockIdx.x + 1;
})",
                                      {.grid = "4", .block = "1", .settings = {{"turn", "0"}}, .card = "H100"});
  EXPECT_FALSE(waiting.launches[0].estimate);
  EXPECT_THAT(waiting.launches[0].whyUnestimated, HasSubstr("It may wait for others"));
}

}  // namespace
}  // namespace warpwalk::test
