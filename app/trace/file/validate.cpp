#include "trace/file/validate.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "trace/limits.hpp"
#include "trace/memory.hpp"

namespace warpwalk {
namespace {

void require(bool holds, std::string_view part) {
  if (!holds) fail("its {} do not fit together", part);
}

bool absentOrBelow(uint32_t index, size_t count) { return index == kNone || index < count; }

void validate(const ElementType& element) {
  require(element.size > 0 && !element.fields.empty(), "types");
  for (const Field& field : element.fields) {
    require(field.type <= Scalar::Pointer && uint64_t{field.offset} + field.bytes() <= element.size, "types");
    require(field.firstBit < 8 && field.firstBit + field.bitCount <= 64, "types");
  }
}

void validate(const std::vector<Array>& arrays, Space first, Space last, uint64_t storage) {
  for (const Array& array : arrays) {
    validate(array.element);
    require(array.space >= first && array.space <= last, "arrays");
    require(array.offset <= storage && array.bytes <= storage - array.offset, "arrays");
    // A matrix is drawn by its shape.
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

void validate(const Program& program) {
  require(program.line.file < program.files.size(), "files");
  require(!program.instructions.empty() && program.instructions.back().op == Op::Exit, "instructions");
  for (const Instruction& instruction : program.instructions) validate(program, instruction);
  for (const uint8_t bytes : program.registerBytes) require(std::has_single_bit(bytes) && bytes <= 8, "registers");
  for (const Site& site : program.sites) {
    require(site.kind < SiteKind::Count && site.line.file < program.files.size() &&
                site.action <= &site - program.sites.data() && program.sites[site.action].kind == site.kind &&
                absentOrBelow(site.loop, program.loops.size()) &&
                absentOrBelow(site.scope, program.scopeParents.size()),
            "sites");
    const uint32_t needed = site.kind == SiteKind::Atomic ? 4 : 1 + divideRoundingUp(site.bytes, 8U);
    require(site.isAccess()
                ? std::has_single_bit(site.bytes) && site.bytes <= (site.kind == SiteKind::Atomic ? 8 : 32) &&
                      site.type < Scalar::Pointer && site.columns == needed
                : !site.synchronising,
            "sites");
  }
  for (size_t i = 0; i < program.loops.size(); ++i) require(absentOrBelow(program.loops[i].parent, i), "loops");
  for (size_t i = 0; i < program.scopeParents.size(); ++i) require(absentOrBelow(program.scopeParents[i], i), "scopes");
  for (const Variable& variable : program.variables) validate(variable.element);
  for (const Parameter& parameter : program.parameters) {
    validate(parameter.pointee);
    require(parameter.type <= Scalar::Pointer &&
                uint64_t{parameter.offset} + sizeOf(parameter.type) <= program.parameterBytes,
            "parameters");
  }
  require(program.localBytes <= kMiB, "variables");
  validate(program.sharedArrays, Space::Shared, Space::Shared, program.staticSharedBytes);
  validate(program.localArrays, Space::Local, Space::Local, program.localBytes);
}

bool couldHaveRun(const Launch& launch) {
  const auto [grid, block] = std::pair(launch.grid, launch.block);
  return std::max({block.x, block.y, block.z}) <= 1024 && block.volume() - 1 < 1024 &&
         std::max(grid.y, grid.z) <= 65535 && grid.volume() - 1 < Limits::kMostThreads / kWarpSize &&
         uint64_t{launch.sharedBytes} + launch.program.staticSharedBytes <= kMiB;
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
  const Card& card = record.onCard ? record.onCard->card : knownCards()[0];
  require(card.multiprocessors - 1 < 4096 && card.threads >= kWarpSize && card.threads <= 4096, "card");
  require(record.blockRuns.empty() || record.blockRuns.size() == launch.grid.volume(), "blocks");
  const MemoryMap map(launch, buffers);
  for (const Event& event : record.log.events) {
    require(event.site < launch.program.sites.size() && record.keeps(event.block) &&
                event.warp < launch.warpsPerBlock() && event.lanes != 0 &&
                (event.lanes & ~launch.lanesOf(event.warp)) == 0 &&
                uint64_t{event.firstWord} + event.wordCount() <= record.log.words.size(),
            "events");
    const Site& site = launch.program.sites[event.site];
    require(event.columns == site.columns, "events");
    if (!site.isAccess()) continue;
    record.log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      const uint64_t address = words[kAddressColumn];
      require(hasLane(event.flagged, lane) ||
                  (map.arrayAt(address) != nullptr &&
                   isAllowed(address, site.bytes, site.accessKind(), map.placements()[rangeOf(address)])),
              "addresses");
    });
  }
}

void validate(const Contents& contents, const Array& buffer) {
  require(contents.bytes.size() == buffer.bytes && contents.defined.size() == buffer.bytes, "buffers");
}

void validateBuffers(const std::vector<Array>& buffers) {
  validate(buffers, Space::Global, Space::Constant, uint64_t{1} << (kRangeBits - 1));
}

void validateKernelRun(const Recording& recording) {
  const std::vector<Array>& buffers = recording.kernels().buffers;
  validateBuffers(buffers);
  require(!recording.launches.empty() && recording.kernels().memory.size() == recording.launches.size() + 1,
          "launches");
  require(recording.kernels().roles.size() == buffers.size(), "buffers");
  for (const MemoryImage& image : recording.kernels().memory) {
    require(image.size() == buffers.size(), "buffers");
    for (size_t i = 0; i < buffers.size(); ++i) validate(image[i], buffers[i]);
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (recording.kernels().roles[i].expected) validate(*recording.kernels().roles[i].expected, buffers[i]);
  }
}

void validateProgramRun(const Recording& recording) {
  require(recording.program().end <= ProgramRun::End::Cancelled, "parts");
  for (const HostCall& call : recording.program().calls) {
    require(call.kind <= HostCall::Kind::Failed && absentOrBelow(call.launch, recording.launches.size()), "calls");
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
  recording.isProgram() ? validateProgramRun(recording) : validateKernelRun(recording);
  for (uint32_t i = 0; i < recording.launches.size(); ++i) validate(recording.launches[i], recording.buffersOf(i));
  if (const Total* total = recording.total()) {
    require(total->buffer < recording.kernels().buffers.size() &&
                std::max(total->expected.type, total->value.value_or(Value{}).type) <= Scalar::Pointer,
            "results");
  }
  for (const Setting& setting : recording.settings) require(setting.value.type <= Scalar::Pointer, "settings");
  for (const Finding& finding : recording.findings) {
    require(isKnown(finding.kind) && absentOrBelow(finding.launch, recording.launches.size()), "findings");
  }
}

}  // namespace warpwalk
