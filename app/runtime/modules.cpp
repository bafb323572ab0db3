#include "runtime/modules.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "cpu/cpu_device.hpp"
#include "ptx/lower.hpp"
#include "source/facts.hpp"

namespace warpwalk::runtime {
namespace {

// nvcc registers a wrapper that points to a fat binary. Each of them begins with a magic number and a version.
constexpr uint64_t kBinaryAddressInWrapper = 8;
constexpr uint64_t kSizeInBinary = 8;
constexpr uint64_t kBinaryHeaderBytes = 16;

}  // namespace

Program& Kernel::program() {
  if (program_) return *program_;

  Program program = ptx::lower(source->module, function->name);
  cpu::requireSupported(program);
  mayOptimise_ = program.line.line != 0;
  stackBytesPerLevel_ = ptx::stackBytesPerLevel(source->module, program);

  // Lowering has turned each variable that the code names into its address.
  for (const Instruction& instruction : program.instructions) {
    for (const Operand& input : instruction.inputs) {
      const bool isVariable = input.kind == Operand::Kind::Integer && source->module.variableAt(input.value) != nullptr;
      if (isVariable && std::ranges::count(variables_, input.value) == 0) variables_.push_back(input.value);
    }
  }
  return program_.emplace(std::move(program));
}

const std::vector<uint64_t>& Kernel::variables() {
  program();
  return variables_;
}

const std::optional<KernelOnCard>& Kernel::optimised(const Settings& settings) {
  program();
  if (std::exchange(mayOptimise_, false) && settings.optimised) {
    optimised_ = settings.optimised(function->name, settings.card.value_or(usualCard()));
  }
  return optimised_;
}

void Kernel::fitStack(const Settings& settings, uint64_t limit, Dim3 grid, Dim3 block) {
  program();
  if (stackBytesPerLevel_ == 0) return;

  const uint32_t frameBytes = optimised(settings).value_or(KernelOnCard{}).resources.callFrameBytes;
  const analysis::StackPlan plan = analysis::planStack(limit, frameBytes, stackBytesPerLevel_, grid, block);
  if (plan.bytes != stack.bytes) program_ = ptx::lower(source->module, function->name, plan.bytes);
  stack = plan;
}

uint64_t Modules::load(uint64_t wrapper) {
  uint64_t binary = 0;
  uint64_t bytes = 0;
  child_.read(&binary, wrapper + kBinaryAddressInWrapper, sizeof(binary));
  child_.read(&bytes, binary + kSizeInBinary, sizeof(bytes));
  std::string text(bytes, '\0');
  child_.read(text.data(), binary + kBinaryHeaderBytes, bytes);

  // The program is built without compression, so its PTX is a plain null-terminated string in the binary.
  const size_t start = std::min(text.find(".version "), text.size());
  const std::string ptx = compile::withPortableFileNames(text.c_str() + start, files_);

  const LoadedSource& source = sources_.emplace_back(ptx, ptx::Module(ptx, memory_.count(), source::factsOf(files_)));
  for (const ptx::ModuleVariable& variable : source.module.variables()) {
    memory_.addVariable(variable.array, variable.initial);
  }
  // A handle is an index plus one, so that none is null.
  return sources_.size();
}

void Modules::nameKernel(uint64_t handle, uint64_t hostFunction, const std::string& symbol) {
  const LoadedSource& source = sources_.at(handle - 1);
  if (const ptx::Function* function = source.module.findFunction(symbol)) {
    kernels_[hostFunction].source = &source;
    kernels_[hostFunction].function = function;
  }
}

Allocation* Modules::variable(uint64_t handle, const std::string& symbol) {
  return memory_.near(sources_.at(handle - 1).module.addressOf(symbol).value_or(0));
}

Kernel* Modules::kernelAt(uint64_t hostFunction) {
  const auto kernel = kernels_.find(hostFunction);
  return kernel != kernels_.end() ? &kernel->second : nullptr;
}

Allocation* Modules::variableAt(uint64_t hostVariable) {
  const auto variable = variables_.find(hostVariable);
  return variable != variables_.end() ? variable->second : nullptr;
}

std::vector<std::string> Modules::kernelsBesides(const std::vector<LaunchRecord>& launches) const {
  // All the instances of a template count as one kernel.
  const auto withoutArguments = [](const std::string& name) { return name.substr(0, name.find('<')); };
  std::set<std::string> seen;
  for (const LaunchRecord& record : launches) seen.insert(withoutArguments(record.launch.program.name));

  std::vector<std::string> names;
  for (const LoadedSource& source : sources_) {
    for (const ptx::UserFunction& function : source.module.userFunctions()) {
      std::string name = withoutArguments(function.name);
      if (function.kernel && seen.insert(name).second) names.push_back(std::move(name));
    }
  }
  return names;
}

std::string Modules::allPtx() const {
  std::string ptx;
  for (const LoadedSource& source : sources_) ptx += source.ptx;
  return ptx;
}

}  // namespace warpwalk::runtime
