#include "engine/serial.hpp"

#include <algorithm>
#include <set>

#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "cpu/cpu_device.hpp"
#include "engine/setup.hpp"
#include "ptx/lower.hpp"
#include "trace/error.hpp"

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

}  // namespace

void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  Recording scratch{.settings = recording.settings, .buffers = recording.buffers, .memory = {recording.memory[0]}};
  const bool returns = !serial.parameters.empty() && serial.parameters.back().name == ptx::kResultParameter;
  if (returns) {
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
  const std::vector<Finding> findings = analysis::runChecked(device, record, scratch.buffers, scratch.memory[0],
                                                             {.limits = {kSerialPasses}, .listener = &written});
  if (!findings.empty()) {
    // The kernel's own findings may have the same cause, and come first.
    if (recording.hasErrors()) return;
    fail("the serial version {} gives no result to compare with. {}", serial.name, findings[0].message);
  }

  if (written.indices.empty()) fail("the serial version {} writes no buffer and returns no value", serial.name);
  recording.serialName = serial.name;
  for (const uint64_t index : written.indices) {
    if (index >= recording.buffers.size()) continue;
    recording.roles[index] = {true, scratch.memory[0][index]};
  }
  if (!returns) return;
  const Value expected = *scratch.memory[0].back().cell(scratch.buffers.back(), 0);
  const uint32_t parts = bufferOfParts(recording, file);
  recording.total = {parts, file.totalCombine,
                     analysis::combineElements(recording.buffers[parts], recording.memory.back()[parts],
                                               file.totalCombine, expected.type),
                     expected};
}

}  // namespace warpwalk::engine
