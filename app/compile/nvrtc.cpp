#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/files.hpp"
#include "compile/front_ends.hpp"
#include "compile/missing_headers.hpp"
#include "compile/toolkit.hpp"
#include "source/device_part.hpp"
#include "source/source_scan.hpp"
#include "source/tokens.hpp"

namespace warpwalk::compile {
namespace {

/// Gets a string from NVRTC, which has one function for its size and another for its bytes. The size counts a final
/// null.
std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 1;
  getSize(program, &size);
  std::string text(size, '\0');
  get(program, text.data());
  text.pop_back();
  return text;
}

/// Returns the texts of the source, and of the user's headers that it may include.
std::vector<std::string> textsOf(const Unit& unit) {
  std::vector<std::string> texts{unit.source.text};
  for (const auto& [path, found] : unit.lookups) {
    if (found) texts.push_back(readFile(path));
  }
  return texts;
}

/// Returns the macros with which the prelude brings in the toolkit's C++ library, if the code needs that. It is slow to
/// compile.
Flags libraryMacrosFor(const Unit& unit) {
  constexpr std::array kUsersOfLibrary{"cooperative_groups", "cub/",          "cuda/",
                                       "cuda_awbarrier",     "cuda_pipeline", "curand"};
  bool includesIt = false;
  for (const std::string& text : textsOf(unit)) {
    const source::Tokens tokens = source::tokenise(text);
    for (size_t i = 1; i + 1 < tokens.size(); ++i) {
      const bool namesStd = tokens[i] == "std" && tokens[i + 1].starts_with(':') && !tokens[i - 1].ends_with(':');
      if (namesStd) return {"-DWARPWALK_CUDA_STD", "-DWARPWALK_STD"};
    }
    for (const std::string& header : source::scanSource(text).includes) {
      includesIt |= std::ranges::any_of(kUsersOfLibrary, [&](const char* start) { return header.starts_with(start); });
    }
  }
  return includesIt ? Flags{"-DWARPWALK_CUDA_STD"} : Flags{};
}

/// Returns all of NVRTC's options, with those of `flags` that it can use.
Flags nvrtcFlags(const Unit& unit, const Options& options, const Flags& flags) {
  Flags all{"-arch=" + options.arch, "--device-int128", std::string("--pre-include=") + kPreludeName,
            "-I" + toolkit().includeFolder.string(), "-I" + (toolkit().includeFolder / "cccl").string()};
  if (!options.optimised) all.emplace_back("-G");
  for (const std::string& define : options.defines) all.push_back("-D" + define);

  // Code that needs the toolkit's larger headers fails at once without these, and goes to nvcc if there is one.
  const bool standsAlone = std::ranges::count(flags, kWithoutHostHeaders) != 0;
  std::ranges::move(standsAlone ? libraryMacrosFor(unit) : Flags{"--no-source-include"}, std::back_inserter(all));

  const bool allOnDevice = std::ranges::count(flags, kAllOnDevice) != 0;
  if (allOnDevice) all.emplace_back(kAllOnDevice);
  if (allOnDevice || standsAlone) {
    for (const std::filesystem::path& folder : unit.folders) all.push_back("-I" + folder.string());
  }

  // All other flags concern host code.
  std::ranges::copy_if(flags, std::back_inserter(all), [](const std::string& flag) {
    return flag.starts_with("-std=") || flag.starts_with("--pre-include=");
  });
  return all;
}

/// Returns the names of the headers that the unit or its own headers include, and that NVRTC would not find.
std::set<std::string> lackingHeadersOf(const Unit& unit) {
  std::vector<std::string> includes;
  for (const std::string& text : textsOf(unit)) {
    std::ranges::move(source::scanSource(text).includes, std::back_inserter(includes));
  }

  // Code that asks whether a header is there must hear the truth, unless that is one of the C++ library's.
  if (!unit.lookupsComplete) {
    std::erase_if(includes, [](const std::string& name) { return name.find('.') != name.npos; });
  }

  std::set<std::string> lacking;
  for (const std::string& name : includes) {
    const auto isUsers = [&](const auto& lookup) {
      return lookup.second && lookup.first.string().ends_with('/' + name);
    };
    const bool hasStandIn = std::ranges::count(standInHeaders(), name, &StandInHeader::name) != 0;
    std::error_code ignored;
    const bool isToolkits =
        exists(toolkit().includeFolder / name, ignored) || exists(toolkit().includeFolder / "cccl" / name, ignored);
    if (!hasStandIn && !isToolkits && std::ranges::none_of(unit.lookups, isUsers)) lacking.insert(name);
  }
  return lacking;
}

}  // namespace

CompileResult runNvrtc(const Unit& unit, const Options& options, const Flags& flags) {
  std::vector<const char*> headerNames;
  std::vector<const char*> headers;
  for (const auto& [name, text] : standInHeaders()) {
    headerNames.push_back(name);
    headers.push_back(text);
  }

  // PyTorch's headers would take minutes to compile, and NVRTC never has them.
  std::string mentions = unit.source.text;
  for (const std::string& instance : options.instances) mentions += instance;
  std::map<std::string, std::string> substitutes;
  for (const std::string& header : source::scanSource(unit.source.text).includes) {
    if (source::isTorchHeader(header)) substitutes[header] = substituteFor(header, mentions);
  }
  if (std::ranges::count(flags, kWithoutHostHeaders) != 0) {
    // A `using namespace std` may be left of the host code.
    for (const std::string& header : lackingHeadersOf(unit)) substitutes.emplace(header, "namespace std {}");
    // The real one has host code too.
    for (const char* part : {"block/block_load", "block/block_reduce", "block/block_scan", "block/block_store",
                             "warp/warp_reduce", "warp/warp_scan"}) {
      substitutes["cub/cub.cuh"] += fmt::format("#include <cub/{}.cuh>\n", part);
    }
  }
  for (const auto& [name, text] : substitutes) {
    headerNames.push_back(name.c_str());
    headers.push_back(text.c_str());
  }

  nvrtcProgram program = nullptr;
  const nvrtcResult created = nvrtcCreateProgram(&program, unit.source.text.c_str(), unit.source.name.c_str(),
                                                 static_cast<int>(headers.size()), headers.data(), headerNames.data());
  if (created != NVRTC_SUCCESS) fail("NVRTC could not start: {}", nvrtcGetErrorString(created));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  for (const std::string& instance : options.instances) nvrtcAddNameExpression(program, instance.c_str());

  const Flags all = nvrtcFlags(unit, options, flags);
  std::vector<const char*> arguments;
  for (const std::string& flag : all) arguments.push_back(flag.c_str());

  const bool compiled =
      nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data()) == NVRTC_SUCCESS;
  return {compiled ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX) : "",
          fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)};
}

}  // namespace warpwalk::compile
