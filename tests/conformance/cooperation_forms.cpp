#include "conformance/cooperation_forms.hpp"

#include <fmt/format.h>

#include <random>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpwalk::test {
namespace {

constexpr uint32_t kThreadsOfBlock = 128;
/// There is one block for each pattern of the predicate.
constexpr uint32_t kPatterns = 4;
constexpr uint32_t kOperandBytes = 16;
constexpr uint32_t kResultBytes = 32;

std::string cooperationKernelFor(const std::string& form) {
  return fmt::format(R"(.version 9.0
.target sm_90
.address_size 64
.file 1 "form.cu"
.visible .global .align 16 .b8 operands[{}];
.visible .global .align 16 .b8 results[{}];
.visible .entry form() {{
.shared .align 16 .b8 cells[2048];
.shared .align 8 .b8 objects[1032];
.reg .pred %p, %q;
.reg .b32 %t, %index, %a, %n, %cell, %next, %own, %common, %r0, %r1, %r2, %r3;
.reg .b64 %in, %out, %token, %old;
.loc 1 1 1
mov.u32 %t, %tid.x; mov.u32 %index, %ctaid.x; mad.lo.u32 %index, %index, 128, %t;
mov.u64 %in, operands; mad.wide.u32 %in, %index, 16, %in;
mov.u64 %out, results; mad.wide.u32 %out, %index, 32, %out;
mov.u32 %cell, cells; add.u32 %n, %t, 32; and.b32 %n, %n, 127;
mad.lo.u32 %next, %n, 16, %cell; mad.lo.u32 %cell, %t, 16, %cell;
mov.u32 %common, objects; mad.lo.u32 %own, %t, 8, %common; add.u32 %common, %common, 1024;
ld.global.u32 %a, [%in]; and.b32 %n, %a, 0x10000; setp.ne.u32 %p, %n, 0;
mov.u32 %n, 0xeeeeeeee; st.shared.v4.u32 [%cell], {{%n, %n, %n, %n}};
mov.u32 %r0, 0; mov.u32 %r1, 0; mov.u32 %r2, 0; mov.u32 %r3, 0;
bar.sync 0;
{}
bar.sync 0;
st.global.v4.u32 [%out+16], {{%r0, %r1, %r2, %r3}};
ld.shared.v4.u32 {{%r0, %r1, %r2, %r3}}, [%cell];
st.global.v4.u32 [%out], {{%r0, %r1, %r2, %r3}};
ret;
}}
)",
                     kPatterns * kThreadsOfBlock * kOperandBytes, kPatterns * kThreadsOfBlock * kResultBytes, form);
}

}  // namespace

std::vector<std::string> cooperationForms() {
  std::vector<std::string> paragraphs{""};
  for (const std::string& line : linesOf(readFile(conformanceFile("cooperation_forms.txt")))) {
    if (line.starts_with('#')) continue;
    if (line.empty()) {
      paragraphs.emplace_back();
    } else {
      paragraphs.back() += (paragraphs.back().empty() ? "" : " ") + line;
    }
  }

  std::vector<std::string> forms;
  for (const std::string& paragraph : paragraphs) {
    if (!paragraph.empty()) makeChoices(paragraph, forms);
  }
  return forms;
}

CooperationRun::CooperationRun(const std::string& form) : ptx(cooperationKernelFor(form)), module(ptx) {
  launch = {.program = {.symbol = "form"}, .grid = {kPatterns}, .block = {kThreadsOfBlock}};
  for (const ptx::ModuleVariable& variable : module.variables()) {
    buffers.emplace_back(variable.array).hidden = false;
    symbols.push_back(variable.symbol);
    memory.push_back(Contents::holding(variable.initial));
  }

  Bytes& operands = memory[0].bytes;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the recorded results are for these operands
  std::mt19937_64 random(1);
  std::ranges::generate(operands, [&] { return static_cast<uint8_t>(random()); });

  // The predicate is the lowest bit of a thread's third byte. It stays random in the first block.
  for (uint32_t thread = kThreadsOfBlock; thread < kPatterns * kThreadsOfBlock; ++thread) {
    const uint32_t block = thread / kThreadsOfBlock;
    const bool holds = block == 1 || (block == 3 && thread % kThreadsOfBlock < 2 * kWarpSize);
    operands[thread * kOperandBytes + 2] = holds ? 1 : 0;
  }
}

std::vector<uint64_t> CooperationRun::results() const {
  std::vector<uint64_t> values(memory.back().bytes.size() / sizeof(uint64_t));
  std::memcpy(values.data(), memory.back().bytes.data(), memory.back().bytes.size());
  return values;
}

}  // namespace warpwalk::test
