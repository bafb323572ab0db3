#include "runtime/results/serial_check.hpp"

#include <fmt/format.h>

#include "analysis/expected/wrong_result.hpp"
#include "analysis/launch_analysis.hpp"
#include "analysis/results.hpp"
#include "analysis/write_collector.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::runtime {
namespace {

/// One thread does the work of a whole grid, so a kernel is compared at only a few places, and within a limit.
constexpr size_t kMostComparedLaunches = 4;
constexpr uint64_t kMostSerialPasses = uint64_t{1} << 25;

using RerunPattern = std::optional<analysis::RoundingPattern>;

bool deliversValue(const Program& serial) {
  return !serial.parameters.empty() && serial.parameters.back().name == ptx::kResultParameter;
}

/// Runs a launch on the interpreter with no checks. Returns nothing if it does not end.
std::optional<MemoryImage> rerunRounded(Launch launch, const std::vector<Array>& buffers, MemoryImage memory,
                                        const RunLimits& limits, RerunPattern pattern) {
  if (pattern) launch.program = analysis::roundedAs(std::move(launch.program), *pattern);
  EventFan nobody({});
  if (cpu::CpuDevice().run(launch, MemoryMap(launch, buffers), memory, limits, nobody) != RunEnd::Finished) {
    return std::nullopt;
  }

  // Only the checks track which bytes have values. One that has none does not move, so all may count.
  for (Contents& contents : memory) contents.defined.set(0, contents.defined.size(), true);
  return memory;
}

/// The sum of what a launch wrote to a buffer, which a serial version's returned value stands for.
std::optional<Value> sumOfParts(Array buffer, const Contents& contents, WrittenSpan span, Scalar type) {
  buffer.bytes = span.end - span.first;
  return analysis::combineElements(buffer, CopiedRows{span.first, buffer.bytes}.packed(contents), "sum", type);
}

}  // namespace

const std::optional<Program>& SerialCheck::serialOf(const Kernel& kernel, const Launch& launch) {
  const auto [known, isNew] = serials_.try_emplace(&kernel);
  if (!isNew || !settings_.serialVersionOf) return known->second;

  const Program& program = launch.program;
  try {
    known->second = settings_.serialVersionOf(kernel.source->module, program);
  } catch (const Error& error) {
    findings_.push_back(
        {.kind = FindingKind::SerialUnused,
         .text = fmt::format("{} was not compared with its serial version: {}.", program.name, error.what()),
         .hint = "Write __device__ before the serial version, and the compiler says what it cannot use.",
         .file = program.files[program.line.file],
         .lines = {program.line.line},
         .launch = kNone});
  }
  return known->second;
}

void SerialCheck::noteUnused(const Program& serial, const std::string& reason) {
  Finding note{.kind = FindingKind::SerialUnused,
               .text = fmt::format("No result was compared with the serial version {}. {}", serial.name, reason),
               .hint = "A serial version takes the kernel's parameters, under the same names, and runs as one thread.",
               .file = serial.files[serial.line.file],
               .lines = {serial.line.line},
               .launch = kNone};
  if (std::ranges::count(findings_, note.text, &Finding::text) == 0) findings_.push_back(std::move(note));
}

void SerialCheck::beforeLaunch(const Kernel& kernel, const Launch& launch, const std::vector<ReachedBuffer>& reached,
                               const Frames& frames) {
  pending_.reset();
  const std::optional<Program>& serial = serialOf(kernel, launch);
  if (!serial) return;
  std::set<Journal::Key>& seen = seenLaunches_[&kernel];
  if (seen.size() == kMostComparedLaunches) return;
  if (!seen.insert({frames, extentText(launch.grid) + ' ' + extentText(launch.block)}).second) return;

  Pending pending{launch, {.program = *serial, .arguments = Bytes(serial->parameterBytes)}};
  pending.buffers.resize(memory_.count(), {.hidden = true});
  pending.before.resize(memory_.count());
  for (const ReachedBuffer& buffer : reached) {
    pending.buffers[buffer.allocation->index] = buffer.array;
    pending.before[buffer.allocation->index] = buffer.allocation->contents();
  }

  // Each parameter gets the kernel's argument of the same name.
  for (const Parameter& parameter : serial->parameters) {
    Value value;
    if (parameter.name == ptx::kResultParameter) {
      value = {Scalar::Pointer, baseOf(Space::Global, size32(pending.buffers))};
      pending.buffers.push_back(
          {.name = parameter.name, .element = parameter.pointee, .bytes = parameter.pointee.size});
      pending.before.push_back(Contents::unset(parameter.pointee.size));
    } else {
      const auto own = std::ranges::find(launch.program.parameters, parameter.name, &Parameter::name);
      if (own == launch.program.parameters.end() ||
          (own->type == Scalar::Pointer) != (parameter.type == Scalar::Pointer)) {
        return noteUnused(*serial, fmt::format("It takes {}, which {} does not.", parameter.name, launch.program.name));
      }
      value = launch.argument(*own);
      if (value.type != parameter.type) value = Value::of(parameter.type, value.number());
    }
    std::memcpy(&pending.serial.arguments[parameter.offset], &value.bits, sizeOf(parameter.type));
  }
  pending_ = std::move(pending);
}

void SerialCheck::afterLaunch(const LaunchOutcome& outcome) {
  for (Compared& each : compared_) {
    if (outcome.written.contains(each.result.buffer) && outcome.entry != each.result.launch()) each.wentOn = true;
  }
  const std::optional<Pending> pending = std::exchange(pending_, std::nullopt);
  if (pending && !outcome.refused && !outcome.trapped && outcome.end == RunEnd::Finished) compare(*pending, outcome);
}

