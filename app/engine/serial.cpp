#include "engine/serial.hpp"

#include <algorithm>
#include <set>

#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "setup/setup.hpp"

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
  for (uint32_t i = 0; i < recording.kernels().buffers.size(); ++i) {
    if (file.totalBuffer.empty() ? recording.kernels().roles[i].output
                                 : recording.kernels().buffers[i].name == file.totalBuffer) {
      found.push_back(i);
    }
  }
  if (found.size() != 1) {
    fail(
        "{} returns one value, so the kernel needs exactly one output to compare it with; a launch file can name it "
        "under [total]",
        recording.kernels().serialName);
  }
  return found[0];
}

/// Whether two types have the same numbers in the same places, as float and float4 do. Bytes go with anything, since a
/// void* looks like a pointer to them, and so do integers that differ only in their sign.
bool holdSameNumbers(const ElementType& a, const ElementType& b) {
  if (a.size == 1 || b.size == 1) return true;
  const auto& [small, large] =
      std::minmax(a, b, [](const ElementType& x, const ElementType& y) { return x.size < y.size; });
  return std::ranges::all_of(large.fields, [&](const Field& field) {
    const auto other = std::ranges::find(small.fields, field.offset % small.size, &Field::offset);
    return other != small.fields.end() && sizeOf(other->type) == sizeOf(field.type) &&
           isFloat(other->type) == isFloat(field.type);
  });
}

/// The serial version would read the same bytes as other numbers, and what it made of them could agree by chance.
std::optional<Finding> typeMismatchOf(const Recording& recording, const lesson::LaunchFile& file,
                                      const Program& serial) {
  for (const Parameter& parameter : serial.parameters) {
    const auto buffer =
        std::find_if(recording.kernels().buffers.rbegin(), recording.kernels().buffers.rend(),
                     [&](const Array& array) { return array.name == file.serial.argumentFor(parameter.name); });
    if (parameter.type != Scalar::Pointer || buffer == recording.kernels().buffers.rend()) continue;
    // An exercise says what its types are, so there not even bytes will do.
    const bool differsInExercise = file.exercise && (buffer->element.size == 1) != (parameter.pointee.size == 1);
    if (holdSameNumbers(buffer->element, parameter.pointee) && !differsInExercise) continue;

    const Program& kernel = recording.launches[0].launch.program;
    return Finding{
        .kind = FindingKind::WrongResult,
        .text = fmt::format("{} takes {} as {}*, and {} takes it as {}*, so they work on different numbers.",
                            kernel.name, buffer->name, buffer->element.name, serial.name, parameter.pointee.name),
        .hint = file.exercise
                    ? fmt::format("Declare {} as {}*, as the exercise does.", buffer->name, parameter.pointee.name)
                    : "Give the parameter the same type in both.",
        .file = kernel.files[kernel.line.file],
        .lines = {kernel.line.line},
        .leadLine = kernel.line.line};
  }
  return std::nullopt;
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
  Recording scratch{
      .settings = recording.settings,
      .run = KernelRun{.buffers = recording.kernels().buffers, .memory = {recording.kernels().memory[0]}}};
  if (returnsValue(serial)) {
    const ElementType& type = serial.parameters.back().pointee;
    scratch.kernels().buffers.push_back(
        {.name = std::string(ptx::kResultParameter), .element = type, .bytes = type.size});
    scratch.kernels().memory[0].push_back(Contents::unset(type.size));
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
  LaunchRecord record{{.program = serial,
                       .arguments = setup::packArguments({serial, kernel.grid, kernel.block}, file.serial, scratch)}};
  WrittenBuffers written(serial);
  cpu::CpuDevice device;
  std::vector<Finding> findings =
      analysis::runChecked(device, record, scratch.kernels().buffers, scratch.kernels().memory[0],
                           {.limits = {kSerialPasses}, .listener = &written, .checksCooperation = false});
  std::erase_if(findings, [](const Finding& finding) { return !finding.isError(); });
  return {std::move(scratch), std::move(findings), std::move(written.indices)};
}

/// The buffers after the launches, and then the total if there is one.
std::optional<MemoryImage> rerunKernels(const Recording& recording, const RunLimits& limits,
                                        std::optional<analysis::RoundingPattern> pattern) {
  MemoryImage memory = recording.kernels().memory[0];
  for (const LaunchRecord& record : recording.launches) {
    Launch launch = record.launch;
    if (pattern) launch.program = analysis::roundedAs(std::move(launch.program), *pattern);
    EventFan nobody({});
    const RunEnd end =
        cpu::CpuDevice().run(launch, MemoryMap(launch, recording.kernels().buffers), memory, limits, nobody);
    if (end != RunEnd::Finished) return std::nullopt;
  }
  // Only the checks keep these flags, and rounding does not change what is written.
  for (size_t i = 0; i < memory.size(); ++i) memory[i].defined = recording.kernels().memory.back()[i].defined;

  if (const std::optional<Total>& total = recording.kernels().total) {
    const Scalar type = total->expected.type;
    const auto value = analysis::combineElements(recording.kernels().buffers[total->buffer], memory[total->buffer],
                                                 total->combine, type);
    memory.push_back(Contents::unset(sizeOf(type)));
    if (value) memory.back().store(0, &value->bits, sizeOf(type));
  }
  return memory;
}

}  // namespace

