#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/unit.hpp"

namespace warpwalk::compile {

struct Options {
  std::vector<std::string> defines;
  std::string arch = "compute_75";
  std::vector<std::string> nvccFlags;  ///< That the user builds with. Code that needs another gets a warning.
  std::vector<std::string> instances;  ///< Template kernels to instantiate, such as "sum<float, 256>".
  /// Functions with no __device__ get PTX too, where they can. nvcc still judges the code as it is.
  bool takesHostFunctions = false;
  bool optimised = false;  ///< The plain build, without debug information.
};

struct Kernels {
  std::string ptx;                ///< With portable file names.
  std::vector<SourceFile> files;  ///< The source, and then those of the user's headers that the compiler read.
  std::vector<Finding> warnings;
};

class Executable;

/// Turns the user's sources into PTX. The engine is handed one, and does not know where its answers come from.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Throws a source::CompileError, with a diagnostic for each complaint, if nvcc would refuse the source.
  virtual Kernels compileKernels(const Unit& unit, const Options& options) = 0;

  /// What a kernel needs once its PTX is assembled for a compute capability such as 90.
  virtual KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) = 0;

  /// Whether a main() is left once the preprocessor has run. If preprocessing fails, the answer is yes, and building
  /// the program then says what is wrong.
  virtual bool keepsMain(const Unit& unit, const Options& options) = 0;

  /// Builds a whole program for this machine. Throws like `compileKernels`.
  virtual std::unique_ptr<Executable> buildProgram(const std::vector<Unit>& units, const Options& options) = 0;

  /// The PTX of the one among a program's sources that has this kernel.
  virtual std::string ptxWithKernel(const std::vector<Unit>& units, const Options& options,
                                    const std::string& symbol) = 0;
};

}  // namespace warpwalk::compile
