// What the window shows of a finding, and other orders.
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

Request kernelWith(const std::string& body, const char* grid, const char* block) {
  return {.target = scratchFile(
              "mistaken.cu",
              "__global__ void k(int* out) {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n" + body + "\n}"),
          .device = DeviceKind::Cpu,
          .grid = grid,
          .block = block,
          .settings = {{"out", "unset"}},
          .shapes = {{"out", "64"}}};
}

TEST(ShownFinding, ARaceIsTwoThreadsWithTheCellBetweenThem) {
  DrivenWindow window({.target = "many-saxpy", .variant = "racy", .device = DeviceKind::Cpu});
  window.click("finding 0");
  const uint32_t reading = window.step();
  EXPECT_THAT(window.text(), HasSubstr("Each of the 12 threads reads one cell of r[0..2]"));
  EXPECT_THAT(window.text(), HasSubstr("writes 13"));
  expectTidyText(window);
  window.click("act 1");
  EXPECT_EQ(window.step(), reading + 1);
  EXPECT_EQ(*window.session().walk.selectedThread(), (ThreadId{0, 3}));
  window.press(ImGuiKey_M);
  EXPECT_EQ(window.session().walk.shownFinding()->kind, FindingKind::WrongResult);
  window.press(ImGuiKey_Escape);
  EXPECT_FALSE(window.has("act 0"));
  EXPECT_EQ(window.session().walk.shownFinding(), nullptr);
}

TEST(ShownFinding, EachKindHasItsCloseUp) {
  const std::vector<std::array<std::string, 3>> cases{
      {"out[i] = i;", "3", "outside"},
      {"out[i] = i;", "1", "No thread wrote this element, nor 31 more."},
      {"__shared__ int s[32]; out[i] = s[threadIdx.x];", "2", "s[0]"},
      {"if (threadIdx.x < 8) __syncthreads();\nout[i] = 1;", "2", "24 threads of block 0"}};
  for (const auto& [body, grid, words] : cases) {
    DrivenWindow window(kernelWith(body, grid.c_str(), "32"), {1280, 720});
    window.press(ImGuiKey_M);
    window.settle();
    EXPECT_TRUE(window.has("×")) << body;
    EXPECT_THAT(window.text(), HasSubstr(words));
    expectTidyText(window);
  }
}

TEST(OtherOrders, ShowDifferingResultsSideBySideAndOpenOne) {
  DrivenWindow window({.target = "many-saxpy", .variant = "racy", .device = DeviceKind::Cpu});
  window.click("Try another order");
  window.settle();
  const experiments::OrderTable table = *window.session().explorer.orders();
  EXPECT_GT(table.outcomes, 1);
  EXPECT_THAT(window.text(), HasSubstr("different results in 5 orders"));
  window.moveTo("Lessons");
  expectTidyText(window);
  EXPECT_EQ(table.rows.at(0).label, "r[0]");
  EXPECT_EQ(table.rows[0].expected, "46");

  window.click("random:1");
  window.settle();
  EXPECT_EQ(valuesOf(*window.session().walk.recording(), "r")[0], std::stod(table.rows[0].values[2]));
  EXPECT_THAT(window.text(), HasSubstr("order random:1"));
  window.press(ImGuiKey_O);
  window.settle();
  window.click("Back to the usual order");
  window.settle();
  EXPECT_EQ(window.session().walk.recording()->schedule, std::nullopt);
}

TEST(OtherOrders, CompareWhatAProgramPrintsButNotItsClock) {
  DrivenWindow window({.target = scratchFile("counting.cu", R"(#include <chrono>
#include <cstdio>
__managed__ int total;
__global__ void count() { total += 1; }
int main() {
  count<<<4, 64>>>();
  cudaDeviceSynchronize();
  printf("we counted %d threads\n%ld\n", total, std::chrono::steady_clock::now().time_since_epoch().count());
})"),
                       .device = DeviceKind::Cpu});
  window.press(ImGuiKey_O);
  window.settle();
  const experiments::OrderTable& table = *window.session().explorer.orders();
  EXPECT_EQ(table.rows.at(0).label, "we counted … threads");
  EXPECT_EQ(table.unsteady, 1);
}

TEST(OtherOrders, AgreeForAKernelWithNoRace) {
  DrivenWindow window({.target = "grid-stride", .device = DeviceKind::Cpu});
  window.press(ImGuiKey_O);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("All 5 orders give the same result."));
}

TEST(Mistakes, AnOverrunOfALocalArrayShowsNoOtherArraysCells) {
  DrivenWindow window(
      {.target = scratchFile(
           "local.cu",
           "__global__ void k(int* out) {\n  int t[4] = {};\n  t[threadIdx.x] = 1;\n  out[threadIdx.x] = t[0];\n}\n"),
       .grid = "1",
       .block = "5"});
  window.session().walk.showFinding(0);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("t[4]"));
  EXPECT_FALSE(window.session().walk.evidence().cell);
}

TEST(Mistakes, ACellBeforeAnArrayOfStructsHasItsName) {
  DrivenWindow window(
      {.target = scratchFile("before.cu", "__global__ void k(float2* p) {\n  p[(int)threadIdx.x - 1].y = 1;\n}\n"),
       .grid = "1",
       .block = "4",
       .shapes = {{"p", "4"}}});
  ui::Walk& walk = window.session().walk;
  walk.showFinding(0);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("p[-1].y outside"));
  walk.select(*walk.evidence().cell);
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("p[-1].y out of bounds"));
}

TEST(Mistakes, EveryViewCanShowARefusedLaunch) {
  DrivenWindow window({.target = "grid-stride", .block = "0"});
  for (const ui::ViewKind view : {ui::ViewKind::Warps, ui::ViewKind::Memory, ui::ViewKind::Occupancy,
                                  ui::ViewKind::Executed, ui::ViewKind::Tree}) {
    window.session().walk.view = view;
    window.settle();
  }
  EXPECT_THAT(window.text(), HasSubstr("No thread runs, so there is no result to explain."));
}

}  // namespace
}  // namespace warpwalk::test
