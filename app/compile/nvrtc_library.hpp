#pragma once

#include <map>

#include "compile/front_ends.hpp"

namespace warpwalk::compile {

/// All that NVRTC is given for one compilation.
struct NvrtcJob {
  std::string name;
  std::string text;
  Flags flags;
  std::map<std::string, std::string> headers;  ///< Texts by the names that include them.
  std::vector<std::string> instances;          ///< The templates to instantiate.
};

/// Compiles with the toolkit's NVRTC, which is loaded when it is first needed. The output is the PTX.
CompileResult compileByNvrtc(const NvrtcJob& job);

}  // namespace warpwalk::compile
