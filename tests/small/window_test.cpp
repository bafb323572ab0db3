// "Make it small" and the constants' sliders in the window.
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

Request program() { return {.target = inCheckout("tests/data/programs/large_launches.cu")}; }

TEST(SmallWindow, GoesToTheStandInAndBackToThePlaceThatWasLeft) {
  DrivenWindow window(program());
  ui::Session& session = window.session();
  const std::string source = window.source();
  session.walk.showLaunch(1);
  session.walk.playback.seek(5);
  const Recording* real = session.walk.recording();
  window.frame();

  window.click("Make it small");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("transpose<<<dim3(2, 2), dim3(4, 4)>>>(in, out, 6, 6)"));
  EXPECT_THAT(window.text(), HasSubstr("This is a small stand-in"));
  expectTidyText(window);

  // The block follows the constant's slider.
  EXPECT_FALSE(window.has("threads value"));
  window.click("kTile slider 0", 0.25F);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("transpose<<<dim3(3, 3), dim3(2, 2)>>>(in, out, 6, 6)"));
  EXPECT_EQ(window.source(), source);
  const protocol::WindowJob stored = protocol::windowJobFromJson(protocol::toJson(session.place.current()));

  window.click("Back to the program");
  window.settle();
  EXPECT_EQ(session.walk.recording(), real);
  EXPECT_EQ(session.walk.replay()->launchIndex(), 1U);
  EXPECT_EQ(window.step(), 5U);

  // A stored place needs no run of the program, and its way back waits to be asked for one.
  session.navigator.goTo(stored);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("transpose<<<dim3(3, 3), dim3(2, 2)>>>(in, out, 6, 6)"));
  window.press(ImGuiKey_K);
  window.settle();
  EXPECT_TRUE(session.runs.awaitsRun());
  window.control(ImGuiKey_Enter);
  window.settle();
  EXPECT_EQ(session.walk.replay()->launchIndex(), 1U);
}

TEST(SmallWindow, AKernelsConstantsHaveSlidersAndASmallLaunchHasNoButton) {
  DrivenWindow window({.target = scratchFile("window.cu", R"(
#define TILE 8
enum { Step = 2, Span = TILE * Step, Mark = 7 };
__global__ void mark(int* out) { out[blockIdx.x * Span + threadIdx.x * Step] = Mark; out[blockIdx.x * Span + threadIdx.x * Step + 1] = 0; }
)")});
  EXPECT_FALSE(window.has("Make it small"));
  EXPECT_FALSE(window.has("Mark value"));
  window.fill("TILE value", "4");
  EXPECT_THAT(window.text(), HasSubstr("TILE is 4 (not 8) and Span is 8 (not 16)"));
  EXPECT_EQ(window.session().walk.replay()->launch().block.x, 4U);

  window.click("Arguments");
  window.fill("constant Mark value", "3");
  EXPECT_EQ(valuesOf(*window.session().walk.recording(), "out")[0], 3);
  expectTidyText(window);
  window.fill("TILE value", "");
  EXPECT_EQ(window.session().walk.replay()->launch().block.x, 8U);
}

}  // namespace
}  // namespace warpwalk::test
