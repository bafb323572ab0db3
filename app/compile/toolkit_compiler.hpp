#pragma once

#include "compile/compiler.hpp"

namespace warpwalk::compile {

/// The Compiler that uses this machine's CUDA Toolkit: NVRTC where that is enough, and otherwise nvcc. Its results are
/// cached on disk, and any thread may use it.
class ToolkitCompiler final : public Compiler, public ProgramCompiler {
 public:
  Kernels compileKernels(const Unit& unit, const Options& options) override;
  KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) override;
  ProgramCompiler* programs() override { return this; }

  bool keepsMain(const Unit& unit, const Options& options) override;
  std::unique_ptr<Executable> buildProgram(const std::vector<Unit>& units, const Options& options) override;
  std::string ptxWithKernel(const std::vector<Unit>& units, const Options& options, const std::string& symbol) override;
};

/// The Compiler that uses NVRTC and ptxas alone, and so needs no compiler for host code.
/// The toolkit's `cuda::std` stands in for the C++ library.
class NvrtcCompiler final : public Compiler {
 public:
  Kernels compileKernels(const Unit& unit, const Options& options) override;
  KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) override;
};

}  // namespace warpwalk::compile
