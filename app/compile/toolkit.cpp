#include "compile/toolkit.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <map>
#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include "base/error.hpp"
#include "base/files.hpp"

namespace warpwalk::compile {

const Toolkit& toolkit() {
  static const Toolkit found = [] {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);

    // Find NVRTC's library by the address of one of its strings. A function's address may be a stub in this program.
    Dl_info library{};
    dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &library);

    // Both NVIDIA's installer and conda-forge put the library in ROOT/targets/x86_64-linux/lib.
    const auto target = std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
    return Toolkit{fmt::format("{}.{}", major, minor), target / "include", target.parent_path().parent_path() / "bin"};
  }();
  return found;
}

std::string hostTool(const std::string& name) {
  const std::filesystem::path own = toolkit().programFolder / ("x86_64-conda-linux-gnu-" + name);
  return exists(own) ? own.string() : name;
}

std::filesystem::path runtimeFile(std::string_view name) { return dataFolder() / "runtime" / name; }

ToolRun runTool(const std::vector<std::string>& command, const std::filesystem::path& folder,
                std::map<std::string, std::string> variables) {
  ToolRun run;
  reproc::options process;
  process.working_directory = folder.c_str();
  process.redirect.in.type = reproc::redirect::discard;
  process.redirect.err.type = reproc::redirect::stdout_;

  // The messages are parsed, so they must not be translated. The tool's temporary files go into our folder, so that
  // they are deleted with it even if the tool is killed.
  variables.insert({{"LANGUAGE", "en"}, {"TMPDIR", folder}});
  process.env.extra = variables;

  const auto [status, error] = reproc::run(command, process, reproc::sink::string(run.messages), reproc::sink::null);
  if (error) fail("{} did not start: {}", command[0], error.message());
  run.worked = status == 0;
  return run;
}

}  // namespace warpwalk::compile
