#include "trace/file/validate.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "trace/device/limits.hpp"
#include "trace/memory.hpp"

namespace warpwalk {
namespace {

/// `part` names what is checked, in the plural.
void require(bool holds, std::string_view part) {
  if (!holds) fail("its {} do not fit together", part);
}

bool absentOrBelow(uint32_t index, size_t count) { return index == kNone || index < count; }

// A damaged file may hold any number for an enumeration. Each is numbered from 0, so a value is checked against the
// last.
bool isValid(Scalar type) { return type <= Scalar::BF16; }

void validate(const ElementType& element) {
  require(element.size > 0 && !element.fields.empty(), "types");
  for (const Field& field : element.fields) {
    require(isValid(field.type) && uint64_t{field.offset} + field.bytes() <= element.size, "types");
    require(field.firstBit < 8 && field.firstBit + field.bitCount <= 64, "types");
  }
}

/// Each array must be in one of `spaces`, and lie within `storage` bytes.
void validate(const std::vector<Array>& arrays, std::initializer_list<Space> spaces, uint64_t storage) {
  for (const Array& array : arrays) {
    validate(array.element);
    require(std::ranges::count(spaces, array.space) != 0, "arrays");
    require(array.offset <= storage && array.bytes <= storage - array.offset, "arrays");

    // A matrix is drawn by its shape, so the shape must not have more elements than the array.
    double elements = 1;
    for (const uint64_t length : array.shape) elements *= static_cast<double>(length);
    require(array.shape.size() < 2 || array.bytes == 0 || elements <= static_cast<double>(array.length()), "arrays");
    require(array.bytes == 0 || std::ranges::count(array.shape, 0U) == 0, "arrays");
  }
}

void validate(const Program& program, const Instruction& instruction) {
  require(instruction.op <= Op::Describe && absentOrBelow(instruction.site, program.sites.size()), "instructions");
  require(instruction.line.file < program.files.size(), "instructions");

  for (const uint32_t result : instruction.results) require(result < program.registerBytes.size(), "registers");
  for (const Operand& input : instruction.inputs) {
    require(input.kind <= Operand::Kind::Builtin, "registers");
    require(!input.isRegister() || input.value < program.registerBytes.size(), "registers");
    require(input.kind != Operand::Kind::Builtin || input.value < kBuiltinCount, "registers");
  }

  if (instruction.op == Op::Jump) require(instruction.target < program.instructions.size(), "jumps");
  if (instruction.op == Op::Bind) {
    require(instruction.target < program.variables.size() && !instruction.inputs.empty(), "variables");
  }
  if (instruction.op == Op::Describe) {
    require(!instruction.inputs.empty() && instruction.inputs[0].isRegister(), "registers");
  }
}

void validateSite(const Program& program, size_t index) {
  const Site& site = program.sites[index];
  require(site.kind < SiteKind::Count && site.line.file < program.files.size(), "sites");
  require(site.action <= index && program.sites[site.action].kind == site.kind, "sites");
  require(absentOrBelow(site.loop, program.loops.size()), "sites");
  require(absentOrBelow(site.scope, program.scopeParents.size()), "sites");
  require(site.kind != SiteKind::PartialBarrier || site.columns > 0, "sites");
  if (!site.isAccess()) return require(!site.synchronising, "sites");

  const bool atomic = site.kind == SiteKind::Atomic;
  const uint32_t widest = atomic ? 8 : 32;
  const uint32_t columns = atomic ? kAtomicResultColumn + 1 : kValueColumn + divideRoundingUp(site.bytes, 8U);
  require(std::has_single_bit(site.bytes) && site.bytes <= widest && site.columns == columns, "sites");
  require(isValid(site.type) && site.type != Scalar::Pointer, "sites");
}

void validate(const Program& program) {
  require(program.line.file < program.files.size(), "files");
  require(!program.instructions.empty() && program.instructions.back().op == Op::Exit, "instructions");
  for (const Instruction& instruction : program.instructions) validate(program, instruction);
  for (const uint8_t bytes : program.registerBytes) require(std::has_single_bit(bytes) && bytes <= 8, "registers");
  for (size_t i = 0; i < program.sites.size(); ++i) validateSite(program, i);

  // A parent comes before its children, which rules out cycles.
  for (size_t i = 0; i < program.loops.size(); ++i) require(absentOrBelow(program.loops[i].parent, i), "loops");
  for (size_t i = 0; i < program.scopeParents.size(); ++i) require(absentOrBelow(program.scopeParents[i], i), "scopes");

  for (const Variable& variable : program.variables) validate(variable.element);
  for (const Parameter& parameter : program.parameters) {
    validate(parameter.pointee);
    require(isValid(parameter.type), "parameters");
    require(uint64_t{parameter.offset} + sizeOf(parameter.type) <= program.parameterBytes, "parameters");
  }

  require(program.localBytes <= kMiB, "variables");
  validate(program.sharedArrays, {Space::Shared}, program.staticSharedBytes);
  validate(program.localArrays, {Space::Local}, program.localBytes);
}

bool isFromOneTo(uint64_t most, uint64_t number) { return number >= 1 && number <= most; }

bool couldHaveRun(const Launch& launch) {
  constexpr uint32_t kLargestBlock = 1024;
  constexpr uint32_t kLongestGridInYOrZ = 65535;
  const Dim3 grid = launch.grid;
  const Dim3 block = launch.block;

  // The single dimensions are checked too, since their product may overflow.
  const bool blockFits =
      std::max({block.x, block.y, block.z}) <= kLargestBlock && isFromOneTo(kLargestBlock, block.volume());
  const bool gridFits =
      std::max(grid.y, grid.z) <= kLongestGridInYOrZ && isFromOneTo(Limits::kMostThreads / kWarpSize, grid.volume());
  return blockFits && gridFits && uint64_t{launch.sharedBytes} + launch.program.staticSharedBytes <= kMiB;
}

void validate(const Card& card) {
  constexpr uint32_t kMostMultiprocessors = 4096;
  constexpr uint32_t kMostResidentThreads = 4096;
  require(isFromOneTo(kMostMultiprocessors, card.multiprocessors), "card");
  require(card.threads >= kWarpSize && card.threads <= kMostResidentThreads, "card");
}

void validateEvent(const LaunchRecord& record, const MemoryMap& map, const Event& event) {
  const Launch& launch = record.launch;
  require(event.site < launch.program.sites.size(), "events");
  require(record.keeps(event.block) && event.warp < launch.warpsPerBlock(), "events");
  require(event.lanes != 0 && (event.lanes & ~launch.lanesOf(event.warp)) == 0, "events");
  require(uint64_t{event.firstWord} + event.wordCount() <= record.log.words.size(), "events");

  const Site& site = launch.program.sites[event.site];
  require(event.columns == site.columns, "events");
  if (!site.isAccess()) return;

  // Every access that was not skipped must be a valid one.
  record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    if (hasLane(event.flagged, lane)) return;
    const uint64_t address = words[kAddressColumn];
    require(map.arrayAt(address) != nullptr, "addresses");
    require(isAllowed(address, site.bytes, site.accessKind(), map.placements()[rangeOf(address)]), "addresses");
  });
}