void compareWithSerial(Recording& recording, const lesson::LaunchFile& file, const Program& serial,
                       const RunLimits& limits) {
  using Pattern = std::optional<analysis::RoundingPattern>;
  std::vector<analysis::Computation> computations{
      {{&serial}, [&](Pattern pattern) -> std::optional<MemoryImage> {
         SerialRun run = runSerial(recording, file, pattern ? analysis::roundedAs(serial, *pattern) : serial);
         if (!run.findings.empty()) return std::nullopt;
         return std::move(run.scratch.kernels().memory[0]);
       }}};
  // A kernel with a race could move for that reason alone.
  if (!recording.hasErrors()) {
    computations.push_back({{}, [&](Pattern pattern) { return rerunKernels(recording, limits, pattern); }});
    for (const LaunchRecord& record : recording.launches) {
      computations.back().programs.push_back(&record.launch.program);
    }
  }

  std::vector<Array> buffers = recording.kernels().buffers;
  if (recording.kernels().total) {
    const ElementType type = ElementType::of(recording.kernels().total->expected.type);
    buffers.push_back({.element = type, .bytes = type.size});
  }
  analysis::RoundingJudge judge(std::move(buffers), std::move(computations));
  analysis::checkAgainstSerial(recording, judge);
}

void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  if (std::optional<Finding> mismatch = typeMismatchOf(recording, file, serial)) {
    return recording.findings.push_back(std::move(*mismatch));
  }

  const auto [scratch, findings, written] = runSerial(recording, file, serial);
  if (!findings.empty()) {
    // The kernel's own findings may have the same cause, and come first.
    if (recording.hasErrors()) return;
    fail("the serial version {} gives no result to compare with. {}", serial.name, findings[0].message());
  }

  if (written.empty()) fail("the serial version {} writes no buffer and returns no value", serial.name);
  recording.kernels().serialName = serial.name;
  for (const uint64_t index : written) {
    if (index >= recording.kernels().buffers.size()) continue;
    recording.kernels().roles[index] = {true, scratch.kernels().memory[0][index]};
  }
  if (!returnsValue(serial)) return;
  const Value expected = *scratch.kernels().memory[0].back().cell(scratch.kernels().buffers.back(), 0);
  const uint32_t parts = bufferOfParts(recording, file);
  recording.kernels().total = {
      parts, file.totalCombine,
      analysis::combineElements(recording.kernels().buffers[parts], recording.kernels().memory.back()[parts],
                                file.totalCombine, expected.type),
      expected};
}

}  // namespace warpwalk::engine
