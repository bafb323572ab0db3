#include "trace/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.hpp"
#include "trace/collective/matrix.hpp"
#include "trace/mnemonic.hpp"

namespace warpwalk {
namespace {

struct BuiltinNames {
  std::string_view ptx;
  std::string_view source;
};

/// One row for each Builtin, in the order of their numbers.
constexpr std::array<BuiltinNames, kBuiltinCount> kBuiltins{{
    {"%tid.x", "threadIdx.x"},
    {"%tid.y", "threadIdx.y"},
    {"%tid.z", "threadIdx.z"},
    {"%ntid.x", "blockDim.x"},
    {"%ntid.y", "blockDim.y"},
    {"%ntid.z", "blockDim.z"},
    {"%ctaid.x", "blockIdx.x"},
    {"%ctaid.y", "blockIdx.y"},
    {"%ctaid.z", "blockIdx.z"},
    {"%nctaid.x", "gridDim.x"},
    {"%nctaid.y", "gridDim.y"},
    {"%nctaid.z", "gridDim.z"},
    {"%laneid", "laneid"},
    {"%lanemask_eq", "lanemask_eq"},
    {"%lanemask_lt", "lanemask_lt"},
    {"%lanemask_le", "lanemask_le"},
    {"%lanemask_gt", "lanemask_gt"},
    {"%lanemask_ge", "lanemask_ge"},
    {"%dynamic_smem_size", "dynamic_smem_size"},
    {"%envreg2", "envreg2"},
}};

WarpOperation warpOperationIn(const Mnemonic& mnemonic) {
  const std::string& base = mnemonic.base();
  if (base == "bar") return WarpOperation::SyncWarp;
  if (base == "shfl") return WarpOperation::Shuffle;
  if (base == "match") return WarpOperation::Match;
  if (base == "redux") return WarpOperation::Reduce;
  if (base == "activemask") return WarpOperation::ActiveMask;
  return isMatrixMnemonic(base) ? WarpOperation::Matrix : WarpOperation::Vote;
}

ShuffleMode shuffleModeIn(const Mnemonic& mnemonic) {
  if (mnemonic.has("up")) return ShuffleMode::Up;
  if (mnemonic.has("down")) return ShuffleMode::Down;
  if (mnemonic.has("bfly")) return ShuffleMode::Butterfly;
  return ShuffleMode::Index;
}

MemoryScope memoryScopeIn(const Mnemonic& mnemonic) {
  if (mnemonic.has("cta")) return MemoryScope::Block;
  return mnemonic.has("sys") ? MemoryScope::System : MemoryScope::Device;
}

}  // namespace

SiteOperation SiteOperation::decode(SiteKind kind, std::string_view text) {
  switch (kind) {
    case SiteKind::Collective: {
      const Mnemonic mnemonic(text);
      return {.warp = warpOperationIn(mnemonic), .shuffleMode = shuffleModeIn(mnemonic)};
    }
    case SiteKind::Load:
    case SiteKind::Store: {
      const bool continues = text == kRestOfMatrixRequest;
      return {.role = text.empty() ? SyncRole::None : syncRoleIn(text),
              .movesMatrix = continues || isMatrixMnemonic(text),
              .continuesRequest = continues};
    }
    case SiteKind::Fence: return {.fenceScope = memoryScopeIn(Mnemonic(text))};
    case SiteKind::PrintArgument: return {.printsLetter = text == kPrintedLetter};
    case SiteKind::Trap: return {.callsNoFunction = text == kCallsAFunction, .role = syncRoleIn(text)};
    case SiteKind::Stalled: return {.overflowsStack = !text.empty()};
    case SiteKind::CopyGroup: return {.role = syncRoleIn(text), .groupsLeft = groupsLeftIn(text)};
    case SiteKind::Atomic:
    case SiteKind::Barrier:
    case SiteKind::PartialBarrier: return {.role = text.empty() ? SyncRole::None : syncRoleIn(text)};
    default: return {};
  }
}

std::string_view ptxNameOf(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).ptx; }
std::string_view sourceNameOf(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).source; }