void SerialCheck::compare(const Pending& pending, const LaunchOutcome& outcome) {
  const Program& serial = pending.serial.program;
  const RunLimits limits{.passesPerBlock = kMostSerialPasses, .cancelled = settings_.limits.cancelled};

  // The serial version runs under the checks, since a mistake of its own would make its results meaningless.
  LaunchRecord record{pending.serial};
  MemoryImage expected = pending.before;
  analysis::WriteCollector written(serial);
  cpu::CpuDevice device;
  const std::vector<Finding> mistakes = analysis::runChecked(
      device, record, pending.buffers, expected, {.limits = limits, .listener = &written, .checksCooperation = false});
  const auto mistake = std::ranges::find_if(mistakes, &Finding::isError);
  if (mistake != mistakes.end()) return noteUnused(serial, mistake->message());
  if (record.end != RunEnd::Finished) return noteUnused(serial, "The problem is too large for one thread.");

  // A returned value stands for the sum of the kernel's only output. It is judged in the buffer that delivers it.
  const uint32_t returned = deliversValue(serial) ? size32(pending.buffers) - 1 : kNone;
  const bool hasTotal =
      returned != kNone && outcome.written.size() == 1 && pending.buffers[returned].element.isScalar();
  const auto totalIn = [&](const Contents& parts) {
    const auto& [index, span] = *outcome.written.begin();
    return sumOfParts(pending.buffers[index], parts, span, pending.buffers[returned].element.fields[0].type);
  };
  const auto rerunKernel = [&](RerunPattern pattern) {
    std::optional<MemoryImage> memory = rerunRounded(pending.kernel, pending.buffers, pending.before, limits, pattern);
    if (!memory || !hasTotal) return memory;
    const Value total = totalIn((*memory)[outcome.written.begin()->first]).value_or(Value{});
    (*memory)[returned].store(0, &total.bits, pending.buffers[returned].element.size);
    return memory;
  };
  const auto rerunSerial = [&](RerunPattern pattern) {
    return rerunRounded(pending.serial, pending.buffers, pending.before, limits, pattern);
  };
  analysis::RoundingJudge judge(pending.buffers, {{{&serial}, rerunSerial}, {{&pending.kernel.program}, rerunKernel}});

  const LaunchRecord& launched = journal_.launch(outcome.entry);
  const auto repeat = static_cast<uint32_t>(launched.hosted->repeats - 1);
  written.buffers.erase(returned);
  for (const uint32_t index : written.buffers) {
    WriteLayout layout = analysis::layoutOf(launched, index);
    layout.storedType = Scalar::U8;
    CheckedResult result{.reference = serial.name,
                         .buffer = index,
                         .array = analysis::arrangedAs(pending.buffers[index], layout),
                         .writes = {{outcome.entry, repeat, 0, pending.buffers[index].bytes}},
                         .actual = memory_[index].contents(),
                         .expected = std::move(expected[index])};
    const auto isRounding = [&](uint64_t cell, Value ours, Value theirs, double scale) {
      return judge.explains(index, cell, ours, theirs, scale);
    };
    result.wrongCells = analysis::compareContents(result.array, result.actual, result.expected, isRounding).wrong;
    analysis::completeResult(result, layout);
    compared_.push_back({std::move(result)});
  }

  if (!hasTotal) {
    if (written.buffers.empty()) {
      noteUnused(serial, "It writes no buffer, and the kernel has no single output to add up.");
    }
    return;
  }
  const uint32_t parts = outcome.written.begin()->first;
  const std::optional<Value> total = totalIn(memory_[parts].contents());
  const std::optional<Value> wanted = expected[returned].cell(pending.buffers[returned], 0);
  if (!total || !wanted || areEqual(*total, *wanted) || judge.explains(returned, 0, *total, *wanted, 0)) return;

  // Only a launch file can say that the parts are to be combined in another way, so this is not certain.
  const Program& kernel = pending.kernel.program;
  findings_.push_back({.kind = FindingKind::WrongResult,
                       .ownSeverity = Severity::Warning,
                       .text = fmt::format("The sum of {} is {}, and {} gives {}.", pending.buffers[parts].name,
                                           total->text(), serial.name, wanted->text()),
                       .hint = "Step through the launch, and look for elements that are missed or counted twice.",
                       .file = kernel.files[kernel.line.file],
                       .lines = {kernel.line.line},
                       .launch = outcome.entry,
                       .array = pending.buffers[parts].name});
}

void SerialCheck::noteFetched(Allocation& buffer) {
  std::erase_if(compared_, [&](const Compared& each) {
    const CheckedResult& result = each.result;
    if (result.buffer != buffer.index || result.wrongCells.empty() || buffer.contents().bytes == result.actual.bytes) {
      return false;
    }
    return std::ranges::all_of(result.wrongCells, [&](uint64_t cell) {
      const std::optional<Value> now = buffer.contents().cell(result.array, cell);
      return now && agreeRoughly(*now, *result.expected.cell(result.array, cell));
    });
  });
}

void SerialCheck::report(Recording& recording) {
  for (auto& [result, wentOn] : compared_) {
    if (!result.wrongCells.empty()) {
      Finding finding = analysis::findingOf(result, recording.launches[result.launch()], recording.findings);
      // The serial version may stand for the later kernels' work too.
      if (wentOn) finding.ownSeverity = Severity::Warning;
      recording.findings.push_back(std::move(finding));
    }
    recording.results.push_back(std::move(result));
  }
  std::ranges::move(findings_, std::back_inserter(recording.findings));
}

}  // namespace warpwalk::runtime
