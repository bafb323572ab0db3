#include "trace/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace warpwalk {
namespace {

struct BuiltinNames {
  std::string_view ptx;
  std::string_view source;
};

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
}};

}  // namespace

std::string_view ptxNameOf(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).ptx; }
std::string_view sourceNameOf(Builtin builtin) { return kBuiltins.at(static_cast<size_t>(builtin)).source; }

std::string_view verbOf(const Site& site) {
  return site.kind == SiteKind::Load ? "reads" : site.kind == SiteKind::Store ? "writes" : "atomically changes";
}

const char* actionOf(const Site& site) {
  switch (site.kind) {
    case SiteKind::Load: return "read";
    case SiteKind::Store: return "write";
    case SiteKind::Atomic: return "atomic";
    case SiteKind::Barrier: return "barrier";
    case SiteKind::Collective: return site.isShuffle() ? "shuffle" : site.isSyncWarp() ? "sync" : "vote";
    case SiteKind::Fence: return "fence";
    case SiteKind::Branch: return "test";
    case SiteKind::Statement: return "set";
    case SiteKind::Print: return "printf";
    default: return "stop";
  }
}

Array Variable::asArray() const {
  return {name, Space::Local, element, length == 0 ? std::vector<uint64_t>{} : std::vector<uint64_t>{length},
          uint64_t{element.size} * std::max(length, 1U)};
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
    return !(byUser && instruction.library) && std::ranges::any_of(instruction.inputs, [&](const Operand& input) {
      return input.kind == Operand::Kind::Builtin && input.value == static_cast<uint64_t>(builtin);
    });
  });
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