void validate(const LaunchRecord& record, const std::vector<Array>& buffers) {
  const Launch& launch = record.launch;
  validate(launch.program);
  require(launch.arguments.size() == launch.program.parameterBytes, "arguments");
  require(record.refused ? record.log.events.empty() && record.keptBlocks.empty() : couldHaveRun(launch), "launches");
  require(record.end <= RunEnd::Cancelled, "launches");

  require(std::ranges::is_sorted(record.keptBlocks), "blocks");
  require(record.keptBlocks.empty() || record.keptBlocks.back() < launch.blockCount(), "blocks");
  for (const LineCost& line : record.lineCosts) require(line.line.file < launch.program.files.size(), "costs");
  if (record.onCard) validate(record.onCard->card);
  require(!record.estimate || (record.onCard && record.estimate->isPossible()), "estimates");
  require(record.blockRuns.empty() || record.blockRuns.size() == launch.grid.volume(), "blocks");

  const MemoryMap map(launch, buffers);
  for (const Event& event : record.log.events) validateEvent(record, map, event);
}

void validate(const Contents& contents, const Array& buffer) {
  require(contents.bytes.size() == buffer.bytes && contents.defined.size() == buffer.bytes, "buffers");
}

void validateBuffers(const std::vector<Array>& buffers) {
  validate(buffers, {Space::Global, Space::Constant}, uint64_t{1} << (kRangeBits - 1));
}

void validateWrongCells(const std::vector<uint64_t>& cells, const Array& array) {
  require(std::ranges::is_sorted(cells) && (cells.empty() || cells.back() < array.cellCount()), "results");
}

/// `changes` is the number of launches or calls that the memory goes through.
void validateKernelRun(const KernelRun& run, size_t changes) {
  validateBuffers(run.buffers);
  require(changes != 0 && run.memory.size() == changes + 1, "launches");
  require(run.roles.size() == run.buffers.size(), "buffers");

  for (const MemoryImage& image : run.memory) {
    require(image.size() == run.buffers.size(), "buffers");
    for (size_t i = 0; i < run.buffers.size(); ++i) validate(image[i], run.buffers[i]);
  }
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    if (run.roles[i].expected) validate(*run.roles[i].expected, run.buffers[i]);
    validateWrongCells(run.roles[i].wrongCells, run.buffers[i]);
  }
}

