// Holds both devices to what a GPU gave for each form in cooperation_forms.txt. tests/record-hardware makes
// cooperation_results.zst.
#include <fmt/format.h>

#include "conformance/cooperation_forms.hpp"
#include "cpu/cpu_device.hpp"
#include "gpu/gpu_device.hpp"
#include "ptx/lower.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

void expectCooperationAsRecorded(Device& device, const RunLimits& limits = {}) {
  constexpr size_t kResultsOfThread = 4;
  const FormResults recorded = decodeResults(readFile(inCheckout("tests/conformance/cooperation_results.zst")));
  const std::vector<std::string> forms = cooperationForms();
  ASSERT_EQ(forms.size(), recorded.size());
  for (const std::string& form : forms) {
    SCOPED_TRACE(form);
    CooperationRun run(form);
    run.launch.program = ptx::lower(run.module, "form");
    EventFan nobody({});
    EXPECT_EQ(device.run(run.launch, MemoryMap(run.launch, run.buffers), run.memory, limits, nobody), RunEnd::Finished);

    const std::vector<uint64_t> actual = run.results();
    const auto [ours, theirs] = std::ranges::mismatch(actual, recorded.at(form));
    if (ours == actual.end()) continue;
    const auto index = static_cast<size_t>(ours - actual.begin());
    ADD_FAILURE() << fmt::format("result {} of thread {} is {:x}, not {:x}", index % kResultsOfThread,
                                 index / kResultsOfThread, *ours, *theirs);
  }
}

TEST(CooperationConformance, TheInterpreterGivesTheHardwaresResultsInEitherOrder) {
  cpu::CpuDevice interpreter;
  expectCooperationAsRecorded(interpreter);
  expectCooperationAsRecorded(interpreter, {.schedule = {.order = Schedule::Order::Reverse}});
}

TEST(CooperationConformance, InstrumentedGpuGivesThemToo) {
  Gpu* gpu = sharedEngine().devices().gpu();
  if (gpu == nullptr) GTEST_SKIP() << "needs a GPU, and " << sharedEngine().devices().whyNoGpu();
  if (std::stoi(gpu->target().substr(3)) < 90) GTEST_SKIP() << "needs compute capability 9.0";
  expectCooperationAsRecorded(*gpu);
}

}  // namespace
}  // namespace warpwalk::test
