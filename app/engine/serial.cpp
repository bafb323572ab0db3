#include "engine/serial.hpp"

#include <algorithm>
#include <set>

#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "analysis/write_collector.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "setup/setup.hpp"

namespace warpwalk::engine {
namespace {

/// The serial version's limit on loop passes. It is high, since one thread does the work of a whole grid.
constexpr uint64_t kSerialPasses = uint64_t{1} << 26;

/// The index of the buffer whose elements combine to the value that the serial version returns. It is the one that the
/// file names, or else the only output.
uint32_t bufferOfPartialResults(const KernelRun& run, const lesson::LaunchFile& file) {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < run.buffers.size(); ++i) {
    const bool matches = file.totalBuffer.empty() ? run.roles[i].output : run.buffers[i].name == file.totalBuffer;
    if (matches) found.push_back(i);
  }
  if (found.size() != 1) {
    fail(
        "{} returns one value, so the kernel needs exactly one output to compare it with; a launch file can name it "
        "under [total]",
        run.serialName);
  }
  return found[0];
}

/// Whether two types have the same numbers in the same places, as float and float4 do. Bytes go with anything, since a
/// void* looks like a pointer to them, and so do integers that differ only in their sign.
bool holdSameNumbers(const ElementType& a, const ElementType& b) {
  if (a.size == 1 || b.size == 1) return true;

  const ElementType& small = b.size < a.size ? b : a;
  const ElementType& large = b.size < a.size ? a : b;
  return std::ranges::all_of(large.fields, [&](const Field& field) {
    const auto other = std::ranges::find(small.fields, field.offset % small.size, &Field::offset);
    return other != small.fields.end() && sizeOf(other->type) == sizeOf(field.type) &&
           isFloat(other->type) == isFloat(field.type);
  });
}

/// A finding if the kernel and the serial version take a buffer as different types. They would read the same bytes as
/// different numbers, and their results could then agree by chance.
std::optional<Finding> typeMismatchOf(const Recording& recording, const lesson::LaunchFile& file,
                                      const Program& serial) {
  const std::vector<Array>& buffers = recording.kernels().buffers;
  for (const Parameter& parameter : serial.parameters) {
    const std::optional<uint32_t> index = setup::bufferNamed(buffers, file.serial.argumentFor(parameter.name));
    if (parameter.type != Scalar::Pointer || !index) continue;
    const Array& buffer = buffers[*index];

    // An exercise says what its types are, so there not even bytes may stand in for another type.
    const bool differsInExercise = file.exercise && (buffer.element.size == 1) != (parameter.pointee.size == 1);
    if (holdSameNumbers(buffer.element, parameter.pointee) && !differsInExercise) continue;

    const Program& kernel = recording.launches[0].launch.program;
    return Finding{
        .kind = FindingKind::WrongResult,
        .text = fmt::format("{} takes {} as {}*, and {} takes it as {}*, so they work on different numbers.",
                            kernel.name, buffer.name, buffer.element.name, serial.name, parameter.pointee.name),
        .hint = file.exercise
                    ? fmt::format("Declare {} as {}*, as the exercise does.", buffer.name, parameter.pointee.name)
                    : "Give the parameter the same type in both.",
        .file = kernel.files[kernel.line.file],
        .lines = {kernel.line.line},
        .leadLine = kernel.line.line};
  }
  return std::nullopt;
}

/// Lowering turns a returned value into a last parameter that points to it.
bool returnsValue(const Program& serial) {
  return !serial.parameters.empty() && serial.parameters.back().name == ptx::kResultParameter;
}

/// Throws an Error if the serial version has a scalar parameter for which the run has no value.
void requireScalarArguments(const Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  for (const Parameter& parameter : serial.parameters) {
    if (parameter.type == Scalar::Pointer) continue;
    const bool isSetting = std::ranges::count(recording.settings, parameter.name, &Setting::name) != 0;
    if (!isSetting && !file.serial.arguments.contains(parameter.name)) {
      fail("{} takes {}, which the kernel does not: name the parameters alike", serial.name, parameter.name);
    }
  }
}

/// What one run of the serial version gave.
struct SerialRun {
  std::vector<Array> buffers;  ///< The kernels' buffers, and then one for the returned value if there is one.
  MemoryImage memory;          ///< Their contents afterwards.
  std::vector<Finding> errors;
  std::set<uint32_t> written;  ///< The indices of the buffers that it wrote.
};

SerialRun runSerial(const Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  requireScalarArguments(recording, file, serial);

  // It works on a copy of the kernels' input.
  Recording scratch{
      .settings = recording.settings,
      .run = KernelRun{.buffers = recording.kernels().buffers, .memory = {recording.kernels().memory[0]}}};
  std::vector<Array>& buffers = scratch.kernels().buffers;
  MemoryImage& memory = scratch.kernels().memory[0];
  if (returnsValue(serial)) {
    const ElementType& type = serial.parameters.back().pointee;
    buffers.push_back({.name = std::string(ptx::kResultParameter), .element = type, .bytes = type.size});
    memory.push_back(Contents::unset(type.size));
  }

  // It runs as one thread, but the formulas of its arguments may use the kernel's grid and block.
  const Launch& kernel = recording.launches[0].launch;
  LaunchRecord record{{.program = serial,
                       .arguments = setup::packArguments({serial, kernel.grid, kernel.block}, file.serial, scratch)}};

  analysis::WriteCollector written(serial);
  cpu::CpuDevice device;
  std::vector<Finding> findings = analysis::runChecked(
      device, record, buffers, memory, {.limits = {kSerialPasses}, .listener = &written, .checksCooperation = false});
  std::erase_if(findings,
                [](const Finding& finding) { return !finding.isError() && finding.kind != FindingKind::LimitReached; });
  return {std::move(buffers), std::move(memory), std::move(findings), std::move(written.buffers)};
}

/// Runs the launches again with no checks, and with their arithmetic rounded by `pattern` if there is one. Returns the
/// buffers afterwards, followed by the total if there is one. Returns nothing if a launch does not end.
std::optional<MemoryImage> rerunKernels(const Recording& recording, const RunLimits& limits,
                                        std::optional<analysis::RoundingPattern> pattern) {
  const KernelRun& run = recording.kernels();
  MemoryImage memory = run.memory[0];
  for (const LaunchRecord& record : recording.launches) {
    Launch launch = record.launch;
    if (pattern) launch.program = analysis::roundedAs(std::move(launch.program), *pattern);
    EventFan nobody({});
    const RunEnd end = cpu::CpuDevice().run(launch, MemoryMap(launch, run.buffers), memory, limits, nobody);
    if (end != RunEnd::Finished) return std::nullopt;
  }

  // Only the checks track which bytes are defined. Rounding does not change that, so the recorded flags still hold.
  for (size_t i = 0; i < memory.size(); ++i) memory[i].defined = run.memory.back()[i].defined;

  if (const std::optional<Total>& total = run.total) {
    const Scalar type = total->expected.type;
    const auto value =
        analysis::combineElements(run.buffers[total->buffer], memory[total->buffer], total->combine, type);
    memory.push_back(Contents::unset(sizeOf(type)));
    if (value) memory.back().store(0, &value->bits, sizeOf(type));
  }
  return memory;
}

}  // namespace

