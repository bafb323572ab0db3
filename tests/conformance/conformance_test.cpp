// Holds the interpreter to what a GPU gave for each form in forms.txt. tests/record-hardware makes results.zst.
#include <fmt/ranges.h>

#include <cmath>

#include "base/error.hpp"
#include "conformance/forms.hpp"
#include "cpu/cpu_device.hpp"
#include "gpu/gpu_device.hpp"
#include "ptx/lower.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

double numberOf(const std::string& type, uint64_t bits) {
  return type == "bf16" ? Value{Scalar::F32, bits << 16}.number()
                        : Value{PtxType::parse(type)->scalar(), bits}.number();
}

bool agrees(const Form& form, uint64_t operand, uint64_t actual, uint64_t hardware) {
  if (actual == hardware || !form.allowedError) return actual == hardware;
  const auto [relative, absolute, largestOperand] = *form.allowedError;
  const double ours = numberOf(form.resultType, actual);
  const double theirs = numberOf(form.resultType, hardware);
  if (std::isnan(ours) || std::isnan(theirs)) return std::isnan(ours) && std::isnan(theirs);
  if (std::abs(numberOf(form.operandTypes[0], operand)) > std::exp2(largestOperand)) return true;
  return std::isfinite(theirs) &&
         std::abs(ours - theirs) <= std::max(std::abs(theirs) * std::exp2(relative), std::exp2(absolute));
}

/// Which of several NaNs a double keeps depends on the order that NVIDIA's assembler gives the operands.
bool hasChoiceOfNans(const Form& form, const std::array<uint64_t, 4>& operands) {
  return form.resultType == "f64" &&
         std::ranges::count_if(operands, [](uint64_t bits) { return std::isnan(numberOf("f64", bits)); }) > 1;
}

void expectAsRecorded(Device& device, size_t every, bool reassembled) {
  const FormResults recorded = decodeResults(readFile(inCheckout("tests/conformance/results.zst")));
  const std::vector<Form> forms = readForms();
  ASSERT_EQ(forms.size(), recorded.size());
  for (size_t index = 0; index < forms.size(); index += every) {
    const Form& form = forms[index];
    FormRun run(form);
    try {
      run.launch.program = ptx::lower(run.module, "form");
      EventFan nobody({});
      device.run(run.launch, MemoryMap(run.launch, run.buffers), run.memory, {}, nobody);
    } catch (const Error& error) {
      ADD_FAILURE() << form.text << ": " << error.what();
      continue;
    }
    const auto cases = form.cases();
    const std::vector<uint64_t> actual = run.results();
    const std::vector<uint64_t>& expected = recorded.at(form.text);
    ASSERT_EQ(expected.size(), cases.size()) << form.text;
    std::vector<std::string> wrong;
    for (size_t i = 0; i < cases.size(); ++i) {
      if (agrees(form, cases[i][0], actual[i], expected[i])) continue;
      if (reassembled && hasChoiceOfNans(form, cases[i]) && std::isnan(numberOf("f64", actual[i]))) continue;
      wrong.push_back(fmt::format("{:x} gives {:x}, not {:x}",
                                  fmt::join(std::span(cases[i]).first(form.operandTypes.size()), " "), actual[i],
                                  expected[i]));
    }
    if (wrong.empty()) continue;
    ADD_FAILURE() << fmt::format("{}: {} wrong: {}", form.text, wrong.size(),
                                 fmt::join(std::span(wrong).first(std::min<size_t>(wrong.size(), 4)), "; "));
  }
}

TEST(Conformance, TheInterpreterGivesTheHardwaresResults) {
  cpu::CpuDevice interpreter;
  expectAsRecorded(interpreter, 1, false);
}

/// A sample, since each takes the driver a while to compile. It shows that instrumenting changes no result.
TEST(Conformance, InstrumentedGpuGivesThemToo) {
  if (sharedEngine().devices().gpu() == nullptr) {
    GTEST_SKIP() << "needs a GPU, and " << sharedEngine().devices().whyNoGpu();
  }
  if (std::stoi(sharedEngine().devices().gpu()->target().substr(3)) < 90) {
    GTEST_SKIP() << "needs compute capability 9.0";
  }
  expectAsRecorded(*sharedEngine().devices().gpu(), 3, true);
}

}  // namespace
}  // namespace warpwalk::test
