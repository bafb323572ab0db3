// Time and memory grow no faster than the work.
#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Launches a kernel as often as its second argument says. The first says whether each launch has a buffer of its own
/// that is "freed" or "kept", or one of the "slices" of a large buffer.
constexpr const char* kManyLaunches = R"(#include <cstdlib>
__global__ void k(int* a, int v) { a[threadIdx.x] += v; }
int main(int, char** words) {
  const int n = atoi(words[2]);
  int* all;
  cudaMalloc(&all, n * 128);
  cudaMemset(all, 0, n * 128);
  for (int i = 0; i < n; i++) {
    int* own = all + 32 * i;
    if (words[1][0] != 's') cudaMalloc(&own, 128);
    cudaMemset(own, 0, 128);
    k<<<1, 32>>>(own, i);
    if (words[1][0] == 'f') cudaFree(own);
  }
})";

/// The CPU time that this process spends on the work. Unlike the wall clock, it hardly depends on tests that run beside
/// it.
double secondsOfWork(const std::function<void()>& work) {
  const auto used = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec) + 1e-6 * static_cast<double>(usage.ru_utime.tv_usec);
  };
  const double before = used();
  work();
  return used() - before;
}

TEST(Growth, TenTimesTheLaunchesTakeAboutTenTimesAsLong) {
  const std::string source = scratchFile("many.cu", kManyLaunches);
  for (const char* buffers : {"freed", "kept", "slices"}) {
    const auto seconds = [&](int launches, const Focus& focus) {
      return secondsOfWork([&] {
        const Recording recording =
            run({.target = source, .arguments = {buffers, std::to_string(launches)}, .focus = focus});
        EXPECT_EQ(recording.launches.at(0).hosted->repeats, launches);
        EXPECT_FALSE(recording.hasErrors());
      });
    };

    // `explain --element` asks for the last repeat, so each is kept until the next.
    for (const Focus& focus : {Focus{}, Focus{Focus::kLast, Focus::kLast}}) {
      const double few = seconds(800, focus);
      EXPECT_LT(seconds(8000, focus), 20 * few) << buffers;
    }
  }
}

TEST(Growth, ALongThreadIsExplainedWholeInLittleMemory) {
  const std::string source = scratchFile("long.cu",
                                         "__global__ void k(int* out, int n) {\n  int sum = 0;\n  for (int i = 0; i < "
                                         "n && sum >= 0; i++) sum += i % 7;\n  *out = sum;\n}\n");
  std::vector<std::string> command{"explain", source, "--thread", "0:0", "--grid", "1",
                                   "--block", "1",    "--device", "cpu", "--set",  "n=200000"};
  const std::string text = runWarpwalk(command).out;
  // Each pass has two assignments and two tests. None may be lost or doubled where one piece of the trace ends.
  EXPECT_EQ(std::ranges::count(text, '\n'), 4 * 200'000 + 7);
  EXPECT_THAT(text, HasSubstr("sum = sum + i % 7 = 599992 + 199999 % 7 = 599994\n"));

  command.emplace_back("--json");
  const std::string json = runWarpwalk(command).out;
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  EXPECT_LT(usage.ru_maxrss, 200 * 1024);
#endif

  const auto explanation = nlohmann::json::parse(json);
  EXPECT_EQ(explanation["variables"].size(), 2 * 200'000 + 3);
  EXPECT_EQ(explanation["accesses"][0]["value"], 599'994);
  EXPECT_EQ(explanation["complete"], true);
}

}  // namespace
}  // namespace warpwalk::test
