// Looking at a slow run while it goes on.
#include <random>

#include "protocol/preview.hpp"
#include "trace/verdict.hpp"
#include "ui/driven_window.hpp"

namespace warpwalk::test {
namespace {

// Each block takes a ticket, so no shortcut makes this kernel quick.
constexpr std::string_view kSlowKernel = R"(
__global__ void slow(int* tickets, float* out, int passes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = threadIdx.x == 0 ? atomicAdd(tickets, 1) : 0;
  for (int k = 0; k < passes; ++k) sum += k;
  out[blockIdx.x == 9 ? i - 1 : i] = sum;
}
)";

/// `launches` has the statements that launch `slow`.
std::string slowProgram(std::string_view launches) {
  return fmt::format(R"({}
int main() {{
  int* tickets;
  float* out;
  cudaMalloc(&tickets, 4);
  cudaMemset(tickets, 0, 4);
  cudaMalloc(&out, 4 << 22);
  {}
  cudaDeviceSynchronize();
}})",
                     kSlowKernel, launches);
}

struct WatchedWindow : DrivenWindow {
  WatchedWindow() : DrivenWindow({.target = "first-launch"}) { session().runs.previewsRuns = true; }

  [[nodiscard]] const Recording& shown() { return *session().walk.recording(); }
};

TEST(Preview, ShowsAProgramsFirstBlockAndWhatIsFoundBehindIt) {
  WatchedWindow window;
  window.session().open(scratchFile("slow.cu", slowProgram("slow<<<65536, 64>>>(tickets, out, 4000);")));
  ASSERT_TRUE(window.eventuallyShows("only the beginning of the run"));
  EXPECT_THAT(window.shown().launches[0].keptBlocks, ElementsAre(0));
  EXPECT_NE(standingOf(window.shown()), Standing::Clean);
  window.press(ImGuiKey_RightArrow);
  EXPECT_EQ(window.step(), 1);

  // Asking for another block must not start the run again.
  window.type(".");
  EXPECT_TRUE(window.session().runs.showsPreview());
  EXPECT_TRUE(window.eventuallyShows("go to block 1 once the run has ended"));

  // The race is between blocks 8 and 9, which the picture does not have.
  EXPECT_TRUE(window.eventuallyShows("1 mistake found so far"));
  EXPECT_TRUE(window.eventuallyShows(" left"));
  EXPECT_THAT(kindsOf(window.shown()), IsEmpty());
  expectTidyText(window);

  window.click("Running… Cancel");
  window.settle();
  EXPECT_THAT(kindsOf(window.shown()), ElementsAre("race"));
  EXPECT_THAT(window.text(), Not(HasSubstr("found so far")));
  EXPECT_EQ(window.step(), 1);
}

TEST(Preview, ShowsTheFirstOfManyShortLaunches) {
  WatchedWindow window;
  window.session().open(scratchFile("many.cu", slowProgram("for (;;) slow<<<4, 64>>>(tickets, out, 10);")));
  ASSERT_TRUE(window.eventuallyShows("Still checking: no verdict yet"));
  EXPECT_THAT(window.shown().launches[0].keptBlocks, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(window.text(), Not(HasSubstr("No mistakes found")));

  window.click("Output and input");
  EXPECT_TRUE(window.has("End input"));
  window.click("Threads and memory");
  EXPECT_THAT(window.text(), HasSubstr("only the beginning of the run"));
}

TEST(Preview, LeavesTheResultAsItWouldBeWithoutOne) {
  const std::string program = scratchFile("twice.cu", R"(
    #include <cstdio>
    __global__ void add(float* sums) {
      for (int k = 0; k < 2000; ++k) sums[blockIdx.x * blockDim.x + threadIdx.x] += 1;
    }
    int main() {
      float *sums, first;
      cudaMalloc(&sums, 4 << 15);
      cudaMemset(sums, 0, 4 << 15);
      add<<<512, 64>>>(sums);
      cudaMemcpy(&first, sums, 4, cudaMemcpyDeviceToHost);
      printf("%g", first);
    })");
  Console console;
  uint32_t previews = 0;
  console.onPreview = [&](const std::string&) { ++previews; };
  const Recording recording =
      sharedEngine().run({.target = program, .device = DeviceKind::Cpu}, engine::Engine::Keep::Events, &console);

  EXPECT_EQ(previews, 1);
  EXPECT_EQ(recording.program().standardOutput, "2000");
}

/// Has the interpreter do a GPU's work.
class PretendGpu final : public Gpu {
 public:
  RunEnd run(const Launch& launch, const MemoryMap& map, MemoryImage& memory, const RunLimits& limits,
             EventSink& sink) override {
    return interpreter_.run(launch, map, memory, limits, sink);
  }
  [[nodiscard]] const Card& card() const override { return card_; }
  [[nodiscard]] std::string target() const override { return "sm_90"; }
  [[nodiscard]] bool broken() const override { return false; }
  void preload(const Program&) override {}
  void preload(const std::string&) override {}
  std::vector<double> runPlain(const PlainKernel&, MemoryImage&, const Repeats&) override { return {1}; }

 private:
  cpu::CpuDevice interpreter_;
  Card card_ = usualCard();
};

TEST(Preview, OfNewCodeForAGpuIsAWholeRunOnTheCpuThatSaysSo) {
  engine::Devices devices([] { return std::make_unique<PretendGpu>(); });
  engine::Engine engine(sharedEngine().compiler(), devices);
  std::vector<Recording> previews;
  Console console;
  console.onPreview = [&](const std::string& bytes) {
    previews.push_back(protocol::decodePreview(bytes).takeRecording());
  };

  // No cache has seen this source.
  Request request{.target = "reduce-max"};
  request.editedSource =
      fmt::format("{}// {}\n", readFile(inCheckout("kernels/reductions/reduce_max.cu")), std::random_device()());
  const Recording recording = engine.run(request, engine::Engine::Keep::Events, &console);

  EXPECT_EQ(recording.device, DeviceKind::Gpu);
  ASSERT_EQ(previews.size(), 1);
  EXPECT_EQ(previews[0].device, DeviceKind::Cpu);
  EXPECT_EQ(headlineOf(previews[0]), "No mistakes found");
  EXPECT_TRUE(previews[0].hasSerialVersion());
}

TEST(Preview, OfAKernelIsNeverTakenForAVerdict) {
  WatchedWindow window;
  window.session().open(scratchFile("kernel.cu", kSlowKernel));
  window.settle();
  Request slow = window.session().target.request;
  slow.grid = "65536";
  slow.block = "64";
  slow.settings = {{"passes", "4000"}, {"tickets", "zeros"}};
  slow.shapes = {{"tickets", "1"}, {"out", "4194304"}};
  window.session().runs.change(slow);
  ASSERT_TRUE(window.eventuallyShows("1 mistake found so far"));

  // What is left after cancelling, or is saved to a file, must not look as if it had been checked.
  Recording stored = window.shown();
  stored.isPreview = false;
  EXPECT_EQ(headlineOf(stored), "Cancelled before the end");
  window.click("Running… Cancel");
  window.settle();
  EXPECT_THAT(window.text(), HasSubstr("You cancelled the run"));
  EXPECT_THAT(window.text(), HasSubstr("only the beginning of a run that was given up"));
  EXPECT_THAT(window.text(), Not(HasSubstr("No mistakes found")));
}

}  // namespace
}  // namespace warpwalk::test
