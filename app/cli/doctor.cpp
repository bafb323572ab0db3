#include <fmt/format.h>

#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/say.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::cli {
namespace {

/// Prints one line of the report, and the remedy if the part is not good.
void report(std::string_view part, bool good, std::string_view found, std::string_view remedy = "") {
  say("{:8} {:12} {}\n", good ? "ok" : "missing", part, found);
  if (!good) say("{:21} {}\n", "", remedy);
}

/// Runs a lesson on a device. Returns whether it gave the right result.
bool reportRun(engine::Engine& engine, std::string_view part, DeviceKind device) {
  try {
    const Recording recording = engine.run({.target = "grid-stride", .device = device}, engine::Engine::Keep::Findings);
    const bool right = !recording.hasErrors();
    report(part, right,
           right ? "a test kernel compiled and gave the right result" : "a test kernel gave a wrong result",
           "Please report this as a bug.");
    return right;
  } catch (const std::exception& error) {
    report(part, false, error.what(), "Install warpwalk again. In a checkout, delete .toolchain and start ./run.");
    return false;
  }
}

/// Returns whether kernels can be compiled.
bool reportCompiler() {
  try {
    const compile::Toolkit& toolkit = compile::toolkit();
    report("compiler", true, fmt::format("NVRTC {}, in {}", toolkit.version(), toolkit.libraryFolder.string()));
    const bool hasNvcc = toolkit.hasProgram("nvcc");
    report("nvcc", hasNvcc, hasNvcc ? (toolkit.programFolder / "nvcc").string() : "none of that version",
           "Only whole programs, and files with host code or C++ library headers, need it. " +
               compile::howToInstallToolkit());
    return true;
  } catch (const Error& error) {
    report("compiler", false, error.what(), "Until then, warpwalk can only play recordings.");
    return false;
  }
}

/// Only warpwalk-gui links OpenGL, so this runs it in one of its probing modes, and reports its last line.
void reportGraphics(std::string_view part, const std::string& mode, std::string_view remedy) {
  std::string said;
  std::string complaint;
  const std::vector<std::string> command{(programFolder() / "warpwalk-gui").string(), mode};
  reproc::options options;
  options.redirect.err.type = reproc::redirect::pipe;
  const auto [status, error] =
      reproc::run(command, options, reproc::sink::string(said), reproc::sink::string(complaint));
  if (error) {
    report(part, false, "warpwalk-gui did not start: " + error.message(), remedy);
    return;
  }

  // The newline ensures that there is a last line.
  const bool good = status == 0;
  report(part, good, linesOf("\n" + (good ? said : complaint)).back(), remedy);
}

}  // namespace

bool printDoctor(engine::Engine& engine) {
  if (!reportCompiler()) return false;

  const bool runs = reportRun(engine, "interpreter", DeviceKind::Cpu);
  const Gpu* gpu = engine.devices().gpu();
  report("driver, GPU", gpu != nullptr, gpu != nullptr ? gpu->card().name : engine.devices().whyNoGpu(),
         "Kernels run on the interpreter. For a GPU, you need NVIDIA's driver 580 or later and a Turing card or a "
         "newer one.");
  if (gpu != nullptr) reportRun(engine, "GPU run", DeviceKind::Gpu);

  if (!exists(programFolder() / "warpwalk-gui")) {
    report("window", false, "this build has neither the window nor `render`",
           "`warpwalk serve` shows the window in a browser.");
    return runs;
  }
  reportGraphics("OpenGL", "probe-render", "`render` needs EGL with OpenGL 3.3, which Mesa provides.");
  reportGraphics("window", "probe-window",
                 "The window needs a desktop with OpenGL 3.3. The other commands work without one.");
  return runs;
}

}  // namespace warpwalk::cli
