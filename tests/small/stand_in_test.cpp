// Small stand-ins for large launches.
#include <nlohmann/json.hpp>

#include "protocol/make_small.hpp"
#include "protocol/messages.hpp"
#include "support/support.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

Request largeLaunches() { return {.target = inCheckout("tests/data/programs/large_launches.cu")}; }

Request smallRequestOf(std::string_view kernel) {
  static const Recording kReal = run(largeLaunches());
  uint32_t launch = 0;
  while (!kReal.launches.at(launch).launch.program.name.starts_with(kernel)) ++launch;
  return protocol::smallRequestFor(largeLaunches(), kReal, launch);
}

Recording standInFor(std::string_view kernel) { return run(smallRequestOf(kernel)); }

// Each test runs the program once, so each covers several of its launches.

TEST(StandIn, KeepsWhatTheRealLaunchTells) {
  // Scalars that are no sizes, a size that ends within a block, and negative data.
  const Recording axpy = standInFor("axpy");
  EXPECT_EQ(launchText(axpy, 0), "axpy<<<3, 4>>>(10, 0.25, 77, x, y)");
  EXPECT_LT(std::ranges::min(inputOf(axpy, "x")), 0);
  EXPECT_THAT(axpy.findings, IsEmpty());
  EXPECT_EQ(headlineOf(axpy), "Only a small stand-in was checked");

  // Two dimensions, and equal sizes, which stay equal when one is changed.
  Request transpose = smallRequestOf("transpose");
  EXPECT_EQ(launchText(run(transpose), 0), "transpose<<<dim3(2, 2), dim3(4, 4)>>>(in, out, 6, 6)");
  transpose.settings = {{"rows", "5"}, {"kTile", "2"}};
  EXPECT_EQ(launchText(run(transpose), 0), "transpose<<<dim3(3, 3), dim3(2, 2)>>>(in, out, 5, 5)");

  // A template's type stays, and its number follows the macro that the host passes.
  EXPECT_EQ(launchText(standInFor("sum"), 0), "sum<double, 8><<<2, 8>>>(in, out)");

  const Recording reverse = standInFor("reverse");
  EXPECT_EQ(changedConstantsText(reverse), "Unlike in the source, every 64 in the kernel is 8.");
  EXPECT_EQ(valuesOf(reverse, "out")[8], inputOf(reverse, "in")[15]);
}

TEST(StandIn, HasNoMistakeThatShrinkingCaused) {
  // The kernel reads part[20], so blocks of 8 and of 16 will not do.
  const Recording pair = standInFor("lastPair");
  EXPECT_EQ(launchText(pair, 0), "lastPair<<<2, 32>>>(in, out)");
  EXPECT_THAT(kindsOf(pair), IsEmpty());

  const Recording stencil = standInFor("stencil");
  EXPECT_EQ(launchText(stencil, 0), "stencil<<<3, 4>>>(in + 2, out)");
  EXPECT_THAT(kindsOf(stencil), IsEmpty());

  // A mistake that the user's own change brings is shown, as just that.
  Request changed = smallRequestOf("lastPair");
  changed.settings["BLOCK"] = "8";
  const Recording broken = run(changed);
  const auto overrun = std::ranges::find(broken.findings, "part", &Finding::array);
  ASSERT_NE(overrun, broken.findings.end());
  EXPECT_EQ(overrun->kind, FindingKind::OutOfBounds);
  EXPECT_THAT(overrun->message(), HasSubstr("The real launch had no such mistake"));
}

TEST(StandIn, KeepsARealMistakeOrSaysThatItDoesNot) {
  for (const char* kernel : {"unguarded", "shortOfShared"}) {
    const Recording recording = standInFor(kernel);
    EXPECT_LE(recording.launches[0].launch.threadCount(), 16U) << kernel;
    ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds")) << kernel;
    EXPECT_THAT(recording.findings[0].message(), Not(HasSubstr("guess"))) << kernel;
    EXPECT_THAT(recording.standIn->lostMistakes, IsEmpty()) << kernel;
  }

  const Recording late = standInFor("lateSlip");
  EXPECT_EQ(standingOf(late), Standing::Incomplete);
  EXPECT_THAT(standInText(*late.standIn),
              HasSubstr("That launch's out of bounds access on line 63 is not reported here."));
}

TEST(StandIn, OfAPlainKernelLeadsBackToItsOptions) {
  const Request large{.target = scratchFile("count.cu", R"(
__global__ void count(const char* text, int* hits, int n, char wanted) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && text[i] == wanted) atomicAdd(hits, 1);
})"),
                      .block = "128",
                      .settings = {{"n", "2048"}, {"wanted", "98"}, {"text", "random:97..99"}},
                      .focus = {.launch = 0}};
  const Request small = protocol::smallRequestFor(large, run(large), 0);
  const Recording recording = run(protocol::decodeMessage<Request>(protocol::encodeMessage(small)));
  EXPECT_EQ(launchText(recording, 0), "count<<<3, 4>>>(text, hits, 12, 98)");
  EXPECT_THAT(inputOf(recording, "text"), ::testing::Each(::testing::AnyOf(97, 98, 99)));
  EXPECT_THAT(valuesOf(recording, "hits"), ElementsAre(std::ranges::count(inputOf(recording, "text"), 98)));
  EXPECT_EQ(protocol::realRequestOf(small), large);
}

TEST(StandIn, OnTheCommandLine) {
  const std::string program = largeLaunches().target;
  const Finished checked = runWarpwalk({"check", program, "--small", "--launch", "1", "--set", "rows=7", "--json"});
  EXPECT_EQ(checked.status, 0) << checked.err;
  const nlohmann::json report = nlohmann::json::parse(checked.out);
  EXPECT_EQ(report["verdict"], "incomplete");
  EXPECT_EQ(report["parameters"]["cols"], 7);
  EXPECT_EQ(report["constants"]["kTile"], (nlohmann::json{{"value", 4}, {"in_source", 16}}));
  EXPECT_THAT(report["stands_in_for"]["launch"].get<std::string>(),
              StartsWith("transpose<<<dim3(3, 3), dim3(16, 16)>>>"));

  const std::string picture = scratchFolder() / "small.svg";
  const Finished drawn = runWarpwalk({"render", program, "--small", "--launch", "2", "--step", "3", "-o", picture});
  ASSERT_EQ(drawn.status, 0) << drawn.err;
  EXPECT_THAT(readFile(picture), HasSubstr("BLOCK is 8 (not 256)"));
  EXPECT_THAT(runWarpwalk({"check", program, "--small", "--launch", "40"}).err, HasSubstr("there is no launch 40"));
}

}  // namespace
}  // namespace warpwalk::test
