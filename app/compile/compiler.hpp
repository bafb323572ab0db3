#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/unit.hpp"

namespace warpwalk::compile {

/// How to compile a source.
struct Options {
  std::vector<std::string> defines;  ///< Macros, as they would follow -D.
  std::string arch = "compute_75";
  /// The flags that the user builds with. Code that needs any other flag gets a warning.
  std::vector<std::string> nvccFlags;
  /// The template kernels to instantiate, such as "sum<float, 256>".
  std::vector<std::string> instances;
  /// Whether functions without `__device__` get PTX too, where possible. nvcc must still accept the code as written.
  bool takesHostFunctions = false;
  /// Whether to make an ordinary optimised build, in place of one with debug information.
  bool optimised = false;
  /// Whether code that needs a newer architecture than `arch` is compiled for that one, with a note.
  bool mayRaiseArch = false;
  /// Whether `arch` is also raised for code that runs on older cards, but with plain copies in place of asynchronous
  /// ones.
  bool prefersAsyncCopies = false;
};

/// The device code of one source.
struct Kernels {
  std::string ptx;                ///< Its `.file` lines have been through `withPortableFileNames`.
  std::vector<SourceFile> files;  ///< The source, and then those of the user's headers that the compiler read.
  std::vector<Finding> warnings;
  std::string arch;  ///< The architecture that it was compiled for.
};

class Executable;

/// The part of a Compiler that needs a compiler for host code.
class ProgramCompiler {
 public:
  virtual ~ProgramCompiler() = default;

  /// Whether a main() is left once the preprocessor has run. If preprocessing fails, the answer is yes, and building
  /// the program then says what is wrong.
  virtual bool keepsMain(const Unit& unit, const Options& options) = 0;

  /// Builds a whole program for this machine. Throws like Compiler::compileKernels.
  virtual std::unique_ptr<Executable> buildProgram(const std::vector<Unit>& units, const Options& options) = 0;

  /// Returns the PTX of whichever of a program's sources has this kernel, or "" if none has.
  virtual std::string ptxWithKernel(const std::vector<Unit>& units, const Options& options,
                                    const std::string& symbol) = 0;
};

/// Turns the user's sources into PTX. The engine is handed one, and does not know where its answers come from.
class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Compiles a source's device code. Throws a source::CompileError with the diagnostics if nvcc would refuse it.
  virtual Kernels compileKernels(const Unit& unit, const Options& options) = 0;

  /// Returns the resources that a kernel needs once its PTX is assembled for a compute capability, such as 90.
  virtual KernelResources resourcesOf(const std::string& ptx, const std::string& symbol, uint32_t capability) = 0;

  /// Null if it compiles device code alone. A source's host code is then set aside, and nothing is a whole program.
  virtual ProgramCompiler* programs() { return nullptr; }
};

}  // namespace warpwalk::compile
