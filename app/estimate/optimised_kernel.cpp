#include "estimate/optimised_kernel.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "cpu/cpu_device.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/fused_products.hpp"
#include "ptx/lower.hpp"

namespace warpwalk::estimate {
namespace {

/// The optimised module's variables are numbered from here, so that no ordinary constant is taken for an address.
constexpr uint32_t kFirstOwnBuffer = 0x1b3a57;

/// The symbol of what has internal linkage differs between builds, so the name in the source may have to do.
const std::string& symbolIn(const ptx::Module& module, const Program& recorded) {
  if (module.findFunction(recorded.symbol) != nullptr) return recorded.symbol;
  for (const ptx::Function& function : module.syntax().functions) {
    const bool takesTheSame = function.parameterOffsets().back() == recorded.parameterBytes;
    if (function.entry && takesTheSame && ptx::plainName(function.name) == recorded.name) return function.name;
  }
  fail("the optimised build has no kernel {}", recorded.name);
}

std::optional<uint64_t> addressIn(const ptx::Module& module, const ptx::ModuleVariable& variable) {
  // Each build numbers its string constants anew.
  if (variable.symbol.starts_with('$')) return std::nullopt;
  if (const std::optional<uint64_t> address = module.addressOf(variable.symbol)) return address;

  const auto namesake = std::ranges::find_if(module.variables(), [&](const ptx::ModuleVariable& each) {
    return ptx::plainName(each.symbol) == variable.array.name && each.array.bytes == variable.array.bytes;
  });
  return namesake != module.variables().end() ? module.addressOf(namesake->symbol) : std::nullopt;
}

}  // namespace

OptimisedKernel::OptimisedKernel(std::string_view ptx, const Program& recorded, const ptx::Module& debugModule) {
  const ptx::Module module(ptx, kFirstOwnBuffer);
  program_ = ptx::lower(module, symbolIn(module, recorded));
  ptx::fuseProducts(program_);
  cpu::requireSupported(program_);

  for (const Instruction& instruction : program_.instructions) {
    for (const Operand& input : instruction.inputs) {
      const ptx::ModuleVariable* variable =
          input.kind == Operand::Kind::Integer ? module.variableAt(input.value) : nullptr;
      if (variable == nullptr || variables_.contains(rangeOf(input.value))) continue;
      variables_[rangeOf(input.value)] = {*variable, addressIn(debugModule, *variable)};
    }
  }
}

OptimisedLaunch::OptimisedLaunch(const OptimisedKernel& kernel, const LaunchState& state)
    : launch{kernel.program_,          state.launch.grid,      state.launch.block,
             state.launch.sharedBytes, state.launch.arguments, state.launch.cooperative},
      state_(state),
      ownBufferCount_(state.buffers.size()) {
  // A variable is the recorded launch's where that can reach it, and otherwise a new buffer.
  std::vector<uint32_t> reachable = state.reachable;
  std::map<uint64_t, uint64_t> addresses;
  for (const auto& [range, variable] : kernel.variables_) {
    const std::optional<uint64_t>& recorded = variable.recordedAddress;
    if (recorded && std::ranges::binary_search(state.reachable, arrayIndexOf(*recorded))) {
      addresses[range] = *recorded;
      continue;
    }
    reachable.push_back(append(state.buffers, variable.own.array));
    state.memory.push_back(Contents::holding(variable.own.initial));
    addresses[range] = baseOf(variable.own.array.space, reachable.back());
  }

  for (Instruction& instruction : launch.program.instructions) {
    for (Operand& input : instruction.inputs) {
      if (input.kind != Operand::Kind::Integer || !addresses.contains(rangeOf(input.value))) continue;
      input.value = addresses[rangeOf(input.value)] + offsetOf(input.value);
    }
  }
  map.assign(launch, state.buffers, std::move(reachable));
}

OptimisedLaunch::~OptimisedLaunch() {
  state_.buffers.resize(ownBufferCount_);
  state_.memory.resize(ownBufferCount_);
}

}  // namespace warpwalk::estimate
