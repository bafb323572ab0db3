#pragma once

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

/// Results are cached on disk. What nvcc would refuse is thrown as an Error with the compiler's message.
Kernels compileKernels(const Unit& unit, const Options& options);

/// Whether a main() is left once the preprocessor has run. If that fails it is true, and the build will say why.
bool keepsMain(Unit unit, const Options& options);

}  // namespace warpwalk::compile
