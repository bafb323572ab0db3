#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/front_ends.hpp"
#include "compile/toolkit.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

/// Where the copy of the source goes, below the scratch folder. It lies so deep that `#include "../x.h"` does not find
/// a stranger's file among the temporary ones, and goes on to the source's own folder.
fs::path placeOfCopy(const Unit& unit, Goal goal) {
  ptrdiff_t depth = 0;
  for (const fs::path include : source::scanSource(unit.source.text).includes) {
    depth = std::max(depth, std::ranges::count(include, ".."));
  }
  fs::path place;
  for (; depth > 0; --depth) place /= "below";

  // Only a whole program has plain C and C++, which nvcc tells by the extension.
  const fs::path extension = goal == Goal::Object ? unit.path.extension() : ".cu";
  if (extension == ".c") return place / "unit.c";
  return place / (extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "unit.cpp" : "unit.cu");
}

/// nvcc hands its arguments to a shell. What is the user's text therefore goes to the preprocessor in a file.
std::string preprocessorOptions(const Unit& unit, const Options& options, Goal goal) {
  std::string text;
  const auto add = [&](const std::string& option) {
    text += fmt::format("\"{}\"\n", replaced(replaced(option, "\\", "\\\\"), "\"", "\\\""));
  };
  for (const fs::path& folder : unit.folders) add("-I" + folder.string());
  for (const std::string& define : options.defines) add("-D" + define);
  // By itself nvcc would preprocess for the device, and main() is the host's.
  if (goal == Goal::Preprocessed) add("-U__CUDA_ARCH__");
  // It lists each header that it reads.
  add("-H");
  return text;
}

/// Takes the list of headers out of the messages. Each is on a line that begins with a dot for each level.
Outcome withInputsApart(std::string_view messages, const fs::path& scratch) {
  Outcome outcome;
  bool inAdvice = false;
  for (const std::string& line : linesOf(messages)) {
    const size_t dots = line.find_first_not_of('.');
    const bool listed = dots != 0 && dots != line.npos && line[dots] == ' ';
    // After the list, it names the headers that have no include guard.
    std::error_code ignored;
    inAdvice = line.starts_with("Multiple include guards") || (inAdvice && is_regular_file(scratch / line, ignored));
    if (!listed && !inAdvice) outcome.messages += line + '\n';

    const std::string path = listed ? line.substr(dots + 1) : "";
    if (path.starts_with('/')) outcome.inputs.insert(path);
  }
  return outcome;
}

/// -H leaves out what nvcc includes before the source, though a user's header may stand in for one of those. The rules
/// for make, which each pass of the preprocessor appends to one file, name them too.
void addUsersHeadersOfRules(Outcome& outcome, const std::string& rules, const Unit& unit) {
  // A line break stands for an escaped space until the names are apart.
  const std::string names = replaced(replaced(replaced(rules, "\\\n", " "), "\n", " "), "\\ ", "\n");
  for (const std::string& name : split(names, ' ')) {
    const std::string path = replaced(replaced(replaced(name, "\n", " "), "\\#", "#"), "$$", "$");
    const auto holdsIt = [&](const fs::path& folder) { return path.starts_with((folder / "").string()); };
    std::error_code ignored;
    if (std::ranges::any_of(unit.folders, holdsIt) && isUsersHeader(path) && fs::is_regular_file(path, ignored)) {
      outcome.inputs.insert(path);
    }
  }
}

}  // namespace

Outcome runNvcc(const Unit& unit, const Options& options, Goal goal, const Flags& flags) {
  const ScratchFolder scratch;
  const fs::path copy = placeOfCopy(unit, goal);
  std::string source = fmt::format("#line 1 {:?}\n{}\n", unit.source.name, unit.source.text);
  for (size_t i = 0; i < options.instances.size(); ++i) {
    source += fmt::format("void* warpwalk_instance_{} = reinterpret_cast<void*>(&{});\n", i, options.instances[i]);
  }
  create_directories(scratch.path() / copy.parent_path());
  writeFile(scratch.path() / copy, source);
  writeFile(scratch.path() / "options", preprocessorOptions(unit, options, goal));
  fs::copy_file(runtimeFile(kRemovedCallsHeader), scratch.path() / kRemovedCallsHeader);

  const char* what = goal == Goal::Preprocessed ? "-E" : goal == Goal::Ptx ? "-ptx" : "-c";
  Flags command{
      toolkit().programFolder / "nvcc", what, copy, "-o", "output", "-arch=" + options.arch, "-Xcompiler=@options"};
  if (goal == Goal::Object) command.insert(command.end(), {"-g", "--no-compress", "-code=" + options.arch});
  if (!options.optimised) command.emplace_back("-G");
  if (const auto host = toolkit().programFolder / "g++"; exists(host)) command.push_back("-ccbin=" + host.string());
  std::ranges::copy_if(flags, std::back_inserter(command),
                       [&](const std::string& flag) { return !flag.starts_with("-std=") || copy.extension() != ".c"; });

  writeFile(scratch.path() / "rules", "");
  const ToolRun run = runTool(command, scratch.path(), {{"SUNPRO_DEPENDENCIES", "rules"}});
  Outcome outcome = withInputsApart(run.messages, scratch.path());
  addUsersHeadersOfRules(outcome, readFile(scratch.path() / "rules"), unit);
  std::erase_if(outcome.inputs, [&](const std::string& path) { return path.starts_with(scratch.path().string()); });
  outcome.messages =
      replaced(outcome.messages, fmt::format("{:?}", copy.string()), fmt::format("{:?}", unit.source.name));
  if (run.worked) outcome.output = readFile(scratch.path() / "output");
  return outcome;
}

}  // namespace warpwalk::compile
