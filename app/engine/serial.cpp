#include "engine/serial.hpp"

#include <algorithm>
#include <set>

#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "cpu/cpu_device.hpp"
#include "engine/setup.hpp"
#include "ptx/lower.hpp"
#include "trace/error.hpp"
#include "trace/mnemonic.hpp"
#include "trace/text.hpp"

namespace warpwalk::engine {
namespace {

/// One thread does the work of a whole grid.
constexpr uint64_t kSerialPasses = uint64_t{1} << 26;

class WrittenBuffers final : public EventSink {
 public:
  explicit WrittenBuffers(const Program& program) : program_(program) {}

  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      const SiteKind kind = program_.sites[event.site].kind;
      const bool writes = kind == SiteKind::Store || kind == SiteKind::Atomic;
      if (writes && spaceOf(*batch.wordsOf(event)) == Space::Global) {
        indices.insert(arrayIndexOf(*batch.wordsOf(event)));
      }
    }
  }

  std::set<uint64_t> indices;

 private:
  const Program& program_;
};

uint32_t bufferOfParts(const Recording& recording, const lesson::LaunchFile& file) {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < recording.buffers.size(); ++i) {
    if (file.totalBuffer.empty() ? recording.roles[i].output : recording.buffers[i].name == file.totalBuffer) {
      found.push_back(i);
    }
  }
  if (found.size() != 1) {
    fail(
        "{} returns one value, so the kernel needs exactly one output to compare it with; a launch file can name it "
        "under [total]",
        recording.serialName);
  }
  return found[0];
}

/// With every sum and product of the user's rounded one way.
Program roundedAs(Program program, std::string_view rounding) {
  for (Instruction& instruction : program.instructions) {
    if (instruction.op != Op::Compute || instruction.library) continue;
    const Mnemonic mnemonic(instruction.mnemonic);
    const std::string& base = mnemonic.base();
    if (base != "add" && base != "sub" && base != "mul" && base != "fma") continue;
    if (!mnemonic.types().back().isFloat() || mnemonic.types().back().part().bytes < 4) continue;
    instruction.mnemonic =
        fmt::format("{}.{}{}", base, rounding, replaced(instruction.mnemonic.substr(base.size()), ".rn", ""));
  }
  return program;
}

bool returnsValue(const Program& serial) {
  return !serial.parameters.empty() && serial.parameters.back().name == ptx::kResultParameter;
}

struct SerialRun {
  Recording scratch;  ///< With its buffers, and their contents afterwards.
  std::vector<Finding> findings;
  std::set<uint64_t> written;
};

SerialRun runSerial(const Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  Recording scratch{.settings = recording.settings, .buffers = recording.buffers, .memory = {recording.memory[0]}};
  if (returnsValue(serial)) {
    const ElementType& type = serial.parameters.back().pointee;
    scratch.buffers.push_back({.name = std::string(ptx::kResultParameter), .element = type, .bytes = type.size});
    scratch.memory[0].push_back(Contents::unset(type.size));
  }
  for (const Parameter& parameter : serial.parameters) {
    if (parameter.type == Scalar::Pointer || file.serial.arguments.contains(parameter.name) ||
        std::ranges::count(recording.settings, parameter.name, &Setting::name) != 0) {
      continue;
    }
    fail("{} takes {}, which the kernel does not: name the parameters alike", serial.name, parameter.name);
  }
  // Its arguments' formulas may use the kernel's grid and block.
  const Launch& kernel = recording.launches[0].launch;
  LaunchRecord record{
      {.program = serial, .arguments = packArguments({serial, kernel.grid, kernel.block}, file.serial, scratch)}};
  WrittenBuffers written(serial);
  cpu::CpuDevice device;
  std::vector<Finding> findings =
      analysis::runChecked(device, record, scratch.buffers, scratch.memory[0],
                           {.limits = {kSerialPasses}, .listener = &written, .checksCooperation = false});
  std::erase_if(findings, std::mem_fn(&Finding::isAdvice));
  return {std::move(scratch), std::move(findings), std::move(written.indices)};
}

}  // namespace

MemoryImage rerunSerial(const Recording& recording, const lesson::LaunchFile& file, const Program& serial,
                        std::string_view rounding) {
  return std::move(runSerial(recording, file, roundedAs(serial, rounding)).scratch.memory[0]);
}

void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  const auto [scratch, findings, written] = runSerial(recording, file, serial);
  if (!findings.empty()) {
    // The kernel's own findings may have the same cause, and come first.
    if (recording.hasErrors()) return;
    fail("the serial version {} gives no result to compare with. {}", serial.name, findings[0].message);
  }

  if (written.empty()) fail("the serial version {} writes no buffer and returns no value", serial.name);
  recording.serialName = serial.name;
  for (const uint64_t index : written) {
    if (index >= recording.buffers.size()) continue;
    recording.roles[index] = {true, scratch.memory[0][index]};
  }
  if (!returnsValue(serial)) return;
  const Value expected = *scratch.memory[0].back().cell(scratch.buffers.back(), 0);
  const uint32_t parts = bufferOfParts(recording, file);
  recording.total = {parts, file.totalCombine,
                     analysis::combineElements(recording.buffers[parts], recording.memory.back()[parts],
                                               file.totalCombine, expected.type),
                     expected};
}

}  // namespace warpwalk::engine
