// What every Backend must do, and what the engine does with a Compiler that is not the toolkit's.
#include "base/error.hpp"
#include "compile/executable.hpp"
#include "compile/toolkit_compiler.hpp"
#include "protocol/window_job.hpp"
#include "protocol/worker_backend.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using protocol::Failure;
using protocol::Outcome;

class EachBackend : public ::testing::TestWithParam<std::string> {
 protected:
  Outcome outcomeOf(Request request, Console* console = nullptr) {
    request.device = DeviceKind::Cpu;
    return backend->run(request, protocol::neverGiveUp, console).value();
  }

  std::unique_ptr<protocol::Backend> backend =
      GetParam() == "Worker" ? protocol::makeWorkerBackend() : makeLocalBackend();
};

INSTANTIATE_TEST_SUITE_P(In, EachBackend, ::testing::Values("Worker", "Process"),
                         [](const auto& each) { return each.param; });

TEST_P(EachBackend, ARunComesWithItsCompletedPlan) {
  Outcome outcome =
      outcomeOf({.target = scratchFile("twice.cu", "__global__ void twice(int* a) { a[threadIdx.x] *= 2; }"),
                 .settings = {{"a", "3,1,4"}},
                 .schedule = Schedule{Schedule::Order::Random, 7}});
  ASSERT_TRUE(outcome.plan);
  EXPECT_EQ(outcome.plan->launches[0].kernel, "twice");
  EXPECT_THAT(outcome.plan->launches[0].formulas.block, ElementsAre("3"));
  EXPECT_EQ(outcome.plan->buffers.at("a").values.entries.at(2).text, "4");

  const Recording recording = outcome.takeRecording();
  EXPECT_THAT(valuesOf(recording, "a"), ElementsAre(6, 2, 8));
  EXPECT_EQ(recording.schedule->text(), "random:7");
}

TEST_P(EachBackend, ACompileErrorHasItsFileLineAndSeverity) {
  const std::string header = scratchFile("typed/helper.h", "\n__device__ int twice(int x) { return factor * x; }\n");
  const Outcome outcome =
      outcomeOf({.target = scratchFile(
                     "typed/k.cu",
                     "#include \"helper.h\"\n__global__ void k(int* a) {\n  int unused;\n  a[0] = twice(1);\n}\n")});
  ASSERT_NE(outcome.failure(), nullptr);
  EXPECT_EQ(outcome.failure()->kind, Failure::Kind::DoesNotCompile);

  const std::vector<source::Diagnostic>& diagnostics = outcome.failure()->diagnostics;
  ASSERT_EQ(diagnostics.size(), 2U);
  EXPECT_EQ(std::tie(diagnostics[0].file, diagnostics[0].line, diagnostics[0].severity),
            std::tuple("k.cu", 3U, Severity::Warning));
  EXPECT_EQ(std::tie(diagnostics[1].file, diagnostics[1].line, diagnostics[1].severity),
            std::tuple("helper.h", 2U, Severity::Error));
  EXPECT_EQ(diagnostics[1].undefinedName, "factor");
  EXPECT_THAT(outcome.headerPaths, ::testing::Contains(header));
}

TEST_P(EachBackend, AMissingLastBraceIsMarkedOnTheLastLine) {
  const Outcome outcome = outcomeOf({.target = scratchFile("open.cu", "__global__ void k(int* a) {\n  a[0] = 1;\n")});
  ASSERT_NE(outcome.failure(), nullptr);
  ASSERT_THAT(outcome.failure()->diagnostics, Not(IsEmpty()));
  EXPECT_EQ(outcome.failure()->diagnostics[0].line, 2U);
  EXPECT_THAT(outcome.failure()->diagnostics[0].message, HasSubstr("before the end"));
}

TEST_P(EachBackend, AnEmptiedSourceIsNotTheFile) {
  const Outcome outcome = outcomeOf({.target = "grid-stride", .editedSource = ""});
  ASSERT_NE(outcome.failure(), nullptr);
  EXPECT_EQ(outcome.failure()->kind, Failure::Kind::Refused);
  EXPECT_THAT(outcome.failure()->message, HasSubstr("no __global__ function"));
}

TEST_P(EachBackend, AWholeProgramRunsOnlyWithAConsole) {
  const Request request{.target = scratchFile("hello.cu", "#include <cstdio>\nint main() { puts(\"hello\"); }\n")};
  EXPECT_TRUE(backend->isWholeProgram(request));
  EXPECT_NE(outcomeOf(request).failure(), nullptr);

  Console console;
  console.addInput({.ended = true});
  Outcome outcome = outcomeOf(request, &console);
  EXPECT_FALSE(outcome.plan);
  EXPECT_EQ(outcome.takeRecording().program().standardOutput, "hello\n");
}

TEST_P(EachBackend, GivingUpCostsOneRun) {
  const Request slow{.target = "grid-stride", .device = DeviceKind::Cpu, .settings = {{"n", "20000000"}}};
  EXPECT_FALSE(backend->run(slow, [] { return true; }, nullptr));
  EXPECT_EQ(outcomeOf({.target = "grid-stride"}).failure(), nullptr);
}

/// Answers with PTX that was compiled ahead, whatever the source is.
class ReadyPtx final : public compile::Compiler {
 public:
  explicit ReadyPtx(compile::Kernels kernels) : kernels_(std::move(kernels)) {}

  compile::Kernels compileKernels(const compile::Unit&, const compile::Options&) override { return kernels_; }
  KernelResources resourcesOf(const std::string&, const std::string&, uint32_t) override { return {.registers = 77}; }

 private:
  compile::Kernels kernels_;
};

TEST(Engine, UsesOnlyTheCompilerAndTheDevicesThatItIsHanded) {
  const std::string source = "__global__ void k(int* a) { a[threadIdx.x] = 5; }";
  ReadyPtx compiler(compile::ToolkitCompiler().compileKernels(compile::readUnit("k.cu", source, {}, kMiB), {}));
  engine::Devices devices([]() -> std::unique_ptr<warpwalk::Gpu> { fail("it was handed none"); });
  engine::Engine engine(compiler, devices);

  const Recording recording =
      engine.run({.target = scratchFile("k.cu", "this would not compile"), .grid = "1", .block = "2", .card = "T4"},
                 engine::Engine::Keep::Findings);
  EXPECT_THAT(valuesOf(recording, "a"), ElementsAre(5, 5));
  EXPECT_EQ(recording.launches[0].onCard->resources.registers, 77U);
  EXPECT_EQ(recording.deviceNote, "it was handed none");
}

TEST(StoredPlaces, EmptyTextsMeanUnsetAsInTheFirstRelease) {
  const protocol::WindowJob job =
      protocol::windowJobFromJson(R"({"view": "tree", "gutter": "", "light": true, "dark": false,
      "thread": "", "request": {"target": "warps", "device": "auto", "grid": "", "block": "8", "schedule": "",
      "editedSource": "", "laterLaunches": [{"kernel": "", "grid": "2"}]}})");
  const protocol::WindowJob expected{.request = {.target = "warps", .block = "8", .laterLaunches = {{.grid = "2"}}},
                                     .view = lesson::ViewKind::Tree,
                                     .theme = protocol::ThemeChoice::Light};
  EXPECT_EQ(job, expected);
  EXPECT_EQ(protocol::windowJobFromJson(protocol::toJson(job)), job);
}

}  // namespace
}  // namespace warpwalk::test
