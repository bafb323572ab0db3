#include "web/server/sandbox.hpp"

#include <link.h>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::web {
namespace {

namespace fs = std::filesystem;

std::string programInSandbox() { return std::string(kProgramFolderInSandbox) + "/warpwalk"; }

/// The system's comes first, since some systems let no other make a namespace.
fs::path bubblewrap() {
  std::vector<fs::path> folders = foldersInVariable("PATH");
  folders.push_back(compile::toolkit().programFolder);
  for (const fs::path& folder : folders) {
    std::error_code ignored;
    if (is_regular_file(folder / "bwrap", ignored)) return folder / "bwrap";
  }
  fail("bubblewrap is not installed. On Debian and Ubuntu, its package has that name");
}

/// Returns the shared libraries that this process has loaded.
std::vector<fs::path> loadedLibraries() {
  std::vector<fs::path> libraries;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    if (library->dlpi_name[0] == '/') static_cast<std::vector<fs::path>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &libraries);
  return libraries;
}

/// Returns the file or folder for each path in the sandbox.
std::map<fs::path, fs::path> compilersFiles() {
  // compile::toolkit() finds the headers and ptxas from where NVRTC is, so the toolkit keeps its usual layout.
  const fs::path target = "/cuda/targets/x86_64-linux";
  const compile::Toolkit& toolkit = compile::toolkit();
  std::map<fs::path, fs::path> files{{programInSandbox(), programFolder() / "warpwalk"},
                                     {target / "include", toolkit.libraryFolder.parent_path() / "include"}};
  if (toolkit.hasProgram("ptxas")) files["/cuda/bin/ptxas"] = toolkit.programFolder / "ptxas";

  for (const fs::path& library : loadedLibraries()) {
    const std::string name = library.filename();
    files[(name.starts_with("ld-") ? "/lib64" : target / "lib") / name] = library;

    // ptxas may need parts of the C library that this program does not.
    if (!name.starts_with("libc.so")) continue;
    for (const char* part : {"libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}) {
      if (exists(library.parent_path() / part)) files.try_emplace(target / "lib" / part, library.parent_path() / part);
    }
  }

  // These are loaded only for compiling.
  for (const std::string& name :
       {fmt::format("libnvrtc.so.{}", toolkit.major), "libnvrtc-builtins.so." + toolkit.version()}) {
    files[target / "lib" / name] = toolkit.libraryFolder / name;
  }
  return files;
}

}  // namespace

std::vector<std::string> sandboxCommand() {
  std::vector<std::string> command{bubblewrap(), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"};
  const auto add = [&](std::initializer_list<std::string> words) { command.insert(command.end(), words); };

  for (const auto& [inside, outside] : compilersFiles()) add({"--ro-bind", outside, inside});
  // programFolder() reads this link, and the real /proc would show the machine.
  add({"--symlink", programInSandbox(), "/proc/self/exe"});
  add({"--dev-bind", "/dev/null", "/dev/null"});
  add({"--tmpfs", "/tmp", "--remount-ro", "/", "--chdir", "/"});
  add({"--setenv", "LD_LIBRARY_PATH", "/cuda/targets/x86_64-linux/lib"});
  add({programInSandbox(), "confined-compiler"});
  return command;
}

}  // namespace warpwalk::web
