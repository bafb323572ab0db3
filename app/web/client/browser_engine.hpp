#pragma once

#include "engine/local_backend.hpp"
#include "web/bundle.hpp"
#include "web/compiling/job_compiler.hpp"

namespace warpwalk::web {

/// The engine as a browser has it: the interpreter, and whatever compiler the hosting gives. It blocks while it fetches
/// PTX.
struct BrowserEngine {
  explicit BrowserEngine(Hosting hosting);

  JobCompiler compiler;
  engine::LocalBackend backend;
};

}  // namespace warpwalk::web
