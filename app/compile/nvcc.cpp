#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/front_ends.hpp"
#include "compile/missing_headers.hpp"
#include "compile/toolkit.hpp"

#include "source/device_part.hpp"
#include "source/source_scan.hpp"

namespace warpwalk::compile {

namespace fs = std::filesystem;

namespace {

/// Returns where the copy of the source goes, relative to the scratch folder. It lies deep enough that
/// `#include "../x.h"` cannot find someone else's temporary file, and so goes on to search the source's own folder.
fs::path placeOfCopy(const Unit& unit, Goal goal) {
  ptrdiff_t depth = 0;
  for (const fs::path include : source::scanSource(unit.source.text).includes) {
    depth = std::max(depth, std::ranges::count(include, ".."));
  }
  fs::path place;
  for (; depth > 0; --depth) place /= "below";

  // Only a whole program can have sources in plain C or C++, which nvcc tells by their extension.
  const fs::path extension = goal == Goal::Object ? unit.path.extension() : ".cu";
  if (extension == ".c") return place / "unit.c";
  if (extension == ".cpp" || extension == ".cc" || extension == ".cxx") return place / "unit.cpp";
  return place / "unit.cu";
}

/// Writes a substitute for each header that `flags` say is missing, and replaces those flags by the ones that let nvcc
/// find the substitutes. A header with an absolute path can have none, so its #include is taken out of `text`.
Flags withSubstitutes(const Flags& flags, const fs::path& scratch, std::string& text) {
  Flags result;
  for (const std::string& flag : flags) {
    const std::optional<std::string> header = headerOfFlag(flag);
    if (!header) {
      result.push_back(flag);
    } else if (fs::path(*header).is_absolute()) {
      text = replaced(replaced(text, '"' + *header + '"', "<stddef.h>"), '<' + *header + '>', "<stddef.h>");
    } else {
      // The folder lies so deep that no ".." in the name leads out of the scratch folder.
      fs::path folder = "substitutes";
      for (auto depth = std::ranges::count(fs::path(*header), ".."); depth > 0; --depth) folder /= "below";
      std::error_code ignored;
      create_directories(scratch / folder, ignored);
      create_directories((scratch / folder / *header).parent_path(), ignored);
      tryWriteFile(scratch / folder / *header, substituteFor(*header, ""));
      result.push_back("-Xcompiler=-idirafter," + folder.string());
      if (header == source::kLoadInlineHeader) result.push_back("--pre-include=" + *header);
    }
  }
  return result;
}

/// Returns the text that nvcc compiles: the source under its own name, and a use of each template that is to be
/// instantiated.
std::string textOfCopy(const Unit& unit, const Options& options) {
  std::string text = fmt::format("#line 1 {:?}\n{}\n", unit.source.name, unit.source.text);
  for (size_t i = 0; i < options.instances.size(); ++i) {
    text += fmt::format("void* warpwalk_instance_{} = reinterpret_cast<void*>(&{});\n", i, options.instances[i]);
  }
  return text;
}

/// Returns the text of a response file for the preprocessor. Options with the user's text must go there, since nvcc
/// passes its own arguments through a shell.
std::string preprocessorOptions(const Unit& unit, const Options& options, Goal goal) {
  std::string text;
  const auto add = [&](const std::string& option) {
    text += fmt::format("\"{}\"\n", replaced(replaced(option, "\\", "\\\\"), "\"", "\\\""));
  };

  for (const fs::path& folder : unit.folders) add("-I" + folder.string());
  // nvcc knows only the headers that lie beside it.
  if (toolkit().includeFolders.size() > 1) {
    for (const fs::path& folder : toolkit().includeFolders) {
      add("-isystem" + folder.string());
      add("-isystem" + (folder / "cccl").string());
    }
  }
  add("-idirafter" + runtimeFile(kLibraryHeaders).string());
  for (const std::string& define : options.defines) add("-D" + define);
  // By default nvcc preprocesses for the device, but main() is host code.
  if (goal == Goal::Preprocessed) add("-U__CUDA_ARCH__");
  // This makes the preprocessor list each header that it reads.
  add("-H");
  return text;
}

const char* flagOfGoal(Goal goal) {
  switch (goal) {
    case Goal::Preprocessed: return "-E";
    case Goal::Ptx: return "-ptx";
    case Goal::Object: return "-c";
  }
  return "";
}

/// The command that compiles `copy` to the file "output", with the response file "options".
Flags nvccCommand(const fs::path& copy, const Options& options, Goal goal, const Flags& flags) {
  Flags command{toolkit().programFolder / "nvcc", flagOfGoal(goal),     copy, "-o", "output",
                "-arch=" + options.arch,          "-Xcompiler=@options"};
  // An object file needs the host code's line numbers, and PTX that the runtime can read as plain text.
  if (goal == Goal::Object) command.insert(command.end(), {"-g", "--no-compress", "-code=" + options.arch});
  if (!options.optimised) command.emplace_back("-G");
  if (toolkit().hasProgram("g++")) command.push_back("-ccbin=" + (toolkit().programFolder / "g++").string());

  // A C++ standard does not apply to a C source.
  std::ranges::copy_if(flags, std::back_inserter(command),
                       [&](const std::string& flag) { return !flag.starts_with("-std=") || copy.extension() != ".c"; });
  return command;
}

/// Splits nvcc's log into the headers that -H lists, which become the inputs, and the rest, which becomes the messages.
CompileResult withInputsApart(std::string_view log, const fs::path& scratch) {
  CompileResult result;
  std::set<std::string> listedHeaders;
  bool inGuardAdvice = false;
  for (const std::string& line : linesOf(log)) {
    // A header's line has a dot for each level of nesting, a space, and the path.
    const size_t dots = line.find_first_not_of('.');
    const bool namesHeader = dots != 0 && dots != line.npos && line[dots] == ' ';
    if (namesHeader) {
      const std::string path = line.substr(dots + 1);
      listedHeaders.insert(path);
      if (path.starts_with('/')) result.inputs.insert(path);
    }

    // After that list, -H prints a heading and then the headers that have no include guard. Some of them are nvcc's
    // temporary files, which no longer exist.
    std::error_code ignored;
    const bool continuesAdvice =
        inGuardAdvice && (listedHeaders.contains(line) || is_regular_file(scratch / line, ignored));
    inGuardAdvice = continuesAdvice || line.starts_with("Multiple include guards");
    if (!namesHeader && !inGuardAdvice) result.messages += line + '\n';
  }
  return result;
}

/// Returns the words of dependency rules in make's syntax, with their escapes undone.
std::vector<std::string> pathsInRules(const std::string& rules) {
  // Once the rules are on one line, a line break can stand for each escaped space while they are split.
  const std::string oneLine = replaced(replaced(rules, "\\\n", " "), "\n", " ");
  const std::string spacesHidden = replaced(oneLine, "\\ ", "\n");

  std::vector<std::string> paths;
  for (const std::string& word : split(spacesHidden, ' ')) {
    paths.push_back(replaced(replaced(replaced(word, "\n", " "), "\\#", "#"), "$$", "$"));
  }
  return paths;
}

/// Adds the user's headers that the dependency rules name to the inputs. -H leaves out what nvcc includes before the
/// source, though a header of the user's may take the place of one of those.
void addUsersHeadersOfRules(CompileResult& result, const std::string& rules, const Unit& unit) {
  for (const std::string& path : pathsInRules(rules)) {
    const auto holdsIt = [&](const fs::path& folder) { return path.starts_with((folder / "").string()); };
    std::error_code ignored;
    if (std::ranges::any_of(unit.folders, holdsIt) && isUsersHeader(path) && fs::is_regular_file(path, ignored)) {
      result.inputs.insert(path);
    }
  }
}

}  // namespace

CompileResult runNvcc(const Unit& unit, const Options& options, Goal goal, const Flags& flags) {
  if (!toolkit().hasProgram("nvcc")) {
    fail("{} has host code or headers that need nvcc, and only NVRTC {} was found. {}", unit.source.name,
         toolkit().version(), howToInstallToolkit());
  }

  const ScratchFolder scratch;
  const fs::path copy = placeOfCopy(unit, goal);
  create_directories(scratch.path() / copy.parent_path());
  std::string text = textOfCopy(unit, options);
  const Flags nvccFlags = withSubstitutes(flags, scratch.path(), text);
  writeFile(scratch.path() / copy, text);
  writeFile(scratch.path() / "options", preprocessorOptions(unit, options, goal));
  fs::copy_file(runtimeFile(kRemovedCallsHeader), scratch.path() / kRemovedCallsHeader);

  // With this variable set, each pass of the preprocessor appends its dependency rules to the file that it names.
  writeFile(scratch.path() / "rules", "");
  const ToolRun run =
      runTool(nvccCommand(copy, options, goal, nvccFlags), scratch.path(), {{"SUNPRO_DEPENDENCIES", "rules"}});

  CompileResult result = withInputsApart(run.messages, scratch.path());
  addUsersHeadersOfRules(result, readFile(scratch.path() / "rules"), unit);
  if (run.worked) result.output = readFile(scratch.path() / "output");

  // Neither the inputs nor the messages may name the scratch files.
  std::erase_if(result.inputs, [&](const std::string& path) { return path.starts_with(scratch.path().string()); });
  result.messages =
      replaced(result.messages, fmt::format("{:?}", copy.string()), fmt::format("{:?}", unit.source.name));
  return result;
}

}  // namespace warpwalk::compile
