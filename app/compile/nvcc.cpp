#include "compile/compilers.hpp"
#include "compile/toolkit.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::compile {

Outcome runNvccIn(const std::filesystem::path& folder, const Unit& unit, const Options& options,
                  const std::vector<std::string>& flags) {
  // Only a whole program has plain C and C++, which nvcc tells by the extension.
  const std::string extension = flags[0] == "-c" ? unit.path.extension().string() : ".cu";
  const std::string name = extension == ".c"                                                  ? "unit.c"
                           : extension == ".cpp" || extension == ".cc" || extension == ".cxx" ? "unit.cpp"
                                                                                              : "unit.cu";
  // nvcc hands its arguments to a shell, so the file's own name, which is the user's text, stays out of them.
  std::string source = fmt::format("#line 1 {:?}\n{}\n", unit.files[0].name, unit.files[0].text);
  for (size_t i = 0; i < options.instances.size(); ++i) {
    source += fmt::format("void* warpwalk_instance_{} = reinterpret_cast<void*>(&{});\n", i, options.instances[i]);
  }
  writeFile(folder / name, source);

  std::vector<std::string> command{(toolkit().programFolder / "nvcc").string(), name, "-o", "output"};
  command.insert(command.end(), flags.begin(), flags.end());
  if (const auto host = toolkit().programFolder / "g++"; exists(host)) command.push_back("-ccbin=" + host.string());
  int folders = 0;
  for (const std::string& flag : commonFlags(unit, options)) {
    if (flag.starts_with("-std") && extension == ".c") continue;
    command.push_back(flag);
    if (!flag.starts_with("-I")) continue;
    const std::string link = fmt::format("include{}", folders++);
    std::filesystem::create_directory_symlink(flag.substr(2), folder / link);
    command.back() = "-I" + link;
  }
  ToolRun run = runTool(command, folder);
  run.messages = replaced(run.messages, fmt::format("{:?}", name), fmt::format("{:?}", unit.files[0].name));
  while (folders > 0) run.messages = replaced(run.messages, fmt::format("include{}/", --folders), "");
  return {run.worked ? readFile(folder / "output") : "", std::move(run.messages)};
}

Outcome runNvcc(const Unit& unit, const Options& options) {
  return runNvccIn(ScratchFolder().path(), unit, options, {"-ptx"});
}

}  // namespace warpwalk::compile