void validateResult(const CheckedResult& result, size_t launches) {
  require(result.source <= CheckedResult::Source::File && !result.writes.empty(), "results");
  for (const ResultWrite& write : result.writes) require(write.launch < launches, "results");
  validateBuffers({result.array});
  if (result.wrongCells.empty()) return;

  validate(result.actual, result.array);
  validate(result.expected, result.array);
  validateWrongCells(result.wrongCells, result.array);
  require(result.columns() != 0 && result.columns() <= result.array.length(), "results");
}

void validateTimeline(const Recording& recording) {
  const ProgramTimeline& timeline = recording.program().timeline;
  const auto isTime = [](double milliseconds) { return milliseconds >= 0 && milliseconds < 1e30; };
  require(isTime(timeline.askingMilliseconds), "timeline");
  for (const TimelineLane& lane : timeline.lanes) {
    require(lane.kind <= TimelineLane::Kind::NonBlockingStream, "timeline");
  }
  for (const TimelineBuffer& buffer : timeline.buffers) {
    require(buffer.kind <= TimelineBuffer::Kind::Pinned, "timeline");
  }

  for (size_t index = 0; index < timeline.items.size(); ++index) {
    const TimelineItem& item = timeline.items[index];
    require(item.kind <= TimelineItem::Kind::LibraryCall && item.lane < timeline.lanes.size(), "timeline");
    require(absentOrBelow(item.launch, recording.launches.size()), "timeline");
    require(isTime(item.milliseconds.value_or(0)) && item.engine <= TimelineItem::Engine::Multiprocessors, "timeline");
    for (const uint32_t earlier : item.waitsFor) require(earlier < index, "timeline");
    for (const BufferUse& use : item.uses) {
      require(use.buffer < timeline.buffers.size() && use.first <= use.end, "timeline");
    }
  }
}

void validateProgramRun(const Recording& recording) {
  validateTimeline(recording);
  require(recording.program().end <= ProgramRun::End::Cancelled, "parts");
  for (const HostCall& call : recording.program().calls) {
    require(call.kind <= HostCall::Kind::Library && absentOrBelow(call.launch, recording.launches.size()), "calls");
  }

  for (const LaunchRecord& record : recording.launches) {
    const HostedLaunch& hosted = *record.hosted;
    validateBuffers(hosted.buffers);
    for (const std::vector<uint32_t>* snapshots : {&hosted.before, &hosted.after}) {
      require(snapshots->size() == hosted.buffers.size(), "buffers");
      for (size_t i = 0; i < snapshots->size(); ++i) {
        require((*snapshots)[i] < recording.program().snapshots.size(), "buffers");
        validate(recording.program().snapshots[(*snapshots)[i]], hosted.buffers[i]);
      }
    }
  }
}

}  // namespace

void validate(const Recording& recording) {
  for (const LaunchRecord& record : recording.launches) {
    require(record.hosted.has_value() == recording.isProgram(), "launches");
  }
  if (recording.isProgram()) {
    validateProgramRun(recording);
  } else {
    validateKernelRun(recording.kernels(), recording.launches.size());
  }
  if (recording.solveCall) validateKernelRun(*recording.solveCall, 1);
  for (uint32_t i = 0; i < recording.launches.size(); ++i) validate(recording.launches[i], recording.buffersOf(i));

  if (const Total* total = recording.total()) {
    require(total->buffer < recording.kernels().buffers.size(), "results");
    require(isValid(total->expected.type) && (!total->value || isValid(total->value->type)), "results");
  }
  for (const CheckedResult& result : recording.results) validateResult(result, recording.launches.size());
  for (const LaunchRecord& record : recording.launches) {
    for (const BufferWriters& writers : record.writers) {
      const uint32_t blocks = record.launch.blockCount();
      const auto exists = [&](uint32_t block) { return absentOrBelow(block, blocks); };
      require(writers.unitBytes != 0 && std::ranges::all_of(writers.blocks, exists), "writers");
    }
  }
  for (const Setting& setting : recording.settings) require(isValid(setting.value.type), "settings");

  const size_t timelineItems = recording.isProgram() ? recording.program().timeline.items.size() : 0;
  for (const Finding& finding : recording.findings) {
    require(isKnown(finding.kind) && absentOrBelow(finding.launch, recording.launches.size()), "findings");
    require(finding.severity() <= Severity::Note, "findings");
    for (const uint32_t item : finding.timelineItems) require(item < timelineItems, "findings");
  }
}

}  // namespace warpwalk
