// Finds the toolkits of this computer, and chooses one. Nothing is loaded or run for that.
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::compile {
namespace {

namespace fs = std::filesystem;

constexpr int kBuiltForMajor = CUDA_VERSION / 1000;
constexpr int kBuiltForMinor = CUDA_VERSION % 1000 / 10;

/// Returns the entries of a folder whose names begin so, sorted.
std::vector<fs::path> entriesBeginning(const fs::path& folder, std::string_view start) {
  std::vector<fs::path> entries;
  std::error_code unreadable;
  for (const fs::path& path : fs::directory_iterator(folder, unreadable)) {
    if (path.filename().string().starts_with(start)) entries.push_back(path);
  }
  std::ranges::sort(entries);
  return entries;
}

/// Returns the folders in which the dynamic loader looks: this program's own, those of LD_LIBRARY_PATH, and the
/// system's.
std::vector<fs::path> loadersFolders() {
  void* self = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(self, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> storage(size.dls_size / sizeof(Dl_serinfo) + 1, size);
  dlinfo(self, RTLD_DI_SERINFO, storage.data());

  std::vector<fs::path> folders;
  for (const Dl_serpath& each : std::span(&storage[0].dls_serpath[0], size.dls_cnt)) {
    folders.emplace_back(each.dls_name);
  }
  return folders;
}

/// Returns the folders that may have an installed toolkit's libraries, with the likeliest choice of the user's first.
std::vector<fs::path> libraryFolders() {
  std::vector<fs::path> roots = foldersInVariable("CUDA_HOME");
  std::ranges::move(foldersInVariable("CUDA_PATH"), std::back_inserter(roots));
  for (const fs::path& folder : foldersInVariable("PATH")) {
    std::error_code missing;
    const fs::path nvcc = canonical(folder / "nvcc", missing);
    if (!missing) roots.push_back(nvcc.parent_path().parent_path());
  }
  std::ranges::move(entriesBeginning("/usr/local", "cuda"), std::back_inserter(roots));

  std::vector<fs::path> folders = loadersFolders();
  for (const fs::path& root : roots) folders.insert(folders.end(), {root / "lib64", root / "lib"});
  return folders;
}

/// Returns the toolkit whose NVRTC is in this folder, if one is. A part of NVRTC has the version in its file's name.
std::optional<Toolkit> toolkitWithLibrariesIn(const fs::path& folder) {
  constexpr std::string_view kBuiltins = "libnvrtc-builtins.so.";
  for (const fs::path& library : entriesBeginning(folder, kBuiltins)) {
    const std::vector<std::string> numbers = split(library.filename().string().substr(kBuiltins.size()), '.');
    std::error_code brokenLink;
    const fs::path libraries = canonical(library, brokenLink).parent_path();
    if (brokenLink || numbers.size() < 2) continue;

    // NVIDIA's installer and conda-forge have ROOT/targets/x86_64-linux/lib, and a wheel has ROOT/lib.
    const fs::path target = libraries.parent_path();
    const fs::path root = target.parent_path().filename() == "targets" ? target.parent_path().parent_path() : target;
    return Toolkit{static_cast<int>(std::strtol(numbers[0].c_str(), nullptr, 10)),
                   static_cast<int>(std::strtol(numbers[1].c_str(), nullptr, 10)),
                   libraries,
                   {target / "include"},
                   root / "bin"};
  }
  return std::nullopt;
}

/// Returns the toolkit that NVIDIA's wheels make up, if NVRTC is among them.
std::optional<Toolkit> toolkitOfWheels() {
  const std::vector<fs::path> sites = foldersInVariable(kPackageFoldersVariable);
  const fs::path within = fmt::format("nvidia/cu{}", kBuiltForMajor);
  std::optional<Toolkit> found;
  for (auto site = sites.begin(); !found && site != sites.end(); ++site) {
    found = toolkitWithLibrariesIn(*site / within / "lib");
  }
  if (!found) return std::nullopt;

  found->includeFolders.clear();
  found->programFolder.clear();
  for (const fs::path& site : sites) {
    std::error_code ignored;
    if (exists(site / within / "include", ignored)) found->includeFolders.push_back(site / within / "include");

    // pip lets each wheel have a version of its own, but nvcc works only with parts and headers of one version.
    const auto hasSameVersion = [&](const char* wheel) {
      return !entriesBeginning(site, fmt::format("{}-{}.", wheel, found->version())).empty();
    };
    if (found->programFolder.empty() && hasSameVersion("nvidia_cuda_nvcc") && hasSameVersion("nvidia_nvvm")) {
      found->programFolder = site / within / "bin";
    }
  }
  return found;
}

/// A toolkit with a lower rank is better. The oldest version is the likeliest to suit the driver.
std::pair<bool, int> rankOf(const Toolkit& candidate) { return {!candidate.hasProgram("nvcc"), candidate.minor}; }

Toolkit chooseToolkit() {
  const auto isUsable = [](const Toolkit& each) { return each.major == kBuiltForMajor; };
  std::vector<Toolkit> all;
  for (const fs::path& folder : libraryFolders()) {
    const std::optional<Toolkit> found = toolkitWithLibrariesIn(folder);
    if (found && isUsable(*found) && rankOf(*found) == std::pair(false, kBuiltForMinor)) return *found;
    if (found) all.push_back(*found);
  }
  if (const std::optional<Toolkit> wheels = toolkitOfWheels()) all.push_back(*wheels);

  if (all.empty()) fail("no CUDA compiler was found. {}", howToInstallToolkit());
  if (std::ranges::none_of(all, isUsable)) {
    fail("the CUDA Toolkit in {} has version {}, and warpwalk needs CUDA {}. {}",
         all[0].programFolder.parent_path().string(), all[0].version(), kBuiltForMajor, howToInstallToolkit());
  }
  std::erase_if(all, std::not_fn(isUsable));
  return std::ranges::min(all, {}, rankOf);
}

}  // namespace

const Toolkit& toolkit() {
  static const Toolkit chosen = chooseToolkit();
  return chosen;
}

std::string howToInstallToolkit() {
  if (std::getenv(kPackageFoldersVariable) != nullptr) {
    return fmt::format("Install NVIDIA's wheels of CUDA {}.{} with: pip install \"warpwalk[cuda]\"", kBuiltForMajor,
                       kBuiltForMinor);
  }
  return fmt::format("Install CUDA Toolkit {}.{}, and set CUDA_HOME if it is not in /usr/local", kBuiltForMajor,
                     kBuiltForMinor);
}

}  // namespace warpwalk::compile