analysis::Computation kernelsAsComputation(const Recording& recording, const RunLimits& limits) {
  analysis::Computation kernels{.rerun = [&recording, &limits](std::optional<analysis::RoundingPattern> pattern) {
    return rerunKernels(recording, limits, pattern);
  }};
  for (const LaunchRecord& record : recording.launches) kernels.programs.push_back(&record.launch.program);
  return kernels;
}

void addExpectedValues(Recording& recording, const lesson::LaunchFile& file, const Program& serial) {
  if (std::optional<Finding> mismatch = typeMismatchOf(recording, file, serial)) {
    recording.findings.push_back(std::move(*mismatch));
    return;
  }

  const SerialRun reference = runSerial(recording, file, serial);
  if (!reference.errors.empty()) {
    // The kernel's own errors may have the same cause, and they come first.
    if (recording.firstObstacle() != nullptr) return;
    fail("the serial version {} gives no result to compare with. {}", serial.name, reference.errors[0].message());
  }
  if (reference.written.empty()) fail("the serial version {} writes no buffer and returns no value", serial.name);

  // Each of the kernels' buffers that it wrote is an output.
  KernelRun& run = recording.kernels();
  run.serialName = serial.name;
  for (const uint32_t index : reference.written) {
    if (index < run.buffers.size()) run.roles[index] = {.output = true, .expected = reference.memory[index]};
  }

  // A value that it returns is compared with the kernels' partial results, combined.
  if (!returnsValue(serial)) return;
  const Value expected = *reference.memory.back().cell(reference.buffers.back(), 0);
  const uint32_t parts = bufferOfPartialResults(run, file);
  const std::optional<Value> combined =
      analysis::combineElements(run.buffers[parts], run.memory.back()[parts], file.totalCombine, expected.type);
  run.total = Total{.buffer = parts, .combine = file.totalCombine, .value = combined, .expected = expected};
}

void compareWithSerial(Recording& recording, const lesson::LaunchFile& file, const Program& serial,
                       const RunLimits& limits) {
  // The judge learns how far rounding can move a result by running the code again with other roundings.
  using Pattern = std::optional<analysis::RoundingPattern>;
  const auto rerunSerial = [&](Pattern pattern) -> std::optional<MemoryImage> {
    SerialRun run = runSerial(recording, file, pattern ? analysis::roundedAs(serial, *pattern) : serial);
    if (!run.errors.empty()) return std::nullopt;
    return std::move(run.memory);
  };
  std::vector<analysis::Computation> computations{{{&serial}, rerunSerial}};

  // Kernels with errors are not run again, since a race could move their results whatever the rounding.
  if (!recording.hasErrors()) computations.push_back(kernelsAsComputation(recording, limits));

  // The total is judged as one more buffer.
  std::vector<Array> buffers = recording.kernels().buffers;
  if (const Total* total = recording.total()) {
    const ElementType type = ElementType::of(total->expected.type);
    buffers.push_back({.element = type, .bytes = type.size});
  }
  analysis::RoundingJudge judge(std::move(buffers), std::move(computations));
  analysis::checkAgainstSerial(recording, judge);
}

}  // namespace warpwalk::engine
