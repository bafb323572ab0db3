#include "engine/whole_program.hpp"

#include "base/error.hpp"
#include "runtime/run_program.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::engine {

std::vector<compile::Unit> unitsOf(const protocol::Request& request, compile::FileLog* log) {
  const auto unitAt = [&](const std::string& path, const std::optional<std::string>& edited) {
    const uint64_t mostBytes = request.limits.sourceBytes;
    return compile::readUnit(path, readSource(path, mostBytes, edited), request.includeFolders, mostBytes, log);
  };
  std::vector<compile::Unit> units{unitAt(request.target, request.editedSource)};
  for (const std::string& path : request.moreSources) {
    // As in `warpwalk *`: a header is compiled where it is included.
    if (path.ends_with(".h") || path.ends_with(".cuh") || path.ends_with(".hpp")) continue;
    if (!path.ends_with(".cu") && !path.ends_with(".cpp") && !path.ends_with(".cc") && !path.ends_with(".cxx") &&
        !path.ends_with(".c")) {
      fail("{} is no source file. A program's own arguments go after --", path);
    }
    units.push_back(unitAt(path, std::nullopt));
  }
  return units;
}

compile::Options compileOptionsOf(const protocol::Request& request) {
  compile::Options options{.defines = request.defines, .nvccFlags = request.nvccFlags};
  if (request.arch) options.arch = *request.arch;
  return options;
}

Recording runWholeProgram(compile::Compiler& compiler, const protocol::Request& request, Device& device,
                          runtime::Settings settings, Console& console, compile::FileLog& log) {
  if (request.choiceFor(0) != protocol::LaunchChoice{} || !request.settings.empty() || !request.shapes.empty() ||
      request.variant) {
    fail(
        "a whole program makes its own launches, so options that change a launch do not apply. To run one kernel "
        "alone, give only its file, and name it with --kernel");
  }
  const std::vector<compile::Unit> units = unitsOf(request, &log);
  const auto mainIn = [](const compile::Unit& unit) { return source::scanSource(unit.source.text).main; };
  const auto main = std::ranges::max_element(units, {}, mainIn);
  if (mainIn(*main) == source::MainFunction::Absent) {
    fail("several source files must be one program, and none of these has a main()");
  }

  const compile::Options options = compileOptionsOf(request);
  console.onProgress({RunStatus::Phase::Compiling});
  std::unique_ptr<compile::Executable> program;
  try {
    program = compiler.buildProgram(units, options);
  } catch (const Error&) {
    // Ctrl+C ends the compiler too.
    if (!console.cancelled) throw;
  }
  if (console.cancelled) fail("the run was cancelled before the program had started");

  // Some programs look for their data beside the name that they were started by.
  settings.arguments = {std::filesystem::path(main->path).replace_extension().string()};
  settings.arguments.insert(settings.arguments.end(), request.arguments.begin(), request.arguments.end());
  settings.folder = request.folder.value_or("");
  settings.arch = options.arch;
  settings.scalesPasses = request.maxPasses == RunLimits{}.passesPerBlock;
  settings.limits.cancelled = &console.cancelled;
  settings.sizeLimits = request.limits;
  settings.focus = request.focus;
  return runtime::runProgram(*program, device, settings, console);
}

}  // namespace warpwalk::engine
