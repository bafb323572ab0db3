#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include "compile/compilers.hpp"
#include "compile/toolkit.hpp"
#include "trace/error.hpp"
#include "trace/files.hpp"

namespace warpwalk::compile {

Outcome runNvcc(const Unit& unit, const Options& options) {
  // nvcc hands its arguments to a shell, so the file's own name, which is the user's text, stays out of them.
  const ScratchFolder scratch;
  std::string source = fmt::format("#line 1 {:?}\n{}\n", unit.files[0].name, unit.files[0].text);
  for (size_t i = 0; i < options.instances.size(); ++i) {
    source += fmt::format("void* warpwalk_instance_{} = reinterpret_cast<void*>(&{});\n", i, options.instances[i]);
  }
  writeFile(scratch.path() / "unit.cu", source);

  std::vector<std::string> command{(toolkit().programFolder / "nvcc").string(), "-ptx", "unit.cu", "-o", "unit.ptx"};
  if (const auto host = toolkit().programFolder / "g++"; exists(host)) command.push_back("-ccbin=" + host.string());
  int folders = 0;
  for (const std::string& flag : commonFlags(unit, options)) {
    command.push_back(flag);
    if (!flag.starts_with("-I")) continue;
    const std::string link = fmt::format("include{}", folders++);
    std::filesystem::create_directory_symlink(flag.substr(2), scratch.path() / link);
    command.back() = "-I" + link;
  }

  Outcome outcome;
  reproc::options process;
  process.working_directory = scratch.path().c_str();
  process.redirect.err.type = reproc::redirect::stdout_;
  const auto [status, error] =
      reproc::run(command, process, reproc::sink::string(outcome.messages), reproc::sink::null);
  if (error) fail("{} needs nvcc, and {} did not start: {}", unit.files[0].name, command[0], error.message());
  if (status == 0) outcome.ptx = readFile(scratch.path() / "unit.ptx");
  return outcome;
}

}  // namespace warpwalk::compile