std::string_view verbOf(const Site& site) {
  if (site.kind == SiteKind::Load) return "reads";
  return site.kind == SiteKind::Store ? "writes" : "atomically changes";
}

const char* actionOf(const Site& site) {
  switch (site.kind) {
    case SiteKind::Load: return "read";
    case SiteKind::Store: return "write";
    case SiteKind::Atomic: return "atomic";
    case SiteKind::Barrier:
    case SiteKind::PartialBarrier:
    case SiteKind::PhaseWait: return "barrier";
    case SiteKind::CopyGroup: return site.operation.role == SyncRole::CommitCopies ? "commit" : "wait";
    case SiteKind::Collective:
      if (site.isShuffle()) return "shuffle";
      if (site.isMatrixCollective()) return "matrix";
      return site.isSyncWarp() ? "sync" : "vote";
    case SiteKind::Fence: return "fence";
    case SiteKind::Branch: return "test";
    case SiteKind::Statement: return "set";
    case SiteKind::Print: return "printf";
    default: return "stop";
  }
}

Array Variable::asArray() const {
  Array array{.name = name, .space = Space::Local, .element = element};
  if (length != 0) array.shape = {length};
  array.bytes = uint64_t{element.size} * std::max(length, 1U);
  return array;
}

std::string Program::placeOf(SourceLine place) const { return fmt::format("{}:{}", files.at(place.file), place.line); }

void Program::failUnsupported(SourceLine place, std::string_view feature) const {
  throw ErrorAtLine(files.at(place.file), place.line, fmt::format("warpwalk does not support {}", feature));
}

std::string Program::lineName(SourceLine place, SourceLine reader) const {
  return fmt::format("line {}{}", place.line, place.file == reader.file ? "" : " of " + files.at(place.file));
}

bool Program::uses(Builtin builtin, bool byUser) const {
  return std::ranges::any_of(instructions, [&](const Instruction& instruction) {
    if (byUser && instruction.library) return false;
    return std::ranges::any_of(instruction.inputs, [&](const Operand& input) {
      return input.kind == Operand::Kind::Builtin && input.value == static_cast<uint64_t>(builtin);
    });
  });
}

bool Program::has(SiteKind kind) const { return std::ranges::find(sites, kind, &Site::kind) != sites.end(); }

bool Program::has(SyncRole role) const {
  return std::ranges::any_of(sites, [&](const Site& site) { return site.operation.role == role; });
}

std::vector<bool> Program::basicBlockStarts() const {
  std::vector<bool> starts(instructions.size());
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (i == 0 || instructions[i - 1].op == Op::Jump) starts[i] = true;
    if (instructions[i].op == Op::Jump) starts[instructions[i].target] = true;
  }
  return starts;
}

void Program::insertBefore(std::map<uint32_t, std::vector<Instruction>> extra) {
  std::vector<Instruction> old = std::exchange(instructions, {});
  std::vector<uint32_t> newIndex;
  for (uint32_t i = 0; i < old.size(); ++i) {
    newIndex.push_back(size32(instructions));
    if (extra.contains(i)) std::ranges::move(extra[i], std::back_inserter(instructions));
    instructions.push_back(std::move(old[i]));
  }

  for (Instruction& instruction : instructions) {
    if (instruction.op == Op::Jump) instruction.target = newIndex[instruction.target];
  }
}

bool Program::mentions(uint64_t address) const {
  return std::ranges::any_of(instructions, [&](const Instruction& instruction) {
    return std::ranges::any_of(instruction.inputs, [&](const Operand& input) {
      return input.kind == Operand::Kind::Integer && rangeOf(input.value) == rangeOf(address);
    });
  });
}

bool Program::scopeContains(uint32_t outer, uint32_t inner) const {
  while (inner != kNone && inner != outer) inner = scopeParents[inner];
  return inner == outer;
}

}  // namespace warpwalk
