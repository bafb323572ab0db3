#pragma once

#include <deque>
#include <map>

#include "compile/executable.hpp"
#include "ptx/module.hpp"
#include "runtime/allocations.hpp"

namespace warpwalk::runtime {

/// The device code of one source file.
struct LoadedSource {
  std::string ptx;
  ptx::Module module;
};

struct Kernel {
  const LoadedSource* source = nullptr;
  const ptx::Function* function = nullptr;
  uint32_t mostSharedBytes = 0;  ///< Of dynamic shared memory, if the program has raised that; else 0.
  std::optional<KernelResources> resources;

  /// Lowered when first asked for. Throws an Error if it is not supported.
  Program& program();
  /// The addresses of the variables that its code names.
  const std::vector<uint64_t>& variables();

 private:
  std::optional<Program> program_;
  std::vector<uint64_t> variables_;
};

/// What the program registers as it starts: its device code, and the host's names for kernels and variables.
class Modules {
 public:
  Modules(Child& child, Allocations& memory, const std::vector<SourceFile>& files)
      : child_(child), memory_(memory), files_(files) {}

  /// Reads the fat binary that `wrapper` points to, and returns a handle for the calls below.
  uint64_t load(uint64_t wrapper);
  void nameKernel(uint64_t handle, uint64_t hostFunction, const std::string& symbol);
  /// Null for a variable that the compiler dropped.
  Allocation* variable(uint64_t handle, const std::string& symbol);
  void nameVariable(uint64_t hostVariable, Allocation& variable) { variables_[hostVariable] = &variable; }

  /// Both are null for an address that names no such thing.
  Kernel* kernelAt(uint64_t hostFunction);
  Allocation* variableAt(uint64_t hostVariable);
  [[nodiscard]] std::string allPtx() const;
  /// The names of the user's kernels that none of these launches ran.
  [[nodiscard]] std::vector<std::string> kernelsBesides(const std::vector<LaunchRecord>& launches) const;

 private:
  Child& child_;
  Allocations& memory_;
  const std::vector<SourceFile>& files_;
  std::deque<LoadedSource> sources_;
  std::map<uint64_t, Kernel> kernels_;
  std::map<uint64_t, Allocation*> variables_;
};

}  // namespace warpwalk::runtime
