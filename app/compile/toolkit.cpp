#include "compile/toolkit.hpp"

#include <fmt/format.h>

#include <map>
#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include <unistd.h>
#include <algorithm>
#include "base/error.hpp"
#include "base/files.hpp"

namespace warpwalk::compile {

std::string Toolkit::version() const { return fmt::format("{}.{}", major, minor); }

bool Toolkit::hasProgram(std::string_view name) const {
  std::error_code ignored;
  return !programFolder.empty() && exists(programFolder / name, ignored);
}

bool Toolkit::hasHeader(const std::string& name) const {
  return std::ranges::any_of(includeFolders, [&](const std::filesystem::path& folder) {
    std::error_code ignored;
    return exists(folder / name, ignored) || exists(folder / "cccl" / name, ignored);
  });
}

std::string hostTool(const std::string& name) {
  const std::string own = "x86_64-conda-linux-gnu-" + name;
  return toolkit().hasProgram(own) ? (toolkit().programFolder / own).string() : name;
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

  // reproc would add ours after the user's of the same names, and a tool takes the first that it finds.
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != text.npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  process.env.behavior = reproc::env::empty;
  process.env.extra = variables;

  const auto [status, error] = reproc::run(command, process, reproc::sink::string(run.messages), reproc::sink::null);
  if (error) fail("{} did not start: {}", command[0], error.message());
  run.worked = status == 0;
  return run;
}

}  // namespace warpwalk::compile
